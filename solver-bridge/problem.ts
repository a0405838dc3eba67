import type * as z from "zod";
import {
  type Csv,
  type CsvTarget,
  fail,
  fieldName,
  isObject,
  NOT_FINITE,
  parse,
} from "../plugins/sdk/index.js";
import { fieldsIn } from "./csv-fields.js";

type Path = PropertyKey[];

export interface RawInput {
  input?: unknown;
  csv?: Csv;
  file?: string;
}

export function findNonFinite(value: unknown): Path | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? undefined : [];
  if (typeof value !== "object" || value === null) return undefined;

  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const path = findNonFinite(child);
    if (path) return [key, ...path];
  }

  return undefined;
}

/** JSON has no NaN, so its writers put null or a word in its place. */
function standsForNonFinite(leaf: unknown): boolean {
  return leaf === null || (typeof leaf === "string" && NOT_FINITE.test(leaf));
}

function findStandIn(issues: z.core.$ZodIssue[]): Path | undefined {
  for (const issue of issues) {
    const wantsNumber = issue.code === "invalid_type" && issue.expected === "number";
    if (wantsNumber && standsForNonFinite(issue.input)) return issue.path;

    const inner = issue.code === "invalid_union" && findStandIn(issue.errors.flat());
    if (inner) return [...issue.path, ...inner];
  }

  return undefined;
}

function refuse(path: Path): never {
  const field = fieldName(["input", ...path]);

  return fail("not_finite", `${field} is NaN, infinite or missing.`, { field });
}

/** The JSON, with the CSV in the field that the solver keeps for it. Every number is finite. */
export async function assemble(
  { input, csv, file }: RawInput,
  target: CsvTarget | undefined,
): Promise<{ input: unknown; notices: string[] }> {
  if (file !== undefined) fail("invalid_input", "This solver takes no file.", { field: "file" });

  const nonFinite = findNonFinite(input);
  if (nonFinite) refuse(nonFinite);
  if (!csv) return { input, notices: [] };

  if (!target) fail("invalid_input", "This solver takes no CSV.", { field: "csv" });

  const rest = input ?? {};
  if (
    !isObject(rest) ||
    [target.field, target.last ?? target.field].every((field) => field in rest)
  ) {
    fail(
      "invalid_input",
      `The CSV fills \`${target.field}\`: send an object of the other fields.`,
      {
        field: "input",
      },
    );
  }

  const { fields, notices } = await fieldsIn(csv, target, rest);

  return { input: { ...rest, ...fields }, notices };
}

export function parseProblem(schema: z.ZodType, input: unknown): unknown {
  const parsed = schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;

  const standIn = findStandIn(parsed.error.issues);

  return standIn ? refuse(standIn) : parse(schema, input, "input");
}
