import { appendFileSync, existsSync } from "node:fs";
import * as z from "zod";
import { digestOf, fail, messageOf, readTextSync } from "../../../sdk/index.js";
import type { Reply } from "./endpoint.js";
import type { ChatModel } from "./settings.js";

const LINE_START = '{"request":"';

const lineSchema = z.object({ request: z.string(), text: z.string(), cutOff: z.boolean() });

/** Equal only if the same model at the same address is sent the same words. */
export function requestDigest({ url, model }: ChatModel, prompt: string): string {
  return digestOf([url, model, prompt]);
}

/** Every reply that was paid for, as JSON Lines. Lines are only ever added. */
export class SavedReplies {
  readonly #path: string;
  readonly #replies = new Map<string, Reply>();

  /** It fails now, and not after the first reply, if the file is another's or cannot be written. */
  constructor(path: string) {
    const options = { field: "replies", lossy: true, maxBytes: Infinity };
    const text = existsSync(path) ? readTextSync(path, options) : "";

    this.#path = path;
    for (const line of text.match(/[^\r\n]+/g) ?? []) this.#load(line.trim());
    this.#append(text === "" || text.endsWith("\n") ? "" : "\n");
  }

  find(request: string): Reply | undefined {
    return this.#replies.get(request);
  }

  /** `about` is for whoever reads the file. */
  save(request: string, about: { question: string; model: string }, reply: Reply): void {
    this.#append(`${JSON.stringify({ request, ...about, ...reply })}\n`);
    this.#replies.set(request, reply);
  }

  #load(line: string): void {
    try {
      const { request, ...reply } = lineSchema.parse(JSON.parse(line));

      this.#replies.set(request, reply);
    } catch (error) {
      // A run that was killed as it wrote leaves the start of a line.
      if (error instanceof SyntaxError && LINE_START.startsWith(line.slice(0, LINE_START.length)))
        return;

      fail("invalid_input", `${this.#path} is not a file of saved replies.`, {
        field: "replies",
        remedy: "Name another with --replies.",
      });
    }
  }

  #append(text: string): void {
    try {
      appendFileSync(this.#path, text, { flush: true });
    } catch (error) {
      fail("file_unwritable", `${this.#path} cannot be written (${messageOf(error)}).`, {
        field: "replies",
      });
    }
  }
}
