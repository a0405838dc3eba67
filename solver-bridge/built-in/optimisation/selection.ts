// What the solvers share that choose some of their items.
import * as z from "zod";
import type { SolveOptions, SolverAnswer } from "../../../plugins/sdk/index.js";
import { at, sum } from "../vectors.js";
import type { Problem } from "./linear/program.js";
import { type Effort, search } from "./linear/search.js";
import type { Bounded } from "./linear/verify.js";

export const chosenField = () => z.array(z.int().min(0)).describe("Their indexes, from 0");

/** NaN if an index is there twice, or names nothing. */
export function totalOf(amounts: number[], chosen: number[]): number {
  return new Set(chosen).size < chosen.length ? Number.NaN : sum(chosen.map((i) => at(amounts, i)));
}

/** The best choice under linear rows, by HiGHS. */
export async function choose(
  rows: Pick<Problem, "sense" | "objective" | "entries" | "rowLower" | "rowUpper">,
  { gap, maxNodes }: Effort,
  options: SolveOptions,
): Promise<SolverAnswer<{ chosen: number[] } & Bounded>> {
  const integer = [...rows.objective.keys()];
  const binary = { lower: integer.map(() => 0), upper: integer.map(() => 1), integer };
  const answer = await search({ ...rows, ...binary, constant: 0, gap, maxNodes }, options);
  if (answer.status !== "solved") return answer;

  const { x, bound, boundBy } = answer.result;

  return {
    status: "solved",
    result: { chosen: integer.filter((i) => x[i] === 1), bound, boundBy },
  };
}
