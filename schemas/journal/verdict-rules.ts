// How one check's reports on one commit add up. Gates, `checker gate` and the offline verifier all ask here.
import type { Verdict } from "../edge.js";
import type { ReportDetail } from "../report.js";

const MIN_COMMIT_PREFIX = 7;
/** For so many commits after it last reported, a part is waited for. */
const PARTS_REMEMBERED = 20;
const WORST_FIRST: readonly Verdict[] = ["refuted", "error", "unverifiable", "partial", "verified"];

/** One verdict, as it was posted. */
export interface Report extends ReportDetail {
  id: string;
  actor: string;
  verdict: Verdict;
  commit?: string;
  /** Its `codeKey`. */
  code: string;
  /** Its commit's time, or else its own. */
  ordinal: number;
  at: number;
  /** With `seq`, the order in which reports came, whatever the clock did meanwhile. */
  arrival: number;
  seq: number;
}

/** What a check says of one commit, with all its reports added up. */
export interface Conclusion {
  verdict: Verdict;
  /** The latest report among those that decide it. */
  report: Report;
  reports: Report[];
  /** The refutations that nothing has answered, each with its tests that never passed again. */
  refutations: { report: Report; failed: string[] }[];
  /** Each as `I/N`, after its part's name if it has one. */
  missingShards: string[];
  missingParts: string[];
  /** How many more parts its check is declared to have. */
  missingCount: number;
  /** The time of the oldest report that it still rests on. */
  at: number;
}

/** No verdicts at all verify nothing. */
export function worst(verdicts: readonly Verdict[]): Verdict {
  return WORST_FIRST.find((verdict) => verdicts.includes(verdict)) ?? "unverifiable";
}

/** Only a hash has short forms: `release-1` is not `release-10`. */
export function sameCommit(posted: string | null | undefined, wanted: string): boolean {
  if (!posted) return false;

  const [short, long] = posted.length < wanted.length ? [posted, wanted] : [wanted, posted];
  if (short === long) return true;

  return short.length >= MIN_COMMIT_PREFIX && long.startsWith(short) && /^[\da-f]+$/.test(long);
}

/** What commits are indexed by: it is equal for all forms of one id. */
export function commitKey(commit: string): string {
  return commit.slice(0, MIN_COMMIT_PREFIX);
}

/** The same for any report. Those without a commit go together, unless their times differ. */
export function codeKey({
  commit,
  committedAt,
}: {
  commit?: string;
  committedAt?: number;
}): string {
  return commit === undefined ? `@${committedAt ?? ""}` : commitKey(commit);
}

/** Reports in different lanes never clear each other. */
export function laneOf({ part, shard }: ReportDetail): string {
  return part === undefined && !shard ? "" : `${shard?.index}/${shard?.count} ${part}`;
}

/**
 * Whether a report adds nothing to its commit once an identical one has come before it and another
 * after it. A probe may repeat itself thousands of times, and only those two need be read.
 */
export function mayRepeat(commit: string | undefined, detail: ReportDetail = {}): boolean {
  return commit !== undefined && !detail.attempt && !detail.retires && laneOf(detail) === "";
}

export function cameLater(a: Report, b: Report): boolean {
  return (a.arrival - b.arrival || a.seq - b.seq) > 0;
}

/** Those in a lane first and then the rest, each from the last to arrive. */
export function inLanes(reports: readonly Report[]): Report[] {
  const isPlain = (report: Report): number => Number(laneOf(report) === "");

  return reports.toSorted((a, b) => isPlain(a) - isPlain(b) || (cameLater(a, b) ? -1 : 1));
}

export function digestsIn(joined: string | undefined): string[] {
  return joined ? joined.split(" ") : [];
}

/** Whether a report is a second try at what an earlier one checked, and so can clear it. */
export function answers(later: Report, earlier: Report): boolean {
  if (later === earlier || laneOf(later) !== laneOf(earlier)) return false;

  const [second, first] = [later.attempt, earlier.attempt];
  if (!second || !first) return cameLater(later, earlier);

  // Two jobs are different parts, unless the poster gave them one name.
  const isNamed = later.part !== undefined;
  if (!isNamed && second.job && first.job && second.job !== first.job) return false;

  if (second.run !== first.run) return cameLater(later, earlier);

  return second.number === first.number
    ? isNamed && cameLater(later, earlier)
    : second.number > first.number;
}

