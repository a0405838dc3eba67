// The system whose step response is asked for, and the times at which to give it.
import { Matrix } from "ml-matrix";
import * as z from "zod";
import { closedObject } from "../../../plugins/sdk/index.js";
import { demandAtMost, demandOneOf, demandShape, denseMatrix, invalid } from "../fields.js";
import { at, largest, range } from "../vectors.js";
import { type Complex, eigenvalues, lastingMode, magnitudeOf, type Rows } from "./matrices.js";
import { padded } from "./polynomials.js";
import { polynomialField, polynomialOf } from "./system.js";

const MAX_STATES = 50;
const MAX_POINTS = 100_000;
const POINTS = 1000;
/** By default the slowest mode decays, or the fastest grows, by e to this power. */
const TIME_CONSTANTS = 10;
const POINTS_PER_RADIAN = 8;

interface System {
  A: Rows;
  B: Rows;
  C: Rows;
  D: Rows;
}

export type Model = System & { discrete: boolean; step: number; points: number };

/** The controllable canonical form. */
function realised(top: number[], bottom: number[]): System {
  if (top.length > bottom.length) invalid("numerator", "is of higher degree than the denominator");
  if (bottom.length < 2) invalid("denominator", "is a constant, so nothing moves");

  const monic = (coefficients: number[]) => coefficients.map((value) => value / at(bottom, 0));
  const [, ...poles] = monic(bottom);
  const [direct = 0, ...rest] = monic(padded(top, bottom.length));
  const states = range(poles.length);

  return {
    A: states.map((i) => states.map((j) => (i === 0 ? -at(poles, j) : Number(j === i - 1)))),
    B: states.map((i) => [Number(i === 0)]),
    C: [rest.map((value, j) => value - direct * at(poles, j))],
    D: [[direct]],
  };
}

/** A duration that shows the whole response, and enough points to follow its swings. */
function spanOf(A: Rows, dt: number | undefined): { duration: number; frequency: number } {
  const modes = eigenvalues(new Matrix(A));
  const inTime = (mode: Complex): Complex =>
    dt ? { re: Math.log(magnitudeOf(mode)) / dt, im: Math.atan2(mode.im, mode.re) / dt } : mode;

  const rates = modes.map(inTime);
  const still = 1e-6 * (dt ? 1 / dt : largest(rates.map(magnitudeOf)));
  const growth = Math.max(...rates.map(({ re }) => re));
  const slowest = Math.min(...rates.map(magnitudeOf).filter((rate) => rate > still));
  const lasting = growth > still ? growth : Number.isFinite(slowest) ? slowest / 2 : 1;

  return {
    duration: (TIME_CONSTANTS + A.length) / (lastingMode(modes, Boolean(dt)) ? lasting : -growth),
    frequency: largest(rates.map(({ im }) => im)),
  };
}

export const stepInput = () =>
  closedObject({
    numerator: polynomialField()
      .optional()
      .describe("Of a transfer function, from the highest power"),
    denominator: polynomialField().optional(),
    A: denseMatrix(MAX_STATES).optional().describe("With B, C and D, in place of those"),
    B: denseMatrix(MAX_STATES).optional().describe("One column"),
    C: denseMatrix(MAX_STATES).optional().describe("One row"),
    D: z
      .union([z.number(), denseMatrix(1)])
      .optional()
      .describe("Default: 0"),
    dt: z.number().positive().optional().describe("The sample time, if the system is discrete"),
    duration: z.number().positive().optional().describe("Default: until it has settled"),
    points: z
      .int()
      .min(2)
      .max(MAX_POINTS)
      .optional()
      .describe("Default: 1000, or more if it swings"),
  }).transform((input): Model => {
    const { numerator, denominator, A, B, C, D = 0, dt } = input;

    demandOneOf({ denominator, A });
    demandOneOf({ numerator, A });
    demandOneOf({ numerator, B });
    demandOneOf({ numerator, C });
    if (input.D !== undefined) demandOneOf({ numerator, D });
    if (dt && input.points) invalid("points", "follows from dt and duration, so leave it out");

    const system =
      A && B && C
        ? { A, B, C, D: typeof D === "number" ? [[D]] : D }
        : realised(
            polynomialOf("numerator", numerator ?? []),
            polynomialOf("denominator", denominator ?? []),
          );
    const states = system.A.length;

    demandShape("A", system.A, states, states);
    demandShape("B", system.B, states, 1);
    demandShape("C", system.C, 1, states);

    const span = spanOf(system.A, dt);
    const { duration = span.duration } = input;
    const fitted = (count: number, least: number) =>
      Math.min(Math.max(Math.ceil(count), least), MAX_POINTS);

    if (!dt) {
      const { points = fitted(POINTS_PER_RADIAN * span.frequency * duration, POINTS) } = input;

      return { ...system, discrete: false, step: duration / (points - 1), points };
    }

    const points = input.duration
      ? Math.floor(duration / dt + 1e-9) + 1
      : fitted(duration / dt, states + TIME_CONSTANTS);
    demandAtMost(points, MAX_POINTS, "The number of samples");

    return { ...system, discrete: true, step: dt, points };
  });
