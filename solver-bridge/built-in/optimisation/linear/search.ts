// A mixed-integer program by HiGHS's branch and cut, for `mip` and for the solvers that pose one.
import * as z from "zod";
import type { Contract, SolveOptions, SolverAnswer } from "../../../../plugins/sdk/index.js";
import { brief } from "../../checks.js";
import { at } from "../../vectors.js";
import { costOf, FEASIBILITY, GAP, savingNearby, scaleOf, violationOf } from "./certificates.js";
import { type Options, runHighs } from "./highs.js";
import { explain } from "./no-optimum.js";
import { type Problem, type Program, programOf, signOf } from "./program.js";

const LEAST_SECOND_MS = 500;

export interface Effort {
  gap: number;
  maxNodes?: number;
}

export const effortFields = () => ({
  gap: z.number().min(GAP).max(0.5).default(GAP),
  maxNodes: z.int32().min(1).optional().describe("Stop there, with a heuristic result"),
});

export const boundFields = () => ({
  bound: z.number().optional().describe("By the solver's search, no objective is better"),
  boundBy: z.string().max(64).optional().describe("Whose search that was"),
});

export const searchContract = ({ gap, maxNodes }: Effort): Contract =>
  maxNodes
    ? { kind: "heuristic" }
    : { kind: "tolerance", bound: gap, measure: "relative gap to the solver's own bound" };

/** Rounding a whole variable can break a row with a large coefficient. The others then make up for it. */
async function mended(program: Program, x: number[]): Promise<number[]> {
  if (!violationOf(program, x, FEASIBILITY)) return x;

  const whole = new Set(program.integer);
  const fixed = (bounds: number[]) => bounds.map((bound, j) => (whole.has(j) ? at(x, j) : bound));
  const rest = { ...program, lower: fixed(program.lower), upper: fixed(program.upper) };

  return (await runHighs(rest)).x ?? x;
}

/** Whether one step from the point shows a bound to be false. */
export function isBeaten(program: Program, x: number[], bound: number): boolean {
  const cost = costOf(program, x);

  return cost - savingNearby(program, x) < bound - GAP * scaleOf(cost);
}

/** A point from the root alone, without presolve. It gets about as long as the search had. */
async function secondOpinion(program: Program, options: Options, tookMs: number) {
  const time_limit = Math.max(LEAST_SECOND_MS, tookMs) / 1000;
  const { x } = await runHighs(program, {
    ...options,
    presolve: "off",
    mip_max_nodes: 1,
    time_limit,
  });

  return x && !violationOf(program, x, FEASIBILITY) ? x : undefined;
}

export async function search(
  problem: Problem & Effort,
  run: SolveOptions,
  presolve = "choose",
): Promise<SolverAnswer<{ x: number[]; objective: number; bound?: number; boundBy?: string }>> {
  const { gap, maxNodes } = problem;
  const { seed, progress } = run;
  const program = programOf(problem);
  const sign = signOf(problem);
  const shown = (cost = Number.NaN) => (Number.isFinite(cost) ? brief(sign * cost) : "none yet");

  const options = {
    random_seed: seed,
    presolve,
    // Half the gap leaves room for rounding.
    mip_rel_gap: gap / 2,
    mip_abs_gap: gap / 2,
    ...(maxNodes && { mip_max_nodes: maxNodes }),
  };

  const startedAt = performance.now();
  const {
    status,
    x: found,
    bound,
  } = await runHighs(program, options, (search) => {
    const { mip_node_count: nodes, mip_primal_bound: best, mip_dual_bound: open } = search;

    progress(`${nodes} nodes; best ${shown(best)}, bound ${shown(open)}`);
  });

  const x = found && (await mended(program, found));

  // When HiGHS cuts off an optimum, or every point, its presolve is the usual cause.
  if (presolve !== "off" && status !== "limited") {
    const other = await secondOpinion(program, options, performance.now() - startedAt);
    const isWrong = [x, other].some((point) => point && (!x || isBeaten(program, point, bound)));

    if (isWrong) return search(problem, run, "off");
  }

  if (!x) {
    return status === "limited"
      ? { status: "not_converged", detail: "maxNodes came before a feasible point" }
      : explain(program);
  }

  const cost = costOf(program, x);
  const proof = Number.isFinite(bound) && {
    bound: sign * Math.min(bound, cost) + 0,
    boundBy: "HiGHS",
  };

  return { status: "solved", result: { x, objective: sign * cost + 0, ...proof } };
}
