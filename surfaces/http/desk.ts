// Where the server's operations run. Requests and replies are plain data, so they can cross threads.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Caller } from "../../schemas/index.js";
import { openRecall, type Recall, type RecallOptions } from "../library/recall.js";
import { parseBody } from "./body.js";

export interface Request {
  name: string;
  /** The input, as JSON text. */
  json: string;
  caller: Caller;
}

export interface Reply {
  /** The result, as JSON text. */
  json: string;
  /** Whether the result is a no. */
  refused: boolean;
  notices: string[];
}

export interface Desk {
  /** It throws only RecallError. */
  answer(request: Request, signal?: AbortSignal): Promise<Reply>;
  /** Lets the operations in progress finish, and closes the store. */
  close(): Promise<void>;
}

/** A desk on this thread, with a connection of its own. */
export async function openDesk(
  options: Omit<RecallOptions, "plugins">,
): Promise<Desk & { recall: Recall }> {
  const notices = new AsyncLocalStorage<string[]>();
  const recall = await openRecall({
    ...options,
    onNotice: (message) => notices.getStore()?.push(message) ?? options.onNotice?.(message),
  });
  const operations = new Map(recall.operations.map((each) => [each.name, each]));

  return {
    recall,
    close: () => recall.close(),

    async answer({ name, json, caller }, signal) {
      const operation = operations.get(name);
      const said: string[] = [];
      const run = () => recall.asCaller(caller).dispatch(name, parseBody(json), { signal });
      // What the worker has to say is for the server's own log.
      const result = await (operation?.cli?.untilStopped ? run() : notices.run(said, run));

      return {
        json: JSON.stringify(result ?? null),
        refused: operation?.failure?.(result) !== undefined,
        notices: said,
      };
    },
  };
}
