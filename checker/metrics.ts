// Numbers decide a verdict as tests do: each limit is a test that passes, fails or has yet to run.
import {
  type CheckRules,
  type Graph,
  isBefore,
  type Report,
  round,
  sameCommit,
  type Verdict,
} from "../plugins/sdk/index.js";
import { type Recorded, recorded } from "./ledger.js";
import { digestOfName } from "./tally.js";
import type { Reading, Result } from "./verdict.js";

/** Verdicts may arrive out of their commits' order, so the latest is chosen among this many. */
const SEARCHED = 50;
const DIGITS = 9;

type Limits = NonNullable<CheckRules["metrics"]>[string];
type Baseline = (metric: string) => { value: number; commit: string } | undefined;

/** Looks up the tracked branch's last value before a commit. */
export function baselineFor(
  graph: Graph,
  { check, projects, own }: { check: string; projects: string[]; own: Report },
): Baseline {
  return (metric) => {
    const earlier: Recorded[] = [];

    for (const each of recorded(graph, { check, projects, live: true })) {
      const { tracked, commit, metrics = {} } = each.entry;
      const counts =
        tracked && commit && !sameCommit(own.commit, commit) && Object.hasOwn(metrics, metric);

      if (counts && isBefore(each.report, own) && earlier.push(each) === SEARCHED) break;
    }

    const [last] = earlier.sort((a, b) => (isBefore(a.report, b.report) ? 1 : -1));

    return last && { value: last.entry.metrics?.[metric] ?? 0, commit: last.entry.commit ?? "" };
  };
}

function breachOf(
  name: string,
  value: number,
  limits: Limits,
  baseline: Baseline,
): string | undefined {
  const { min = -Infinity, max = Infinity, maxDrop } = limits;
  const shown = `${name} is ${round(value, DIGITS)}`;

  if (value < min) return `${shown}, below the min of ${min}`;
  if (value > max) return `${shown}, above the max of ${max}`;

  const last = maxDrop === undefined ? undefined : baseline(name);
  const drop = last ? round(last.value - value, DIGITS) : 0;

  return drop > (maxDrop ?? 0)
    ? `${shown}, down by ${drop} since ${last?.commit.slice(0, 10)}, past the maxDrop of ${maxDrop}`
    : undefined;
}

export function digestOfMetric(name: string): string {
  return digestOfName(`the metric ${name}`);
}

const NOTHING_READ: Reading = { ran: 0, passed: [], covers: [], brokeOff: false, shares: [] };

/** The result, with the limits on its check's numbers counted among its tests. */
export function judgeMetrics(
  result: Result,
  { baseline, measuredBefore }: { baseline: Baseline; measuredBefore: string[] },
): Result {
  const { metrics: limits = {}, patterns = [] } = result.declared ?? {};
  const values = new Map(Object.entries(result.metrics ?? {}));
  const isNumbersAlone =
    values.size > 0 && result.verdict === "unverifiable" && result.reading?.ran === 0;
  const rules = Object.entries(limits);

  // A limit that has been dropped must not stay broken for good.
  const dropped = measuredBefore.filter((name) => !Object.hasOwn(limits, name)).map(digestOfMetric);

  if (rules.length === 0) {
    const { reading } = result;

    return isNumbersAlone
      ? { ...result, reason: "its check declares no `metrics` to judge them by" }
      : { ...result, reading: reading && { ...reading, passed: [...reading.passed, ...dropped] } };
  }

  // A stated failure names no test, and must not become one that a number could clear.
  if (!result.reading && result.verdict !== "verified") return result;

  const {
    shares: [whole, ...others],
    ...reading
  } = result.reading ?? NOTHING_READ;
  const { failed = [], failures = [] } = whole ?? {};
  const lacks = isNumbersAlone ? patterns.map(digestOfName) : (whole?.lacks ?? []);
  const tests = rules.map(([name, limit]) => {
    const value = values.get(name);
    const breach = value === undefined ? undefined : breachOf(name, value, limit, baseline);

    return { name, value, breach, digest: digestOfMetric(name) };
  });
  const broken = tests.filter(({ breach }) => breach);
  const missing = tests.filter(({ value }) => value === undefined);
  // The numbers of a run that broke off may be of half of it.
  const given = reading.brokeOff ? [] : tests.filter(({ value }) => value !== undefined);
  const ofTests = isNumbersAlone ? (lacks.length > 0 ? "partial" : "verified") : result.verdict;
  const onlyLacks = broken.length === 0 && (ofTests === "verified" || lacks.length > 0);
  const verdict: Verdict =
    broken.length > 0
      ? "refuted"
      : ofTests === "verified" && missing.length > 0
        ? "partial"
        : ofTests;
  const digests = (some: typeof tests): string[] => some.map(({ digest }) => digest);

  return {
    ...result,
    verdict,
    reason: [
      ...(isNumbersAlone || !result.reason ? [] : [result.reason]),
      ...(isNumbersAlone && lacks.length > 0 ? ["its required tests are in no report yet"] : []),
      ...tests.map(({ name, value, breach }) =>
        value === undefined
          ? `${name} was not measured`
          : (breach ?? `${name} is ${round(value, DIGITS)}`),
      ),
    ].join("; "),
    cells: result.cells
      .filter(({ share }) => !share || !isNumbersAlone)
      .map((cell) => (cell.share ? cell : { ...cell, verdict })),
    reading: {
      ...reading,
      passed: [...reading.passed, ...dropped, ...digests(given.filter(({ breach }) => !breach))],
      covers: [...reading.covers, ...digests(given)],
      shares: [
        {
          failed: [...digests(broken), ...failed],
          failures: [...broken.map(({ breach = "" }) => breach), ...failures],
          lacks: onlyLacks ? [...lacks, ...digests(missing)] : [],
        },
        ...others,
      ],
    },
  };
}
