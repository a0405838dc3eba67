import * as z from "zod";
import { closedObject, defineSolver } from "../../../plugins/sdk/index.js";
import { judgeErrors, refuted, relative, WRONG_SIZE } from "../checks.js";
import { invalid } from "../fields.js";
import { at, range } from "../vectors.js";
import { anglesOf, bandFields, demandBand } from "./bands.js";
import { gainPanel, type Stage } from "./response.js";

const MAX_ORDER = 24;
/** What a section's rounding may cost the response, before its poles crowd together. */
const ROUNDING = 1e-14;
const [BEST_BOUND, WORST_BOUND] = [1e-9, 1e-3];

const problemSchema = () =>
  closedObject({
    order: z.int().min(1).max(MAX_ORDER).describe("A band has twice as many poles"),
    ...bandFields(),
  });

type Problem = z.output<ReturnType<typeof problemSchema>>;

/** The coefficients of 1, s and s², or of 1 and s. */
type Polynomial = number[];

/** The analogue edges that the bilinear transform takes to the cutoffs. */
const warped = (problem: Problem): number[] =>
  anglesOf(problem).map((angle) => Math.tan(angle / 2));

function boundOf(problem: Problem): number {
  const [low = 0, high] = warped(problem);
  const narrowness = high === undefined ? 1 : high / (high - low);
  const crowding = Math.max(1, 1 / low, high ?? low) ** 2;

  return Math.max(BEST_BOUND, ROUNDING * problem.order ** 2 * crowding * narrowness);
}

/** The analogue filter, from the prototype's poles with the least damped last. */
function analogueStages(problem: Problem): [Polynomial, Polynomial][] {
  const { order, type } = problem;
  const [edge = 0, high = 0] = warped(problem);
  const [width, square] = [high - edge, high * edge];
  const top = type === "bandpass" ? [0, width, 0] : [square, 0, 1];

  return range(Math.ceil(order / 2)).flatMap((k): [Polynomial, Polynomial][] => {
    const angle = (Math.PI * (2 * k + 1 - (order % 2))) / (2 * order);

    if (type === "lowpass" || type === "highpass") {
      const bottom = angle === 0 ? [edge, 1] : [edge ** 2, 2 * edge * Math.cos(angle), 1];
      const kept = type === "lowpass" ? 0 : bottom.length - 1;

      return [[bottom.map((value, power) => (power === kept ? value : 0)), bottom]];
    }

    if (angle === 0) return [[top, [square, width, 1]]];

    // The pole p becomes the roots of s² − p·width·s + square. Their product gives the smaller.
    const [re, im] = [(width * Math.cos(angle)) / 2, (width * Math.sin(angle)) / 2];
    const [x, y] = [re * re - im * im - square, 2 * re * im];
    const [radius, turn] = [Math.sqrt(Math.hypot(x, y)), Math.atan2(y, x) / 2];
    const damping = re + radius * Math.cos(turn);
    const size = damping ** 2 + (im + radius * Math.sin(turn)) ** 2;

    return [
      [top, [square ** 2 / size, (2 * damping * square) / size, 1]],
      [top, [size, 2 * damping, 1]],
    ];
  });
}

/** With s = (1 − d)/(1 + d), in powers of the delay d. */
function bilinear([c0 = 0, c1 = 0, c2]: Polynomial): number[] {
  return c2 === undefined ? [c0 + c1, c0 - c1, 0] : [c0 + c1 + c2, 2 * (c0 - c2), c0 - c1 + c2];
}

function product(factors: number[][], length: number): number[] {
  return factors.reduce(
    (sofar, factor) =>
      sofar.map((_, n) =>
        factor.reduce((total, value, k) => total + value * (k <= n ? at(sofar, n - k) : 0), 0),
      ),
    range(length).map((n) => Number(n === 0)),
  );
}

const stagesOf = (sections: number[][]): Stage[] =>
  sections.map((row) => [row.slice(0, 3), row.slice(3)]);
const polesOf = ({ order, cutoff }: Problem): number => order * cutoff.length;

/** Half a section's power gain at the analogue frequency w, times (1 + w²)². */
function powerAt(section: number[], first: number, w: number): number {
  const [c0, c1, c2] = [section[first] ?? 0, section[first + 1] ?? 0, section[first + 2] ?? 0];

  return (c0 + c1 + c2 - w * w * (c0 - c1 + c2)) ** 2 + (2 * w * (c0 - c2)) ** 2;
}

