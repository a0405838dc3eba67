import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import {
  closedObject,
  configBytes,
  labelSchema,
  parse,
  parseConfig,
  parseDuration,
  refSchema,
  withoutNulls,
} from "../plugins/sdk/index.js";
import { checkName, failOnSchema } from "./fields.js";

export const DECLARATION = "recall.checks.json";

const MAX_TIMEOUT_MS = 24 * 60 * 60_000;
const TIMEOUT_HINT = 'expected a time with its unit, such as "90s" or "10m", of at most a day';

const pattern = z.string().trim().min(1, "must not be empty");

const checkSchema = closedObject({
  command: z.union([pattern, z.tuple([pattern], z.string())]).optional(),
  timeout: z
    .string(TIMEOUT_HINT)
    .transform((text) => parseDuration(text) ?? 0)
    .refine((ms) => ms > 0 && ms <= MAX_TIMEOUT_MS, TIMEOUT_HINT)
    .prefault("10m"),
  reports: z.array(pattern).default([]),
  required: z.array(pattern).default([]),
  cells: z.array(refSchema).default([]),
  tests: z.array(closedObject({ match: pattern, cells: z.array(refSchema).min(1) })).default([]),
  failOn: failOnSchema().default("error"),
  trackedBranch: labelSchema(255).optional(),
}).refine(
  ({ command, reports, required, tests }) =>
    !command || reports.length > 0 || required.length + tests.length === 0,
  "names tests, so it needs `reports` to find them in",
);

const declarationSchema = closedObject({
  $schema: z.string().optional(),
  trackedBranch: labelSchema(255).optional(),
  checks: z.record(checkName(), checkSchema),
});

export type Check = z.output<typeof checkSchema>;

export interface Declaration {
  trackedBranch?: string;
  checks: Map<string, Check>;
}

export function parseDeclaration(bytes: Uint8Array): Declaration {
  const { trackedBranch, checks } = parseConfig(DECLARATION, bytes, (json) =>
    parse(declarationSchema, withoutNulls(json, 3)),
  );

  return { trackedBranch, checks: new Map(Object.entries(checks)) };
}

export function readDeclaration(root: string): Declaration | undefined {
  const path = join(root, DECLARATION);

  return existsSync(path) ? parseDeclaration(configBytes(path)) : undefined;
}

/** The check as declared. One that is not declared gets the defaults, and the tracked branch. */
export function checkOf(declaration: Declaration | undefined, name: string): Check {
  const check = declaration?.checks.get(name) ?? checkSchema.parse({});

  return { ...check, trackedBranch: check.trackedBranch ?? declaration?.trackedBranch };
}

/** Every cell that the check, or one of its test patterns, bears on. */
export function refsOf({ cells, tests }: Pick<Check, "cells" | "tests">): string[] {
  return [...cells, ...tests.flatMap((group) => group.cells)];
}
