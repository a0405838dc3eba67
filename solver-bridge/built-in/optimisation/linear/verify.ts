import type { Contract, SolverCheck } from "../../../../plugins/sdk/index.js";
import {
  brief,
  partial,
  refuted,
  unverifiable,
  verified,
  WRONG_SIZE,
  within,
} from "../../checks.js";
import { dot } from "../../vectors.js";
import { CANCELLED, costFloor, violationOf } from "./certificates.js";
import { loadHighs } from "./highs.js";
import { type Problem, programOf, signOf } from "./program.js";
import { findBelow, findFeasible, hasImprovingRay } from "./search.js";

/** How far a result may be outside a bound. */
const FEASIBILITY = 1e-6;

export interface Solution {
  x: number[];
  objective: number;
  duals?: number[];
}

export async function verifySolution(
  problem: Problem,
  { x, objective, duals }: Solution,
  contract: Contract,
): Promise<SolverCheck> {
  const program = programOf(problem);
  const sign = signOf(problem);
  const rows = program.rowLower.length;
  if (x.length !== program.cost.length || (duals && duals.length !== rows)) return WRONG_SIZE;

  const violation = violationOf(program, x, FEASIBILITY);
  if (violation) return refuted(violation);

  const actual = dot(problem.objective, x);
  const scale = Math.max(1, Math.abs(actual));

  if (!within(objective, actual, CANCELLED * scale)) {
    return refuted(`the objective there is ${brief(actual)}, not ${brief(objective)}`);
  }

  if (contract.kind !== "tolerance") return verified("the point is feasible");

  const limit = sign * actual - contract.bound * scale;
  const multipliers = duals?.map((dual) => sign * dual);

  if (multipliers && costFloor(program, multipliers).floor >= limit) {
    return verified("the point is feasible, and the duals rule out a better one");
  }

  const found = findBelow(await loadHighs(), program, limit);

  if (Array.isArray(found)) {
    return refuted(`a feasible point reaches ${brief(dot(problem.objective, found))}`);
  }

  if (duals) return unverifiable("the duals do not close the gap");

  return found === "none"
    ? verified("the point is feasible, and a checked search rules out a better one")
    : partial("the point is feasible, but the search for a better one did not finish");
}

export async function verifyNoSolution(
  problem: Problem,
  status: "infeasible" | "unbounded",
): Promise<SolverCheck> {
  const highs = await loadHighs();
  const program = programOf(problem);
  const found = findFeasible(highs, program);

  if (found === "unknown") return unverifiable("the search for a feasible point did not finish");

  if (status === "infeasible") {
    return found === "none"
      ? verified("the constraints add up to a contradiction")
      : refuted("a feasible point exists");
  }

  if (found === "none") return refuted("no point is feasible");

  const endless = hasImprovingRay(highs, program);
  if (endless === undefined) return unverifiable("neither a ray nor a bound was found");

  return endless
    ? verified("a feasible point can improve without end")
    : refuted("the objective has a bound");
}