/** With no commit the code may have changed, so then any decision is about all of its tests. */
function startsAfresh({ verdict, tests, commit }: Report): boolean {
  return commit === undefined
    ? verdict === "verified" || verdict === "refuted"
    : verdict === "verified" && !tests;
}

/** A check may report thousands of times on one commit, so what is surely replaced is not read. */
function stillRelevant(reports: Iterable<Report>): Report[] {
  const relevant: Report[] = [];

  for (const report of reports) {
    relevant.push(report);
    if (laneOf(report) === "" && !report.attempt && startsAfresh(report)) break;
  }

  return relevant;
}

/** A required test may have run in another shard. */
function withOthers(report: Report, all: readonly Report[]): Verdict {
  const lacks = digestsIn(report.tests?.lacks);
  const counts = (other: Report): boolean => report.commit !== undefined || !answers(report, other);
  const isCovered = (pattern: string): boolean =>
    all.some((other) => digestsIn(other.tests?.covers).includes(pattern) && counts(other));

  return lacks.length > 0 && lacks.every(isCovered) ? "verified" : report.verdict;
}

export function namesAsAncestor(report: Report, { commit }: Report): boolean {
  return (report.ancestors ?? []).some((ancestor) => sameCommit(commit, ancestor));
}

/** Whether the first is about an earlier commit. */
export function isBefore(other: Report, own: Report): boolean {
  return (
    namesAsAncestor(own, other) ||
    (!namesAsAncestor(other, own) && (other.ordinal - own.ordinal || other.seq - own.seq) < 0)
  );
}

/** A check's reports from the tracked branch, by `ordinal` and then by `seq`, newest first. */
export type Tracked = () => Iterable<Report>;

/** The tracked branch's reports on so many commits before a report's own. */
function* before(own: Report, tracked: Tracked, count: number): Generator<Report> {
  const commits = new Set<string>();

  for (const other of tracked()) {
    if (!isBefore(other, own) || other.commit === undefined) continue;
    if (commits.add(other.code).size > count) return;

    yield other;
  }
}

/** The parts that the commits before this one had, and that it lacks. */
function missingPartsOf(reports: readonly Report[], tracked: Tracked): string[] {
  const present = new Set(reports.map(({ part }) => part));
  const own = reports.at(-1);
  if (own?.commit === undefined || reports.every(({ part }) => part === undefined)) return [];

  const earlier = Array.from(before(own, tracked, PARTS_REMEMBERED), ({ part }) => part ?? []);

  return [...new Set(earlier.flat())].filter((part) => !present.has(part)).sort();
}

function missingShardsOf(reports: readonly Report[]): string[] {
  const present = new Set(reports.map(laneOf));
  const sets = new Map(reports.map((each) => [`${each.shard?.count} ${each.part}`, each]));

  return [...sets.values()]
    .flatMap(({ part, shard: { count } = { count: 0 } }) =>
      Array.from({ length: count }, (_, at) => ({ part, shard: { index: at + 1, count } })),
    )
    .filter((lane) => !present.has(laneOf(lane)))
    .map(({ part, shard }) => `${part ?? ""} ${shard.index}/${shard.count}`.trim())
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
}

/** The latest report that knew of any rules says how many parts there must be. */
function missingCountOf(reports: readonly Report[]): number {
  const { parts = 1 } = reports.find((each) => each.policy ?? each.parts) ?? {};
  if (parts === 1 || reports.some(({ reused }) => reused)) return 0;

  return Math.max(0, parts - new Set(reports.map(laneOf).filter(Boolean)).size);
}

/** Whether later reports have taken its place. One that leans on it for a number has not. */
function isRenewed(report: Report, decisions: Report[]): boolean {
  const later = decisions.filter((each) => answers(each, report));
  const covered = later.flatMap(({ tests }) => digestsIn(tests?.covers));

  return (
    later.some(({ tests }) => !tests?.lacks) ||
    (later.length > 0 && digestsIn(report.tests?.covers).every((each) => covered.includes(each)))
  );
}

/** A matrix's jobs may share a name. So no retry counts until there is one for each that failed. */
function retriesOf(report: Report, decisions: Report[], unverified: Report[]): Report[] {
  const retries = decisions.filter((later) => answers(later, report));
  const { attempt, part } = report;
  if (!attempt || part !== undefined || retries.some((retry) => !retry.attempt)) return retries;

  const alike = unverified.filter(
    (other) =>
      laneOf(other) === laneOf(report) &&
      other.attempt?.run === attempt.run &&
      other.attempt.number === attempt.number &&
      other.attempt.job === attempt.job,
  );

  return retries.length >= alike.length ? retries : [];
}