/** At frequencies on both sides of each cutoff, more of them than the filter has poles. */
function gainErrors(problem: Problem, sections: number[][]): number[] {
  const { order, type } = problem;
  const [edge = 0, high] = warped(problem);

  return range(order + 2).flatMap((k) => {
    const prototype = Math.tan((Math.PI * (k + 0.5)) / (2 * order + 4));
    const half = (prototype * ((high ?? 0) - edge)) / 2;
    const upper = half + Math.sqrt(half ** 2 + edge * (high ?? 0));
    const wanted = 1 / (1 + prototype ** (/lowpass|bandpass/.test(type) ? 2 * order : -2 * order));

    return (high === undefined ? [prototype * edge] : [upper, (edge * high) / upper]).map(
      (w) =>
        sections.reduce((gain, row) => (gain * powerAt(row, 0, w)) / powerAt(row, 3, w), 1) -
        wanted,
    );
  });
}

/** A polynomial against its factors, at a point inside the unit circle and at two on it. */
function productErrors(whole: number[], factors: number[][]): number[] {
  const valueAt = (values: number[], x: number) =>
    values.reduceRight((total, value) => total * x + value, 0);
  const scale = whole.reduce((total, value) => total + Math.abs(value), 0);

  return [1, -1, 0.9].map((x) =>
    relative(
      valueAt(whole, x) - factors.reduce((total, factor) => total * valueAt(factor, x), 1),
      scale,
    ),
  );
}

export const butterworth = defineSolver({
  name: "butterworth",
  version: "1",
  summary: "Design a recursive filter whose passband is as flat as can be",
  contracts: ["tolerance"],
  limit: "order 24",
  verifiedBy: "stability, and the gain against Butterworth's formula",
  example: { order: 4, cutoff: 100, sampleRate: 1000 },
  input: () =>
    problemSchema().transform((problem) => {
      demandBand(problem);
      if (!(boundOf(problem) <= WORST_BOUND)) {
        invalid(
          "cutoff",
          "is too near to 0, to half the sample rate or to its other edge for this order",
        );
      }

      return problem;
    }),
  output: () =>
    z.object({
      sections: z
        .array(z.array(z.number()).length(6))
        .describe("Each [b0, b1, b2, 1, a1, a2], to apply in turn with `biquad`"),
      b: z
        .array(z.number())
        .describe("The sections multiplied out, which at a high order loses the response"),
      a: z.array(z.number()),
    }),
  contract: (problem) => ({
    kind: "tolerance",
    bound: boundOf(problem),
    measure: "error in the power gain",
  }),

  solve(problem) {
    const sections = analogueStages(problem).map(([top, bottom]) => {
      const a = bilinear(bottom);

      return [...bilinear(top), ...a].map((value) => value / at(a, 0));
    });
    const [b = [], a = []] = [0, 3].map((first) =>
      product(
        sections.map((row) => row.slice(first, first + 3)),
        polesOf(problem) + 1,
      ),
    );

    return { status: "solved", result: { sections, b, a } };
  },

  verify(problem, { sections, b, a }, contract) {
    const poles = polesOf(problem);
    if (
      sections.length !== Math.ceil(poles / 2) ||
      b.length !== poles + 1 ||
      a.length !== poles + 1
    )
      return WRONG_SIZE;

    const stages = stagesOf(sections);
    if (!stages.every(([, [a0, a1 = 0, a2 = 0]]) => a0 === 1 && a2 < 1 && Math.abs(a1) < 1 + a2)) {
      return refuted("a section is not stable, or its a0 is not 1");
    }

    const errors = [
      ...gainErrors(problem, sections),
      ...productErrors(
        b,
        stages.map(([top]) => top),
      ),
      ...productErrors(
        a,
        stages.map(([, bottom]) => bottom),
      ),
    ];

    return judgeErrors(errors, contract, "Butterworth's formula");
  },

  describe: ({ type, order }) => `a ${type} of order ${order}`,

  plot: ({ type, order, cutoff, sampleRate }, { sections }) => ({
    title: `A Butterworth ${type} of order ${order}`,
    panels: [gainPanel(stagesOf(sections), sampleRate, cutoff)],
  }),
});
