import type * as z from "zod";
import { type Caller, may, type Permission } from "../../schemas/caller.js";
import { type Block, type Issue, isObject } from "../../schemas/index.js";
import type { Context } from "./plugin.js";

/**
 * One thing that a caller can do, declared once for every surface. Schemas and the handler come
 * from functions, so a command pays only for the operation that it runs.
 */
export interface Operation<
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> {
  /** Dots make command groups: `cell.show` is `recall cell show`. */
  name: Name;
  summary: string;
  description?: string;
  access: "read" | "write";
  /** What one call needs of the store, where that is less than `access`. The CLI opens no more. */
  storeAccess?(input: Partial<z.input<Input>>): "none" | "read" | "write";
  permission: Permission;
  input(): Input;
  output(): Output;
  /**
   * Adds what the caller's own checkout says to the input, before it is validated or sent to a
   * server. What only this supplies is listed in `cli.withoutFlag`, and is no argument of a tool.
   */
  fromCheckout?(input: Record<string, unknown>, context: Context): Promise<Record<string, unknown>>;
  run(input: z.output<Input>, context: Context): z.output<Output> | Promise<z.output<Output>>;
  /** Why a well-formed result is still a no, such as a refusal or a closed gate. */
  failure?(output: z.output<Output>): Pick<Issue, "code"> | undefined;
  /** It reads this machine's files or settings, so only the CLI and the library offer it. */
  local?: true;
  /**
   * Which tokens may call it over HTTP, given the permission. By default, only an admin's that has
   * no project limit. `store`: any that has no such limit. `projects`: any, because the operation
   * shows and changes only what its graph can see. `never`: none, though an agent on this machine may.
   */
  remote?: "never" | "store" | "projects";
  /** A step of other operations or of a client. It is no command and no tool. */
  internal?: true;
  /** How it appears over MCP. By default it is `recall_` and its name, in its plugin's own set. */
  tool?: {
    name?: string;
    set?: string;
    /** It can withdraw or replace what is there. */
    destructive?: boolean;
    /** The inputs that the tool calls something else, as `{input: argument}`. */
    arguments?: Record<string, string>;
  };
  cli?: {
    /** Inputs that are positional, in order. The others become flags. */
    arguments?: readonly string[];
    /** Inputs that share a name with a flag of every command, such as `role`, and mean something else. */
    ownFlags?: readonly string[];
    /** The input that `--json FILE` fills. */
    document?: string;
    /** The input that gets the path given to `--json`, for a file that is too large to read whole. It may be positional too. */
    stream?: string;
    /** Whether it has written stdout itself. Its view then goes to stderr. */
    wroteStdout?(output: z.output<Output>): boolean;
    /** Inputs that get no flag, such as a password. `complete` supplies them. */
    withoutFlag?: readonly string[];
    /** Adds to the typed input what only the caller's machine knows, before it is validated. */
    complete?(input: Record<string, unknown>): Promise<Record<string, unknown>>;
    /** What follows `recall` in each example. */
    examples?: readonly string[];
    /** Print the view even when stdout is not a terminal. */
    prefersText?: boolean;
    /** It runs until SIGINT or SIGTERM, which abort the context's signal. */
    untilStopped?: boolean;
  };
  view?(output: z.output<Output>): Block[] | Promise<Block[]>;
}

export type RegisteredOperation = Operation & { plugin: string };

/** Whether it runs on the caller's own machine, even when the store is on another. */
export function staysLocal({ local, remote }: Operation): boolean {
  return local === true || remote === "never";
}

/** Why the caller may not call the operation, if it may not. */
export function barOf(operation: Operation, caller: Caller): string | undefined {
  const { permission, remote } = operation;

  if (caller.remote && staysLocal(operation)) return "is not offered to remote callers";
  if (!may(caller, permission)) {
    return `needs the ${permission} permission, which the ${caller.role} role lacks`;
  }
  if (caller.projects && remote !== "projects") {
    return "covers the whole store, and this caller is limited to some projects";
  }

  return caller.remote && !remote && !may(caller, "admin")
    ? "is offered to no remote caller but an admin"
    : undefined;
}

export function defineOperation<
  const Name extends string,
  Input extends z.ZodObject,
  Output extends z.ZodType,
>(operation: Operation<Name, Input, Output>): Operation<Name, Input, Output> {
  return operation;
}

/** The input, with what the operation takes from the checkout of a caller on this machine. */
export async function withCheckout(
  operation: Operation | undefined,
  input: unknown,
  context: Context,
): Promise<unknown> {
  const applies = operation?.fromCheckout && isObject(input) && !context.caller.remote;

  return applies ? operation.fromCheckout?.(input, context) : input;
}
