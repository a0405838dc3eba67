import { createRequire } from "node:module";
import { fail, isObject } from "../../../sdk/index.js";

export const TIMEOUT_MS = 8000;

/** One service's objects, by their names at the replica's top level. No call is tried twice. */
export interface Objects {
  /** A folder's name ends with a slash. */
  list(): Promise<string[]>;
  read(name: string): Promise<string>;
  write(name: string, text: string): Promise<unknown>;
  /** Writes nothing if the name is taken, even by a write at the same moment. */
  create(name: string, text: string): Promise<unknown>;
  /** An object, or a folder with all that is in it. It need not exist. */
  remove(name: string): Promise<unknown>;
}

/** A handler for a rejection that lets only these error codes or HTTP statuses pass. */
export function unless(...expected: unknown[]): (error: unknown) => void {
  return (error) => {
    const { code, statusCode, $metadata } = isObject(error) ? error : {};
    const codes = [code, statusCode, isObject($metadata) && $metadata.httpStatusCode];

    if (!codes.some((each) => expected.includes(each))) throw error;
  };
}

/** Each service's own client is an optional package. */
export function clientPackage<Exports>(name: string): Exports {
  try {
    return createRequire(import.meta.url)(name);
  } catch {
    return fail("replica_unavailable", `This replica needs the package ${name}.`, {
      remedy: "Reinstall Recall with its optional dependencies.",
    });
  }
}
