import type * as z from "zod";
import { type Caller, may } from "../../schemas/caller.js";
import { fail } from "../../schemas/index.js";
import type { Operation } from "./context.js";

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

/** Clients run a read without asking, and offer it to readers. */
export function demandWriting(operation: Operation | undefined): void {
  if (operation?.access === "read") {
    fail("forbidden", `\`${operation.name}\` is a read, and cannot write.`, {
      remedy: 'Declare it with access: "write".',
    });
  }
}
