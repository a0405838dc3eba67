import {
  type Bundle,
  type BundleMember,
  checksOfMembers,
  clip,
  EDGE,
  type Edge,
  type Graph,
  gatedEffective,
  type MemberVoice,
  oneLine,
  type Program,
  parseIsoTime,
  RELEASE,
  releaseFacts,
  releaseOf,
  restoresIn,
  reviews,
  toEdge,
  type Voice,
} from "../../plugins/sdk/index.js";
import { actorOf } from "../program.js";
import { limitsOf, maxAgesOf } from "../spec.js";
import { factsOf } from "./cell-facts.js";
import { verdictTexts } from "./verdict-text.js";

/** What a snapshot depends on besides its members' own edges. */
export interface Reads {
  /** The head of the journal when it was taken. */
  seq: number;
  /** Whose trust it uses, and which of them are below full trust. */
  actors: string[];
  distrusted: string[];
  /** The projects of the cells whose text it holds. */
  projects: string[];
  /** Whether any of that text is to be kept from models. */
  withheld: boolean;
  /** When it will next change by the mere passing of time. */
  nextExpiry?: number;
}

interface Sources {
  actors: Set<string>;
  projects: Set<string>;
  withheld: boolean;
  /** ISO 8601 times at which something stops counting. */
  expiries: (string | undefined)[];
  /** One cell may speak about every member, so each is read once. */
  labels: Map<string, { handle: string; title: string }>;
}

type Reader = Pick<Program, "id" | "hyperedgeId" | "spec">;

const TITLE_LENGTH = 120;
const TESTIMONY_PER_SIDE = 3;

export function shortTitle(title: string): string {
  return clip(oneLine(title.slice(0, 4 * TITLE_LENGTH)), TITLE_LENGTH);
}

function memberVoice(graph: Graph, voice: Voice, sources: Sources): MemberVoice {
  const { labels, projects } = sources;
  const { id, kind, actor, at, check, stated } = voice;
  if (kind === "verdict") return { id, kind, actor, at, check };

  let label = labels.get(id);

  if (!label) {
    const { handle, title, project, withheld } = factsOf(graph, id);
    sources.withheld ||= withheld;
    projects.add(project);
    label = { handle, title: shortTitle(title) };
    labels.set(id, label);
  }

  return { id, kind, actor, at, stated, ...label };
}

function side(graph: Graph, sources: Sources, voices: Voice[], mustInclude?: Voice): MemberVoice[] {
  const verdicts = voices.filter((voice) => voice.kind === "verdict");
  const testimony = voices.filter((voice) => voice.kind !== "verdict").slice(0, TESTIMONY_PER_SIDE);

  const isIncluded = testimony.some(
    (voice) => voice.id === mustInclude?.id && voice.kind === mustInclude.kind,
  );
  if (mustInclude && !isIncluded) testimony.push(mustInclude);

  return [...verdicts, ...testimony].map((voice) => memberVoice(graph, voice, sources));
}

function member(
  graph: Graph,
  { nodeId, roles, checks }: Pick<BundleMember, "nodeId" | "roles" | "checks">,
  sources: Sources,
  gated: boolean,
): BundleMember {
  const cell = factsOf(graph, nodeId);
  const assessment = graph.assess(nodeId);
  const { status, stated, broken, supporters, challengers } = assessment;
  const effective = gated ? gatedEffective(assessment) : assessment.effective;

  // The contradiction that breaks a member need not be among its heaviest challenges.
  const contradictions = challengers.length > 0 ? graph.contradictions(nodeId) : [];
  const [breaker] = broken
    ? contradictions.toSorted((a, b) => (b.stated ?? 0) - (a.stated ?? 0))
    : [];

  sources.actors.add(cell.actor);
  sources.projects.add(cell.project);
  sources.withheld ||= cell.withheld;
  sources.expiries.push(cell.expiresAt);

  for (const voice of [...supporters, ...challengers, ...contradictions]) {
    if (voice.kind !== "verdict") sources.actors.add(voice.actor);
    sources.expiries.push(voice.expiresAt);
  }

  return {
    nodeId,
    handle: cell.handle,
    roles,
    title: shortTitle(cell.title),
    kind: cell.kind,
    actor: cell.actor,
    project: cell.project,
    status,
    stated,
    effective,
    concern: cell.confidence.concern,
    broken,
    tags: cell.tags,
    supporters: side(graph, sources, supporters),
    challengers: side(graph, sources, challengers, breaker),
    checks,
    heldChallenges: reviews(graph.whole(), { challenging: nodeId })
      .filter((review) => review.status === "pending")
      .map((review) => review.id),
  };
}

