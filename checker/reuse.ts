// Carrying a verdict over to a commit whose inputs are the same. On any doubt, the tests run.
import {
  type Conclusion,
  type Context,
  conclude,
  type Graph,
  inLanes,
  parseDuration,
  type Report,
  restsOn,
  sameCommit,
} from "../plugins/sdk/index.js";
import { ruled } from "./enforce.js";
import { type Recorded, recorded, recordedOn } from "./ledger.js";
import { post } from "./post.js";
import { standingOf } from "./standing.js";
import type { Result, Reuse } from "./verdict.js";

/** How many of the check's latest verdicts are looked through for one that can be carried. */
const SEARCHED = 2000;

type Request = Omit<Result, "verdict"> & { commit: string };

interface Source {
  commit: string;
  at: number;
  metrics?: Record<string, number>;
  /** Another job has done it already. */
  isCarried?: true;
}

function conclusionOn(all: Recorded[]): Conclusion | undefined {
  return conclude(inLanes(all.map(({ report }) => report)), () => []);
}

/** The commit that earned a verdict on these inputs, or why none will do. */
function sourceFor(context: Context, graph: Graph, request: Request): Source | string {
  const { check, commit } = request;
  const {
    result,
    detail,
    projects,
    applied,
    policy: owner,
  } = ruled(context, graph, {
    ...request,
    verdict: "verified",
  });
  const { inputs, policy } = detail;
  const isAlike = (report: Report): boolean => report.inputs === inputs && report.policy === policy;
  const rules = applied && owner && { project: owner.project };
  const on = (about: string): Recorded[] =>
    recordedOn(graph, { check, commit: about, projects: rules && projects, live: true });
  const verdictOn = (about: string) => standingOf(graph, check, about, rules).verdict;
  const seen = new Set<string>();
  let searched = 0;

  if (on(commit).length > 0 && verdictOn(commit) !== "verified") {
    return `it is ${verdictOn(commit)} on this commit already`;
  }

  const carried = on(commit).find(({ report }) => report.reused && isAlike(report))?.report.reused;
  if (carried) return { ...carried, isCarried: true };

  // Anybody can push to a branch, and so make its tests say anything.
  const isTrusted = ({ entry: each }: Recorded): boolean =>
    each.tracked || (each.branch !== undefined && each.branch === result.branch);

  for (const found of recorded(graph, { check, projects, live: true })) {
    const { entry, report } = found;
    const earner = entry.reusedFrom ?? entry.commit ?? "";

    searched += 1;
    if (searched > SEARCHED) break;

    const isDoubt = !report.inputs && entry.verdict === "refuted" && isTrusted(found);
    if (isDoubt && entry.commit && verdictOn(entry.commit) === "refuted") {
      return `it is refuted on ${entry.commit}, whose inputs are not known`;
    }

    // On its own commit it may be another job's of the same matrix, which has not run this one's tests.
    if (report.inputs !== inputs || sameCommit(earner, commit)) continue;
    if (seen.has(entry.commit ?? "")) continue;
    seen.add(entry.commit ?? "");

    const refuted = [entry.commit ?? "", earner].find((each) => verdictOn(each) === "refuted");
    if (refuted) return `it is refuted on ${refuted}, which has the same inputs`;

    const all = on(earner);
    const counted = all.filter((each) => isAlike(each.report) && isTrusted(each));
    const whole = conclusionOn(all);
    const counts = ({ id }: Report): boolean => counted.some(({ report }) => report.id === id);
    if (!whole || verdictOn(earner) !== "verified" || !restsOn(whole, counts)) continue;

    const { at } = conclusionOn(counted) ?? whole;
    const maxAge = applied?.maxAge === undefined ? undefined : parseDuration(applied.maxAge);
    if (graph.now - at > (maxAge ?? Infinity)) return `its verdict on ${earner} is past maxAge`;

    const numbers = counted
      .toReversed()
      .flatMap((each) => Object.entries(each.entry.metrics ?? {}));

    return {
      commit: earner,
      at,
      metrics: numbers.length > 0 ? Object.fromEntries(numbers) : undefined,
    };
  }

  return "no commit with the same inputs has been verified";
}

export async function carry(context: Context, request: Request): Promise<Reuse> {
  const { check, commit } = request;
  const no = (reason: string): Reuse => ({ reused: false, check, commit, reason });
  const source = request.surroundings?.inputs
    ? context.read((graph) => sourceFor(context, graph, request))
    : "its `paths` are changed in this tree, or one of them matches no file";
  if (typeof source === "string") return no(source);

  const { metrics, isCarried, ...reused } = source;
  const reason = `its inputs are those of ${source.commit}`;
  const yes = { reused: true, check, commit, reason, from: source.commit };
  if (isCarried) return yes;

  const result = { ...request, verdict: "verified", reason, metrics, reused } as const;
  const judged = context.read((graph) => ruled(context, graph, result)).result;
  if (judged.verdict !== "verified") return no(judged.reason ?? judged.verdict);

  const posted = await post(context, result);

  return posted.verdict === "verified"
    ? { ...yes, journalId: posted.journalId }
    : no(posted.reason ?? posted.verdict);
}
