import * as z from "zod";
import { closedObject, defineSolver } from "../../../plugins/sdk/index.js";
import { brief, judgeErrors, refuted, relative } from "../checks.js";
import { at, range } from "../vectors.js";
import { magnitudeOf } from "./matrices.js";
import {
  combined,
  positiveRoots,
  product,
  rootRange,
  valueAt,
  valueOnAxis,
} from "./polynomials.js";
import { polynomialField, polynomialOf } from "./system.js";

const BOUND = 1e-6;
/** A polynomial this small beside its terms has a root there. */
const VANISHED = 1e-9;
const SWEEP_POINTS_PER_DEGREE = 10;
/** How far beyond the loop's own poles and zeros the sweep goes. */
const SWEEP_MARGIN = 10;

interface Loop {
  numerator: number[];
  denominator: number[];
}

const margin = () => z.number().nullable();
const frequencies = () => z.array(z.number().min(0));

const output = () =>
  z.object({
    gainMargin: margin().describe(
      "The factor nearest to 1 that puts the loop at −1. null is infinite",
    ),
    phaseMargin: margin().describe("In degrees, the least in size. null is infinite"),
    phaseCrossover: margin().describe("Where the gain margin is, in radians per unit of time"),
    gainCrossover: margin().describe("Where the phase margin is"),
    phaseCrossovers: frequencies().describe("Wherever the phase is −180°"),
    gainCrossovers: frequencies().describe("Wherever the gain is 1"),
  });

type Result = z.output<ReturnType<typeof output>>;

/** The gain, and the angle in radians from −1. The angle is NaN at a pole or a zero. */
function responseAt({ numerator, denominator }: Loop, frequency: number) {
  const [top, bottom] = [valueOnAxis(numerator, frequency), valueOnAxis(denominator, frequency)];
  const [above, below] = [magnitudeOf(top), magnitudeOf(bottom)];
  const terms = (polynomial: number[]) => valueAt(polynomial.map(Math.abs), frequency);
  const regular = above > VANISHED * terms(numerator) && below > VANISHED * terms(denominator);
  const turn = Math.atan2(top.im, top.re) - Math.atan2(bottom.im, bottom.re);

  return {
    gain: above / below,
    lead: regular ? ((turn + 4 * Math.PI) % (2 * Math.PI)) - Math.PI : Number.NaN,
  };
}

/** p(iω) is even(ω²) + iω·odd(ω²). */
function halvesOf(polynomial: number[]) {
  const half = (parity: number): number[] => [
    0,
    ...polynomial
      .toReversed()
      .filter((_, power) => power % 2 === parity)
      .map((value, k) => (k % 2 ? -value : value))
      .reverse(),
  ];

  return { even: half(0), odd: half(1) };
}

function crossoversOf(loop: Loop) {
  const [top, bottom] = [halvesOf(loop.numerator), halvesOf(loop.denominator)];
  const power = ({ even, odd }: typeof top) =>
    combined(product(even, even), 1, [...product(odd, odd), 0]);
  const imaginary = combined(product(top.odd, bottom.even), -1, product(top.even, bottom.odd));

  return {
    phaseCrossovers: [0, ...positiveRoots(imaginary).map(Math.sqrt)].filter(
      (frequency) => Math.abs(responseAt(loop, frequency).lead) < 1,
    ),
    gainCrossovers: positiveRoots(combined(power(top), -1, power(bottom)))
      .map(Math.sqrt)
      .filter((frequency) => !Number.isNaN(responseAt(loop, frequency).lead)),
  };
}

/** The crossovers that are nearest to instability, as python-control chooses them. */
function marginsAt(loop: Loop, phaseCrossovers: number[], gainCrossovers: number[]) {
  const nearest = (all: number[], distance: (frequency: number) => number): number | null =>
    all.toSorted((a, b) => Math.abs(distance(a)) - Math.abs(distance(b)))[0] ?? null;

  const phaseCrossover = nearest(phaseCrossovers, (each) => Math.log(responseAt(loop, each).gain));
  const gainCrossover = nearest(gainCrossovers, (each) => responseAt(loop, each).lead);

  return {
    gainMargin: phaseCrossover === null ? null : 1 / responseAt(loop, phaseCrossover).gain,
    phaseMargin:
      gainCrossover === null ? null : (responseAt(loop, gainCrossover).lead * 180) / Math.PI,
    phaseCrossover,
    gainCrossover,
  };
}

