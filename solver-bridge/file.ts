import { fail, isObject, type Solver } from "../plugins/sdk/index.js";
import type { RawInput } from "./problem.js";

/** Puts what the file holds beside the JSON's fields, if the solver reads files. */
export async function withFile(raw: RawInput, solver: Solver): Promise<RawInput> {
  const { file, input = {}, ...rest } = raw;
  if (file === undefined || !solver.readFile) return raw;

  const fields = await solver.readFile(file);

  if (!isObject(input) || Object.keys(input).some((name) => name in fields)) {
    const filled = Object.keys(fields).join(", ");

    fail("invalid_input", `The file fills ${filled}: send an object of the other fields.`, {
      field: "input",
    });
  }

  return { ...rest, input: { ...input, ...fields } };
}
