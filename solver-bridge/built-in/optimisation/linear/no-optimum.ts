// Why a program has no optimum: HiGHS suggests a certificate, and certificates.ts checks it.
import * as z from "zod";
import type { SolverAnswer, SolverCheck } from "../../../../plugins/sdk/index.js";
import { refuted, unverifiable, verified } from "../../checks.js";
import { type Entry, summed } from "../../fields.js";
import { at } from "../../vectors.js";
import { CANCELLED, costFloor, FEASIBILITY, isImprovingRay, violationOf } from "./certificates.js";
import { runHighs } from "./highs.js";
import { type Program, withoutCost } from "./program.js";

/** Beside a ray's longest move, of 1, a move this short is rounding. */
const STILL = 1e-11;

/** Multipliers that add the rows up to a contradiction, or a feasible point and an endless way down. */
const certificateSchema = () =>
  z
    .object({
      multipliers: z.array(z.number()),
      point: z.array(z.number()),
      ray: z.array(z.number()),
    })
    .partial();

type Certificate = z.infer<ReturnType<typeof certificateSchema>>;

/** Minimises how far the rows are broken. Where that stays above 0, its multipliers show why. */
function elastic(program: Program): Program {
  const { cost, entries, rowLower, lower, upper } = program;
  const give = rowLower.flatMap((_, row): Entry[] => [
    [row, cost.length + 2 * row, 1],
    [row, cost.length + 2 * row + 1, -1],
  ]);

  return {
    ...withoutCost(program),
    cost: [...cost.map(() => 0), ...give.map(() => 1)],
    entries: summed([...entries, ...give]),
    lower: [...lower, ...give.map(() => 0)],
    upper: [...upper, ...give.map(() => Number.POSITIVE_INFINITY)],
    integer: [],
  };
}

/** The program over the ways that a point can go for ever, on which the squares stay at 0. */
function directions(program: Program): Program {
  const { cost, squares, entries, rowLower, rowUpper } = program;
  const open = (bounds: number[], reach: number) =>
    bounds.map((bound) => (Number.isFinite(bound) ? 0 : reach));

  const flat = squares.length > 0 ? cost.map(() => 0) : [];
  const curvature = squares.flatMap(([i, j, value]): Entry[] => [
    [rowLower.length + i, j, value],
    [rowLower.length + j, i, i === j ? 0 : value],
  ]);

  return {
    ...withoutCost(program),
    cost,
    entries: summed([...entries, ...curvature]),
    rowLower: [...open(rowLower, Number.NEGATIVE_INFINITY), ...flat],
    rowUpper: [...open(rowUpper, Number.POSITIVE_INFINITY), ...flat],
    lower: open(program.lower, -1),
    upper: open(program.upper, 1),
    integer: [],
  };
}

const crossed = (lower: number[], upper: number[]): boolean =>
  lower.some((least, index) => least > at(upper, index));

function isContradiction(program: Program, { multipliers }: Certificate): boolean {
  const { lower, upper, rowLower, rowUpper } = program;
  if (crossed(lower, upper) || crossed(rowLower, rowUpper)) return true;
  if (multipliers?.length !== rowLower.length) return false;

  const { floor, size } = costFloor(withoutCost(program), multipliers);

  return floor > CANCELLED * size;
}

const isFeasible = (program: Program, { point }: Certificate): boolean =>
  point?.length === program.cost.length && !violationOf(program, point, FEASIBILITY);

const isEndless = (program: Program, { ray }: Certificate): boolean =>
  ray?.length === program.cost.length && isImprovingRay(program, ray);

async function certify(program: Program) {
  const plain = await runHighs(withoutCost(program));

  if (plain.x) {
    const { x: way } = await runHighs(directions(program));
    const ray = way?.map((move) => (Math.abs(move) < STILL ? 0 : move));

    return { feasible: true, point: plain.x, ray };
  }

  const feasible = plain.status === "failed" ? undefined : false;

  return { feasible, multipliers: (await runHighs(elastic(program))).duals };
}

/** The answer to a program on which HiGHS found no optimum. */
export async function explain(program: Program): Promise<SolverAnswer<never>> {
  const { feasible, ...certificate } = await certify(program);

  if (feasible === false || isContradiction(program, certificate)) {
    return { status: "infeasible", certificate };
  }

  return isEndless(program, certificate)
    ? { status: "unbounded", certificate }
    : { status: "not_converged", detail: "HiGHS lost its accuracy" };
}

export async function verifyNoOptimum(
  program: Program,
  status: "infeasible" | "unbounded",
  given: unknown,
): Promise<SolverCheck> {
  // An external solver need not bring one.
  const certificate = certificateSchema().safeParse(given).data ?? (await certify(program));
  const contradiction = isContradiction(program, certificate);
  const feasible = !contradiction && isFeasible(program, certificate);

  if (status === "infeasible") {
    if (contradiction) return verified("the constraints add up to a contradiction");
    if (feasible) return refuted("a feasible point exists");

    return program.integer.length > 0
      ? unverifiable("only the solver's own search shows that no whole point fits")
      : unverifiable("the multipliers show no contradiction");
  }

  if (contradiction) return refuted("no point is feasible");
  if (feasible && isEndless(program, certificate)) {
    return verified("a feasible point can improve without end");
  }

  return unverifiable("no feasible point with an endless way to improve was shown");
}