/** Frequencies, evenly in their logarithm, around the roots of the open and the closed loop. */
function sweepOf({ numerator, denominator }: Loop): number[] {
  const count = SWEEP_POINTS_PER_DEGREE * Math.max(numerator.length, denominator.length);
  const ends = [numerator, denominator, combined(numerator, 1, denominator)].flatMap(
    (polynomial) => rootRange(polynomial) ?? [],
  );
  const [low, high] = ends.length > 0 ? [Math.min(...ends), Math.max(...ends)] : [1, 1];

  return range(count).map(
    (k) => (low / SWEEP_MARGIN) * ((high / low) * SWEEP_MARGIN ** 2) ** (k / (count - 1)),
  );
}

/** A frequency near which the response passes a crossover that the result does not list. */
function missedBy(loop: Loop, { phaseCrossovers, gainCrossovers }: Result): number | undefined {
  const sweep = sweepOf(loop);
  const responses = sweep.map((frequency) => responseAt(loop, frequency));
  const straddle = (a: number, b: number) => Math.min(a, b) < -BOUND && Math.max(a, b) > BOUND;

  if (Math.abs(responseAt(loop, 0).lead) < 1 && !phaseCrossovers.includes(0)) return 0;

  return sweep.find((high, k) => {
    const [before, now] = [responses[k - 1], responses[k]];
    if (!before || !now) return false;

    const lacks = (listed: number[]) =>
      !listed.some((each) => each >= at(sweep, k - 1) && each <= high);

    return (
      (straddle(before.gain - 1, now.gain - 1) && lacks(gainCrossovers)) ||
      (straddle(before.lead, now.lead) &&
        lacks(phaseCrossovers) &&
        passes(loop, at(sweep, k - 1), high))
    );
  });
}

/** Whether the phase goes through −180° between two frequencies, and not round the other way. */
function passes(loop: Loop, low: number, high: number): boolean {
  const middle = Math.sqrt(low * high);
  const { lead } = responseAt(loop, middle);
  if (!(Math.abs(lead) > BOUND) || middle <= low || middle >= high) return Math.abs(lead) <= BOUND;

  return lead * responseAt(loop, low).lead > 0
    ? passes(loop, middle, high)
    : passes(loop, low, middle);
}

export const stabilityMargins = defineSolver<Loop, Result>({
  name: "stability-margins",
  version: "1",
  summary: "The gain and phase margins of a continuous open loop",
  limit: "polynomials of degree 20",
  verifiedBy: "the response at each crossover, and a sweep for others",
  contracts: ["tolerance"],
  example: { numerator: [2], denominator: [1, 3, 2, 0] },
  input: () =>
    closedObject({
      numerator: polynomialField().describe("Of the open loop, from the highest power of s"),
      denominator: polynomialField(),
    }).transform(({ numerator, denominator }) => ({
      numerator: polynomialOf("numerator", numerator),
      denominator: polynomialOf("denominator", denominator),
    })),
  output,
  contract: () => ({ kind: "tolerance", bound: BOUND, measure: "relative error at a crossover" }),
  solve(loop) {
    const crossovers = crossoversOf(loop);
    const margins = marginsAt(loop, crossovers.phaseCrossovers, crossovers.gainCrossovers);

    return { status: "solved", result: { ...margins, ...crossovers } };
  },
  verify(loop, result, contract) {
    const { phaseCrossovers, gainCrossovers } = result;
    const missed = missedBy(loop, result);
    if (missed !== undefined) return refuted(`a crossover near ${brief(missed)} is missing`);

    const margins = marginsAt(loop, phaseCrossovers, gainCrossovers);
    const errors = (["gainMargin", "phaseMargin", "phaseCrossover", "gainCrossover"] as const).map(
      (name) => {
        const [given, actual] = [result[name], margins[name]];

        return given === null || actual === null
          ? Number(given !== actual)
          : relative(given - actual, Math.abs(actual));
      },
    );

    return judgeErrors(
      [
        ...phaseCrossovers.map((frequency) => responseAt(loop, frequency).lead),
        ...gainCrossovers.map((frequency) => responseAt(loop, frequency).gain - 1),
        ...errors,
      ],
      contract,
      "the frequency response",
    );
  },
  describe(_, { gainMargin, phaseMargin }) {
    const shown = (value: number | null) => (value === null ? "infinite" : brief(value));

    return `gain margin ${shown(gainMargin)}, phase margin ${shown(phaseMargin)}`;
  },
});
