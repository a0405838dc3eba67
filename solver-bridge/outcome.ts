import * as z from "zod";
import {
  type Contract,
  cellSchema,
  contractSchema,
  issueSchema,
  lazy,
  NO_SOLUTION,
  solverCheckSchema,
} from "../plugins/sdk/index.js";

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
