import type { SolverAnswer } from "../../../../plugins/sdk/index.js";
import { costFloor, costOf, FEASIBILITY, GAP, scaleOf, violationOf } from "./certificates.js";
import { runHighs } from "./highs.js";
import { explain } from "./no-optimum.js";
import type { Program } from "./program.js";

export interface Optimum {
  x: number[];
  duals: number[];
}

function holds(program: Program, { x, duals }: Optimum): boolean {
  const cost = costOf(program, x);

  return (
    !violationOf(program, x, FEASIBILITY) &&
    costFloor(program, duals).floor >= cost - GAP * scaleOf(cost)
  );
}

/** Presolve can cost the duals their accuracy, so an optimum that they do not prove is sought again. */
export async function solveLinear(program: Program, seed: number): Promise<SolverAnswer<Optimum>> {
  const first = await runHighs(program, { random_seed: seed });
  const settled = first.x ? holds(program, { ...first, x: first.x }) : first.status === "none";
  const second = settled ? first : await runHighs(program, { random_seed: seed, presolve: "off" });
  const { x, duals } = second.x ? second : first;

  return x ? { status: "solved", result: { x, duals } } : explain(program);
}
