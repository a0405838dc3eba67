import { expect, test } from "vitest";
import { expectClose, oracleSuite } from "../../../testing/oracles.js";
import { chance, pose, solve, times } from "../../../testing/solver.js";
import { refusalSuite, verifierSuite } from "../../../testing/verifiers.js";
import { solvers } from "./index.js";

const random = chance(22);
const noise = random.vector;
const labelled = (rows, make) =>
  Object.fromEntries(rows.map((row) => [JSON.stringify(row), make(row)]));
const BANDS = [
  ["lowpass", 0.3],
  ["highpass", 0.02],
  ["bandpass", [0.1, 0.45]],
  ["bandstop", [0.2, 0.21]],
];

function impulseThrough(sections) {
  return sections.reduce(
    (x, [b0, b1, b2, , a1, a2]) => {
      const y = [];
      for (const [n, value] of x.entries()) {
        y.push(
          b0 * value +
            b1 * (x[n - 1] ?? 0) +
            b2 * (x[n - 2] ?? 0) -
            a1 * (y[n - 1] ?? 0) -
            a2 * (y[n - 2] ?? 0),
        );
      }

      return y;
    },
    times(200, (n) => Number(n === 0)),
  );
}

oracleSuite(new URL("oracle.py", import.meta.url), {
  fft: {
    problems: {
      ...labelled(
        [...times(40, (n) => n + 1), 74, 625, 1000, 1009, 2018, 2310, 4096, 10_007],
        (length) => ({ signal: noise(length) }),
      ),
      "a large offset": { signal: noise(97).map((value) => value + 1e3) },
    },
    tolerance: 1e-11,
  },
  goertzel: {
    problems: {
      "both ends": { signal: noise(1009), sampleRate: 8000, frequencies: [0, 0.5, 697, 3999.5] },
    },
    compare: ({ bins }, expected) =>
      expectClose({ re: bins.map(({ re }) => re), im: bins.map(({ im }) => im) }, expected, 1e-9),
  },
  "welch-psd": {
    problems: {
      defaults: { signal: noise(2003) },
      short: { signal: noise(53) },
      "a prime segment": {
        signal: noise(1000),
        segmentLength: 101,
        overlap: 7,
        sampleRate: 48_000,
        window: "blackman",
      },
      "a large offset": {
        signal: noise(500).map((value) => value + 1e5),
        segmentLength: 64,
        window: "boxcar",
      },
    },
  },
  "fir-design": {
    problems: {
      ...labelled(BANDS, ([type, cutoff]) => ({ length: 101, type, cutoff })),
      ...labelled(["hann", "blackman", "boxcar"], (window) => ({
        length: 32,
        cutoff: 60,
        sampleRate: 1000,
        window,
      })),
      narrow: { length: 4096, cutoff: 1e-5 },
    },
  },
  fir: { problems: { "a prime length": { signal: noise(101), taps: noise(7) } } },
  butterworth: {
    problems: {
      ...labelled(
        [1, 2, 5, 12].flatMap((order) => BANDS.map((band) => [order, ...band])),
        ([order, type, cutoff]) => ({ order, type, cutoff }),
      ),
      "a low cutoff": { order: 6, cutoff: 0.5, sampleRate: 10_000 },
      "a wide band": { order: 3, type: "bandpass", cutoff: [20, 20_000], sampleRate: 44_100 },
      "the highest order": { order: 24, cutoff: 0.9 },
    },
    compare: (result, expected, _, label) =>
      expectClose({ ...result, impulse: impulseThrough(result.sections) }, expected, 1e-8, label),
  },
  biquad: { problems: { resonant: { signal: noise(1009), b: [1, 0, -1], a: [2, -3.9, 1.998] } } },
  "savitzky-golay": {
    problems: labelled(
      [
        [101, 11, 3, 0],
        [101, 5, 4, 2],
        [7, 7, 2, 1],
        [53, 3, 0, 0],
        [211, 51, 5, 3],
        [97, 13, 8, 1],
      ],
      ([length, window, order, derivative]) => ({
        signal: noise(length),
        window,
        order,
        derivative,
        spacing: 0.1,
      }),
    ),
    tolerance: 1e-7,
  },
  resample: {
    problems: labelled(
      [1, 2, 3, 8, 12, 101, 1000].flatMap((from) =>
        [1, 2, 4, 8, 9, 211, 1024].map((to) => [from, to]),
      ),
      ([from, length]) => ({ signal: noise(from), length }),
    ),
  },
  "cross-correlation": {
    problems: {
      ...labelled(
        [
          [1, 1],
          [7, 31],
          [31, 7],
          [2003, 1009],
        ],
        ([n, m]) => ({ a: noise(n), b: noise(m) }),
      ),
      ties: { a: [1, 0, 1, 0, 1], b: [1, 0, 1] },
    },
  },
  cordic: {
    problems: { "many turns": { angles: noise(101).map((value) => 100 * value), iterations: 40 } },
  },
});

verifierSuite(solvers, { cordic: { nudge: 1e-3 } });

refusalSuite([
  ["fft", { signal: [] }, "must not be empty"],
  ["fft", { signal: [1, "NaN"] }, "input.signal.1 is NaN"],
  ["welch-psd", { signal: [1, 2, 3], overlap: 3 }, "less than a segment"],
  ["fir-design", { length: 8, cutoff: 0.5, type: "highpass" }, "must be odd"],
  ["fir-design", { length: 9, cutoff: 100 }, "below half the sample rate, 1"],
  ["butterworth", { order: 2, cutoff: [0.4, 0.2], type: "bandpass" }, "lower edge first"],
  ["butterworth", { order: 2, cutoff: 0.2, type: "bandpass" }, "has 1 entry, and needs 2"],
  ["butterworth", { order: 8, cutoff: 1e-8 }, "too near to 0"],
  ["savitzky-golay", { signal: [1, 2, 3], window: 5 }, "longer than the signal"],
]);

const spike = (length) => times(length, (n) => Number(n === 5));

test.each([
  ["fft", (signal) => ({ signal })],
  ["welch-psd", (signal) => ({ signal })],
  ["resample", (signal) => ({ signal, length: 30_000 })],
  ["cross-correlation", (a) => ({ a, b: a.slice(0, 500) })],
])(
  "%s verifies long signals of any kind, and not the answer to one with a sample changed",
  async (name, inputOf) => {
    const length = 20_011;

    for (const signal of [
      noise(length),
      spike(length),
      times(length, () => 3),
      times(length, () => 0),
    ]) {
      const changed = await solve(name, inputOf(signal.with(300, signal[300] + 0.1)));

      expect((await solve(name, inputOf(signal))).verdict).toBe("verified");
      expect((await (await pose(name, inputOf(signal))).judge(changed)).verdict).toBe("refuted");
    }
  },
);

test("every Butterworth design that is not refused is verified", async () => {
  for (let round = 0; round < 400; round++) {
    const [type, usual] = BANDS[round % 4];
    const low = round % 3 ? 10 ** random.real(-4, -0.01) : 1 - 10 ** random.real(-4, -0.01);
    const cutoff = Array.isArray(usual)
      ? [low, low + (1 - low) * 10 ** random.real(-4, -0.01)]
      : low;
    const input = { order: random.int(1, 24), type, cutoff };
    const { verdict, message } = await solve("butterworth", input).catch((error) => error);

    expect(verdict ?? message, JSON.stringify(input)).toMatch(/^verified$|too near/);
  }
});