/** CI runs a job again by the same script, so it does not run some other selection of tests. */
function isRunAgain({ attempt: second }: Report, { attempt: first }: Report): boolean {
  return !!second && !!first && (second.run !== first.run || second.number > first.number);
}

/** The most tests that a report's lane has run, on its commit or on the one before. */
function usualSize(report: Report, reports: Report[], tracked: Tracked): number {
  return [...reports, ...before(reports.at(-1) ?? report, tracked, 1)]
    .filter((other) => laneOf(other) === laneOf(report))
    .reduce((most, { tests }) => Math.max(most, tests?.ran ?? 0), 0);
}

/** What is left of a verdict other than `verified`, after the decisions that answer it. */
function remainder(
  report: Report,
  retries: Report[],
  usual: () => number,
): { verdict: Verdict; failed: string[] } {
  const { verdict, tests } = report;
  if (retries.some(startsAfresh)) return { verdict: "verified", failed: [] };

  const passed = new Set(retries.flatMap((retry) => digestsIn(retry.tests?.passed)));
  const failed = digestsIn(tests?.failed).filter((test) => !passed.has(test));
  if (failed.length > 0 || retries.length === 0) return { verdict, failed };

  // A stated refutation names no test that a report could pass.
  if (!tests && verdict === "refuted" && !retries.some((retry) => isRunAgain(retry, report))) {
    return { verdict, failed };
  }

  // Nobody knows which tests a broken run never reached, but a smaller run cannot have them all.
  const makesUp = (retry: Report): boolean =>
    (retry.tests?.ran ?? 0) >= (isRunAgain(retry, report) ? (tests?.ran ?? 0) : usual());

  return { verdict: !tests?.brokeOff || retries.some(makesUp) ? "verified" : "error", failed };
}

/** Adds up the reports about one commit, which come in the order of `inLanes`. */
export function conclude(source: Iterable<Report>, tracked: Tracked): Conclusion | undefined {
  const reports = stillRelevant(source).sort((a, b) => (cameLater(a, b) ? -1 : 1));
  const verdicts = new Map(reports.map((report) => [report, withOthers(report, reports)]));
  const decisions = reports.filter((each) => /verified|refuted/.test(verdicts.get(each) ?? ""));

  const unverified = reports.filter((report) => verdicts.get(report) !== "verified");

  const open = unverified
    .map((report) => {
      const retries = retriesOf(report, decisions, unverified);

      return { report, ...remainder(report, retries, () => usualSize(report, reports, tracked)) };
    })
    .filter(({ verdict }) => verdict !== "verified");

  // Rules that were applied since may split the check another way.
  const present = reports.find(({ policy }) => policy)?.policy;
  const current = reports.filter(({ policy = present }) => policy === present);
  const missingShards = missingShardsOf(current);
  const missingParts = missingPartsOf(reports, tracked);
  const missingCount = missingCountOf(current);
  const whole =
    missingShards.length + missingParts.length + missingCount > 0 ? "partial" : "verified";
  const verdict = worst([whole, ...open.map((each) => each.verdict)]);
  const report = open.find((each) => each.verdict === verdict)?.report ?? reports[0];
  if (!report) return undefined;

  const at = reports
    .filter((each) => !isRenewed(each, decisions))
    .reduce((oldest, each) => Math.min(oldest, each.reused?.at ?? each.at), report.at);
  const refutations = open.filter((each) => each.verdict === "refuted");

  return { verdict, report, reports, refutations, missingShards, missingParts, missingCount, at };
}

/** Whether a verified conclusion would be so by those of its reports alone. */
export function restsOn(
  { verdict, reports }: Conclusion,
  counts: (report: Report) => boolean,
): boolean {
  const own = () => conclude(inLanes(reports.filter(counts)), () => []);

  return verdict === "verified" && (reports.every(counts) || own()?.verdict === "verified");
}

/** What a check still waits for, in words. */
export function lacksOf({
  missingShards = [],
  missingParts = [],
  missingCount = 0,
}: Partial<Pick<Conclusion, "missingShards" | "missingParts" | "missingCount">>):
  | string
  | undefined {
  if (missingShards.length > 0) return `it lacks shard ${missingShards.join(", ")}`;
  if (missingParts.length > 0) return `it lacks the part ${missingParts.join(", ")}`;

  return missingCount > 0 ? `it lacks ${missingCount} of its declared shards` : undefined;
}
