import { isDeepStrictEqual } from "node:util";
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
import { CANCELLED, costFloor, costOf, FEASIBILITY, scaleOf, violationOf } from "./certificates.js";
import { type Problem, programOf, signOf } from "./program.js";

export interface Point {
  x: number[];
  objective: number;
  names?: string[];
}

export interface Bounded {
  bound?: number;
  boundBy?: string;
}

/** What is wrong with a point, apart from how good it is. */
export function faultOf(problem: Problem, { x, objective, names }: Point): SolverCheck | undefined {
  const program = programOf(problem);
  if (x.length !== program.cost.length) return WRONG_SIZE;
  if (names && !isDeepStrictEqual(names, problem.names))
    return refuted("the names are not the problem's");

  const violation = violationOf(program, x, FEASIBILITY);
  if (violation) return refuted(violation);

  const actual = signOf(problem) * costOf(program, x);

  return within(objective, actual, CANCELLED * scaleOf(actual))
    ? undefined
    : refuted(`the objective there is ${brief(actual)}, not ${brief(objective)}`);
}

export function verifyDuals(
  problem: Problem,
  result: Point & { duals: number[] },
  contract: Contract,
): SolverCheck {
  const { objective, duals } = result;
  const fault = duals.length === problem.rowLower.length ? faultOf(problem, result) : WRONG_SIZE;
  if (fault) return fault;
  if (contract.kind !== "tolerance") return verified("the point is feasible");

  const sign = signOf(problem);
  const multipliers = duals.map((dual) => sign * dual);
  const { floor } = costFloor(programOf(problem), multipliers);

  return floor >= sign * objective - contract.bound * scaleOf(objective)
    ? verified("the point is feasible, and the duals rule out a better one")
    : unverifiable("the duals do not close the gap");
}

/** To confirm a search's bound is to search again, so the verdict says whose word it is. */
export function judgeBound(
  sign: number,
  { objective, bound, boundBy = "the solver" }: Bounded & { objective: number },
  contract: Contract,
): SolverCheck {
  const gap = (sign * (objective - (bound ?? Number.NaN))) / scaleOf(objective);
  if (gap < -FEASIBILITY) return refuted("the point is better than the bound allows");
  if (contract.kind !== "tolerance") return verified("the point is feasible");
  if (bound === undefined) return partial("the point is feasible, and the solver gives no bound");

  const words = `the bound of ${brief(bound)}`;

  return gap <= contract.bound
    ? verified(`the point is feasible, and meets ${words}, which is ${boundBy}'s own and unchecked`)
    : refuted(`the gap to ${words} is ${brief(gap)}`);
}
