import * as z from "zod";
import { readPrivateFile } from "../../sdk/index.js";
import { installedNames, pathOf } from "./registry.js";

/** No gate, alert or guard depends on these. Without `solver`, `checker compare` refuses. */
export const OPTIONAL = ["memory", "agents", "search", "lattice", "solver", "eval"];

/** Which of them are off is kept beside the store, since it must be known before that opens. */
export const OFF_FILE = "built-in.off";

/** A file that is lost or not private turns nothing off. */
export function turnedOff(store: string): string[] {
  if (installedNames(store).length === 0) return [];

  const file = readPrivateFile(pathOf(store, OFF_FILE));
  const names = "value" in file ? z.array(z.string()).safeParse(file.value).data : undefined;

  return OPTIONAL.filter((name) => names?.includes(name));
}
