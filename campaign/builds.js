// The CI of the workload: commits, each with the reports of one of a few typical builds.
import { ownVerdict, TRACKED } from "./gate-model.js";

export const REQUIRED_CHECK = "unit";

const FIRST_COMMIT_AT = Date.parse("2020-01-01T00:00:00Z");

const green = (shard, ...passed) => ({ shard, passed, failed: [] });
const red = (shard, ...passed) => ({ shard, passed, failed: ["login"] });

/** Each build is a list of CI attempts, and each attempt a list of reports. */
const BUILDS = {
  green: [[green("1/2", "login", "pay"), green("2/2", "search")]],
  "a shard never comes": [[green("1/2", "login", "pay")]],
  "a retry mends it": [[red("1/2", "pay"), green("2/2", "search")], [green("1/2", "login")]],
  "a retry leaves the failed test out": [[red(undefined, "pay")], [green(undefined, "pay")]],
  "one job of a matrix fails": [[red(undefined, "pay"), green(undefined, "login", "pay")]],
  "a shard crashes": [[{ ...green("1/2", "pay"), crashed: true }, green("2/2", "search")]],
  unsharded: [[green(undefined, "login", "pay", "search")]],
};

const MIX = [...Object.keys(BUILDS), "green", "unsharded", "unsharded", "unsharded"];

/** The CLI reads report files, HTTP posts what was read, and MCP states verdicts from outside CI. */
const OPERATIONS = { cli: "checker.ingest", mcp: "checker.report", http: "checker.post" };

function reportsOf(roll, name, number, inOrder) {
  const [commit, run] = [roll.hex(40), roll.hex(12)];
  const place = { check: REQUIRED_CHECK, commit, branch: TRACKED };
  const time = FIRST_COMMIT_AT + number * 1000;

  return BUILDS[name].flatMap((reports, at) =>
    inOrder(reports).map((report) => ({
      ...{ ...place, time, ...report },
      attempt: { run, number: at + 1 },
      // A verdict takes no id, so it is known by its link.
      runUrl: `https://ci.example.com/runs/${roll.uuid()}`,
    })),
  );
}

/** Every build twice, the second time with each attempt's reports in the opposite order. */
export function openingReports(roll) {
  return Object.keys(BUILDS).flatMap((name, at) => [
    ...reportsOf(roll, name, 2 * at, (reports) => reports),
    ...reportsOf(roll, name, 2 * at + 1, (reports) => reports.toReversed()),
  ]);
}

/** The endless reports of one writer, on commits that are later than the opening's. */
export function* laterReports(roll) {
  for (let number = 2 * Object.keys(BUILDS).length; ; number += 1)
    yield* reportsOf(roll, roll.pick(MIX), number, roll.shuffle);
}

function readingOf({ passed, failed, crashed = false }) {
  const digests = (names) => names.map((name) => Buffer.from(name).toString("hex"));

  return {
    ...{ ran: passed.length + failed.length, passed: digests(passed) },
    ...{ covers: [], brokeOff: crashed },
    shares: [{ failed: digests(failed), failures: failed, lacks: [] }],
  };
}

/** The request that carries a report on a surface. It keeps the report, for the model. */
export function reportRequest(surface, claim, sent) {
  const { check, commit, branch, shard, runUrl, time, attempt, passed, failed } = sent;
  const verdict = ownVerdict(sent);
  const place = { check, commit, branch, shard, runUrl };
  const surroundings = { inRepository: true, trackedBranchExists: true, ancestors: [], attempt };

  const said = {
    cli: { cell: [claim], passed, failed, attempt, exitCode: Number(verdict !== "verified") },
    mcp: { cell: [claim], verdict },
    http: { cells: [{ ref: claim, verdict }], verdict, surroundings, reading: readingOf(sent) },
  };

  return {
    operation: OPERATIONS[surface],
    input: { ...place, committedAt: new Date(time).toISOString(), ...said[surface] },
    claim,
    report: surface === "mcp" ? { ...place, time, stated: verdict } : sent,
  };
}
