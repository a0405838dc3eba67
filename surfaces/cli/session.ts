import { Option } from "commander";
import * as z from "zod";
import type { Operation } from "../../kernel/index.js";
import { exitCodeOf, isObject, parse, ROLES } from "../../schemas/index.js";
import { absenceNotice, locateStore, storeFor } from "../library/location.js";
import type { Recall, RecallOptions } from "../library/recall.js";
import { FORMATS, type Output, toText } from "./output.js";

const sharedSchema = z.object({
  db: z.string().optional(),
  server: z.string().optional(),
  actor: z.string().optional(),
  role: z.enum(ROLES).optional(),
  project: z.string().optional(),
});

export type SharedOptions = z.infer<typeof sharedSchema>;

export type Opener = (options: RecallOptions) => Promise<Pick<Recall, "dispatch" | "close">>;

/** The flags that every command takes, before or after its name. */
export function sharedOptions(): Option[] {
  return [
    new Option("--db <file>", "The store (default: RECALL_DB, the nearest .recall, ~/.recall)"),
    new Option("--server <url>", "A team's server, with RECALL_TOKEN (default: RECALL_URL)"),
    new Option("--actor <name>", "Who is acting (default: RECALL_ACTOR, the login name)"),
    new Option("--role <role>", "Act with fewer rights than admin").choices(ROLES),
    new Option("--project <name>", "The project to write to and read from"),
    new Option("--format <format>", "The output, by default text on a terminal").choices(FORMATS),
  ].map((option) => option.helpGroup("Shared options:"));
}

export function readShared(options: Record<string, unknown>): SharedOptions {
  // To `subgraph`, --project is a list of tag values.
  const project = typeof options.project === "string" ? options.project : undefined;

  return parse(sharedSchema, { ...options, project });
}

/** The first SIGINT or SIGTERM asks for a graceful end. A second one ends the process. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();

  for (const name of ["SIGINT", "SIGTERM"]) {
    process.on(name, function stop() {
      controller.abort();
      // Not `once`: an exit hook that finds itself the only listener ends the process there and then.
      setImmediate(() => process.off(name, stop));
    });
  }

  return controller.signal;
}

function secretIn({ name }: Operation, result: unknown): string | undefined {
  return name === "secrets.get" && isObject(result) ? String(result.value) : undefined;
}

/** Runs one operation in its own session, prints the result, and returns the exit code. */
export async function runOperation(
  operation: Operation,
  input: Record<string, unknown>,
  { shared, output, open }: { shared: SharedOptions; output: Output; open: Opener },
): Promise<number> {
  const { db, absent } = storeFor(operation.storeAccess?.(input) ?? operation.access, shared);
  if (absent) output.notice(absenceNotice(absent));
  if (!db && shared.actor)
    output.notice("--actor is ignored: on a server the token names the actor.");

  const completed = (await operation.cli?.complete?.(input, () => locateStore(shared.db))) ?? input;
  const signal = operation.cli?.untilStopped ? stopSignal() : undefined;
  const recall = await open({
    ...shared,
    db,
    // However broken a plugin is, it must not stand in the way of being disabled.
    loadInstalled: !operation.name.startsWith("plugin."),
    onNotice: (message) => output.notice(message),
    onLog: (record) => (signal || record.level !== "info") && output.log(record),
  });

  try {
    const reply = await recall.dispatch(operation.name, completed, { signal });
    const answer = (await operation.cli?.finish?.(reply, input)) ?? reply;
    const result =
      absent && isObject(answer) && "db" in answer ? { ...answer, db: absent } : answer;
    const { view, cli } = operation;
    const secret = secretIn(operation, result);

    if (cli?.wroteStdout?.(result)) output.notice(await toText((await view?.(result)) ?? []));
    else if (secret !== undefined) await output.data(result, secret);
    else await output.result(result, view && (() => view(result)), cli?.prefersText);

    const failure = operation.failure?.(result);

    return failure ? exitCodeOf(failure) : 0;
  } finally {
    await recall.close();
  }
}
