import * as z from "zod";
import {
  CONTRACT_KINDS,
  type Contract,
  cellSchema,
  closedObject,
  contractSchema,
  csvFields,
  csvTargetSchema,
  issueSchema,
  lazy,
  MAX_SOLVE_MS,
  NO_SOLUTION,
  solverCheckSchema,
  solverNameSchema,
} from "../plugins/sdk/index.js";

export const solverName = () => solverNameSchema().describe("The solver's name");

export const listingSchema = () =>
  z.object({
    name: z.string(),
    version: z.string(),
    summary: z.string(),
    family: z.string(),
    contracts: z.array(z.enum(CONTRACT_KINDS)),
    external: z.boolean(),
  });

export type Listing = z.infer<ReturnType<typeof listingSchema>>;

export const detailsSchema = () =>
  listingSchema().extend({
    /** JSON Schemas. */
    input: z.record(z.string(), z.unknown()),
    output: z.record(z.string(), z.unknown()),
    csv: csvTargetSchema().optional(),
    /** Whether it can draw its result. */
    plots: z.boolean().optional(),
    limit: z.string().optional(),
    verifiedBy: z.string().optional(),
    example: z.unknown().optional(),
  });

export type Details = z.infer<ReturnType<typeof detailsSchema>>;

export const runInput = () =>
  closedObject({
    name: solverName(),
    input: z.unknown().optional().describe("The problem, as `solver show` describes it"),
    csv: z
      .string()
      .optional()
      .describe("CSV for the problem's main field: the text, or on the command line a file"),
    file: z
      .string()
      .optional()
      .describe("MPS or CPLEX LP for lp, mip or qp: the text, or on the command line a file"),
    ...csvFields(),
    plot: z
      .union([z.boolean(), z.string()])
      .optional()
      .describe("Draw the result as SVG: true, or on the command line the file to write"),
    derive: z.boolean().default(false).describe("Admit the verified result as a claim"),
    fresh: z.boolean().default(false).describe("Solve it even if a claim holds the answer"),
    seed: z
      .int()
      .min(0)
      .max(2 ** 31 - 1)
      .default(1)
      .describe("Seeds a solver that uses chance"),
    timeoutMs: z
      .int()
      .min(1)
      .max(MAX_SOLVE_MS)
      .optional()
      .describe("The deadline of the whole run (default: 60000, or an external solver's own)"),
  });

export type RunInput = z.output<ReturnType<typeof runInput>>;

/** What became of one problem. It is also the body of the cell that records it. */
export const solvedSchema = lazy(() =>
  z.object({
    solver: z.object({ name: z.string(), version: z.string() }),
    inputDigest: z.string(),
    seed: z.int(),
    status: z.enum(["solved", "refuted", ...NO_SOLUTION]),
    /** Why there is no result. */
    detail: z.string().optional(),
    /** As far as the verifier confirmed it: a bound that it could not confirm becomes heuristic. */
    contract: contractSchema(),
    verified: z.boolean(),
    verification: solverCheckSchema(),
    cost: z.object({ solveMs: z.number(), verifyMs: z.number() }),
    resultDigest: z.string(),
    /** Null unless the status is `solved`. */
    result: z.unknown(),
  }),
);

export type Solved = z.infer<ReturnType<typeof solvedSchema>>;

export const runResultSchema = lazy(() =>
  solvedSchema().extend({
    /** Answered from the graph. `cost` is then that of the run that made the claim. */
    cached: z.boolean(),
    /** The claim. */
    node: cellSchema().optional(),
    /** The cell that says that the solver was wrong. */
    refutation: cellSchema().optional(),
    /** The review that the cell waits in, if a hook held it. */
    reviewId: z.string().optional(),
    /** The picture, as SVG. On the command line, the file that holds it. */
    plot: z.string().optional(),
    /** Why the run counts as a no. Empty on success. */
    issues: z.array(issueSchema()),
  }),
);

export type RunResult = z.infer<ReturnType<typeof runResultSchema>>;

export function contractInWords(contract: Contract): string {
  if (contract.kind === "exact") return "exact";
  if (contract.kind === "heuristic") return "heuristic, so a better result may exist";

  return `${contract.measure} at most ${Number(contract.bound.toPrecision(3))}`;
}
