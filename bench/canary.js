// How often `checker compare` is wrong, when it is run again and again as samples arrive.
//
// A trial counts if any of its looks gives the verdict. The solver gets what `checker compare` sends
// it. A word as argument picks services.
import { solvers } from "#solver-thread";
import { chance } from "./chance.js";
import { range } from "./timing.js";

const TRIALS = 2000;
const LOOKS = 12;
const TARGET = 0.05;

const test = solvers.find(({ name }) => name === "sequential-test");

/** The size at each look, growing by a constant factor. */
const sizesTo = (last) =>
  range(0, LOOKS).map((look) => Math.round(last / 1.6 ** (LOOKS - 1 - look)));

/** Log-normal about 80 ms, and one request in 50 stalls for a Pareto time that has no variance. */
const heavy = ({ uniform, normal }) =>
  80 * Math.exp(0.3 * normal()) + (uniform() < 0.02 ? 200 / (1 - uniform()) ** (1 / 1.2) : 0);

const latency = (draw, quantiles, baselineTimes = 1) => ({
  terms: { margin: 0.1, relative: true, quantiles },
  looks(random, { isCandidate, isWorse }) {
    const sizes = sizesTo(isCandidate ? 4000 : 4000 * baselineTimes);
    const values = range(0, sizes.at(-1)).map(() => (isWorse ? 1.1 : 1) * draw(random));

    return sizes.map((size) => values.slice(0, size));
  },
});

const errors = (rate, margin, requests) => ({
  terms: { margin, relative: false },
  looks({ uniform }, { isWorse }) {
    const gap = () =>
      Math.ceil(Math.log(1 - uniform()) / Math.log1p(-(rate + (isWorse ? margin : 0))));
    let [events, next] = [0, gap()];

    return sizesTo(requests).map((trials) => {
      for (; next <= trials; next += gap()) events += 1;

      return { events, trials };
    });
  },
});

const SERVICES = {
  "latency, heavy tail": latency(heavy, [0.5, 0.95]),
  "latency, to the nearest 5 ms": latency(
    (random) => 5 * Math.round(heavy(random) / 5),
    [0.5, 0.95],
  ),
  "latency, median alone, 3 × baseline": latency(heavy, [0.5], 3),
  "errors, 0.02%, margin +0.001": errors(0.0002, 0.001, 30_000),
  "errors, 0.5%, margin +0.005": errors(0.005, 0.005, 15_000),
};

/** The share of the trials in which each decision was ever made. */
function sharesOf({ terms, looks }, isWorse) {
  const counts = { worse: 0, "not-worse": 0, undecided: 0 };
  const known = new Map();

  function decide(baseline, candidate) {
    const key = Array.isArray(baseline) ? undefined : JSON.stringify([baseline, candidate]);
    const decision =
      known.get(key) ?? test.solve({ baseline, candidate, alpha: 0.05, ...terms }).result.decision;
    if (key) known.set(key, decision);

    return decision;
  }

  for (const seed of range(isWorse ? TRIALS : 0, TRIALS)) {
    const random = chance(seed);
    const [before, after] = [looks(random, {}), looks(random, { isCandidate: true, isWorse })];

    for (const decision of new Set(before.map((baseline, look) => decide(baseline, after[look])))) {
      counts[decision] += 1;
    }
  }

  return { refuted: counts.worse / TRIALS, verified: counts["not-worse"] / TRIALS };
}

const percent = (share) => `${(100 * share).toFixed(2)}%`;

console.log(`${TRIALS} trials each, of ${LOOKS} looks.`);

for (const [name, service] of Object.entries(SERVICES)) {
  if (!name.includes(process.argv[2] ?? "")) continue;

  const [same, worse] = [false, true].map((isWorse) => sharesOf(service, isWorse));
  const meets = Math.max(same.refuted, worse.verified) <= TARGET;

  console.log(`\n${name}: ${meets ? "meets" : "MISSES"} ${percent(TARGET)}`);
  console.log(
    `  unchanged:           refuted ${percent(same.refuted)}, verified ${percent(same.verified)}`,
  );
  console.log(
    `  worse by the margin: verified ${percent(worse.verified)}, refuted ${percent(worse.refuted)}`,
  );
}
