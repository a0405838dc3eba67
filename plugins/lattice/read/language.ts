import * as z from "zod";
import { closedObject, messageOf } from "../../sdk/index.js";

const pattern = z.string().transform((source, context) => {
  try {
    return new RegExp(source, "dgmu");
  } catch (error) {
    context.addIssue(messageOf(error));

    return z.NEVER;
  }
});

/** docs/lattice.md describes each field. */
export const languageSchema = closedObject({
  extensions: z.record(z.string().regex(/^\.\w+$/), z.string().min(1), {
    error: 'expected extensions with their language ids, such as {".go": "go"}',
  }),
  command: z.tuple([z.string().min(1)], z.string(), {
    error: 'expected a list of words, such as ["gopls", "serve"]',
  }),
  timeoutMs: z.int().min(1).max(3_600_000).optional(),
  settings: z.record(z.string(), z.json()).optional(),
  initializationOptions: z.json().optional(),
  projectFiles: z.array(z.string().min(1)).optional(),
  keywords: z.array(z.string()).optional(),
  comment: pattern.optional(),
  string: pattern.optional(),
  imports: z.array(pattern).optional(),
  exported: pattern.optional(),
  hidden: pattern.optional(),
  stub: pattern.optional(),
});

/** The fields beyond the schema's serve the built-in languages. Every pattern is global. */
export interface Language extends z.output<typeof languageSchema> {
  name: string;
  /** The server's npm package, which is preferred to PATH if it is installed beside Recall. */
  packaged?: { name: string; script: string; minMajor: number };
  remedy?: string;
  /** The server reads any further files from the disk. It slows with each one that is open. */
  maxOpenFiles?: number;
  /** Its comments and strings are found by a tokenizer and, without `imports`, its imports by a parser. */
  javascript?: true;
  /** A string whose parts in braces are code. */
  template?: RegExp;
  /** A block whose imports only the type checker runs. */
  typeBlock?: RegExp;
  /** `from package import name` may name a module, and then needs nothing of the package. */
  submodules?: true;
  /** The files whose imports are also their exports. */
  forwarding?: RegExp;
  /** What follows the name of a variable that holds a function. */
  functionValue?: RegExp;
  /** What follows the parameters of a function that declares its result. */
  declaredResult?: RegExp;
  /** A function that does nothing. It is a stub if a comment says that it is to be done. */
  emptyBody?: RegExp;
}

/** Unlike `test`, it keeps no position between calls. */
export function matches(pattern: RegExp | undefined, text: string): boolean {
  return pattern !== undefined && text.search(pattern) >= 0;
}