/** The moments at which a standing verification grows older than the program accepts. */
export function ageingTimes(members: BundleMember[], { spec }: Reader): number[] {
  const maxAgeOf = maxAgesOf(spec);

  return members
    .flatMap((each) => each.checks)
    .filter(({ verdict }) => verdict === "verified")
    .map(({ at = "", check }) => Date.parse(at) + Math.floor(maxAgeOf(check) ?? Infinity) + 1)
    .filter(Number.isFinite);
}

function factsFor(graph: Graph, { id, spec }: Reader) {
  const release = releaseOf(spec);

  return (
    release &&
    releaseFacts(release, {
      program: id,
      commit: graph.view.commit,
      now: graph.now,
      checksOn: (cell) => graph.checks(cell),
      recordsOn: (key) => graph.whole().records.list(RELEASE, { linkedTo: key }),
    })
  );
}

/** These members as a program sees them: without its own testimony, so that it cannot trip itself. */
export function snapshotOf(
  graph: Graph,
  edge: Pick<Edge, "id" | "title" | "members">,
  program: Reader,
): { bundle: Bundle; reads: Reads } {
  const view = graph.from({ ignoreActor: actorOf(program) });
  const sources: Sources = {
    actors: new Set(),
    projects: new Set(),
    withheld: false,
    expiries: [],
    labels: new Map(),
  };
  const roles = new Map<string, string[]>();

  for (const { nodeId, role } of edge.members) {
    if (graph.has(nodeId)) roles.set(nodeId, [...(roles.get(nodeId) ?? []), role]);
  }

  const { commit, upTo } = graph.view;
  const reported = Array.from(roles.keys(), (nodeId) => view.checks(nodeId));
  const [restore] = restoresIn(graph);
  const checks = checksOfMembers(reported, { commit, restore }, verdictTexts(view));
  const gated = limitsOf(program.spec) !== undefined;

  const members = Array.from(roles, ([nodeId, held], at) =>
    member(view, { nodeId, roles: held, checks: checks[at] ?? [] }, sources, gated),
  );
  const { facts, changes = [] } = factsFor(view, program) ?? {};
  const actors = [...sources.actors];

  const [nextExpiry] = sources.expiries
    .flatMap((time) => (time === undefined ? [] : (parseIsoTime(time) ?? [])))
    .concat(ageingTimes(members, program), changes)
    .filter((time) => time > graph.now)
    .sort((a, b) => a - b);

  return {
    bundle: {
      id: edge.id,
      title: shortTitle(edge.title),
      commit,
      members,
      release: facts,
      restore,
    },
    reads: {
      seq: upTo ?? graph.journal.head().seq,
      actors,
      projects: [...sources.projects],
      withheld: sources.withheld,
      distrusted: actors.filter((actor) => view.trust(actor) < 1),
      nextExpiry,
    },
  };
}

/** A bundle that was withdrawn or rolled back has no members. */
export function snapshot(graph: Graph, program: Reader): { bundle: Bundle; reads: Reads } {
  const id = program.hyperedgeId;
  const record = graph.records.get(EDGE, id);

  return snapshotOf(graph, record ? toEdge(record) : { id, title: "", members: [] }, program);
}
