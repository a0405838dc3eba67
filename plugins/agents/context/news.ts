import {
  type Change,
  type Entry,
  type Graph,
  isIndexActor,
  isOffered,
  toIso,
} from "../../sdk/index.js";

/** How far back the journal is read, whatever has happened since the last look. */
const MAX_ENTRIES = 5000;
const MAX_CONTRADICTED = 15;
const MAX_CHANGED = 15;
/** The one state that counts has its own section, and a settlement has no text of its own. */
const NO_NEWS = ["state", "settlement"];
const FIRST_LOOK_MS = 7 * 24 * 60 * 60 * 1000;

function contradictedBy(entry: Entry): string[] {
  if (entry.action === "cell") {
    return entry.data.relations
      .filter(({ kind, inherited }) => kind === "contradicts" && !inherited)
      .map(({ target }) => target);
  }

  if (entry.action !== "record") return [];

  const { verdict, testimony } = entry.data;

  return [
    ...(verdict?.verdict === "refuted" ? verdict.targets : []),
    ...(testimony?.kind === "contradicts" ? testimony.targets : []),
  ];
}

function isByMachine(actor: string): boolean {
  return /^(?:plugin|program):/.test(actor);
}

function inScope(graph: Graph, project: string): boolean {
  return graph.view.projects?.includes(project) ?? true;
}

function standsContradicted(graph: Graph, id: string): boolean {
  if (!graph.has(id) || !inScope(graph, graph.cell(id).scope.project)) return false;

  const { status, challengers } = graph.assess(id);

  return status === "active" && challengers.some(({ kind }) => kind !== "concerns");
}

/** `known` tells the cells that the agent may have seen. Only their retraction is news. */
function changeOf(graph: Graph, entry: Entry, id: string, known: boolean): Change | undefined {
  const status = graph.status(id);
  const retracted = known && (status === "withdrawn" || status === "rolled_back");
  if (status !== "active" && !retracted) return undefined;

  const cell = graph.cell(id);
  if (!inScope(graph, cell.scope.project)) return undefined;

  const written = cell.evidence.supersedes.length > 0 ? "updated" : "added";
  const change = retracted ? "retracted" : written;

  return { change, cell, changedBy: entry.actor, changedAt: toIso(entry.at) };
}

/**
 * What happened after the marked entry or, where this store has no such entry, in the last week.
 * A session that is `fresh` has seen nothing itself, so a mark only ever gives it more than the week.
 */
export function newsSince(graph: Graph, mark: string | undefined, fresh = false) {
  const { journal } = graph;
  const marked = mark === undefined ? undefined : journal.get(mark);
  const seen = fresh && marked && marked.at >= graph.now - FIRST_LOOK_MS ? undefined : marked;
  const from = Math.max(seen?.seq ?? 0, journal.head().seq - MAX_ENTRIES);
  const since = seen ? -Infinity : graph.now - FIRST_LOOK_MS;

  const read = [...journal.after(from)];
  const entries = read.filter(({ at }) => at >= since).reverse();
  const unseen = entries.filter(({ seq }) => seq > (marked?.seq ?? 0));
  const added = new Set(unseen.filter(({ action }) => action === "cell").map((e) => e.targetId));

  const suspects = new Set<string>();
  const touched = new Map<string, Entry>();

  for (const entry of entries) {
    if (isIndexActor(entry.actor)) continue;

    const subject = journal.subjectOf(entry) ?? entry;
    for (const id of contradictedBy(subject)) suspects.add(id);

    const elsewhere = subject.action === "cell" && !inScope(graph, subject.data.project);
    if (!elsewhere && !touched.has(subject.targetId)) touched.set(subject.targetId, entry);
  }

  // Both are newest first.
  const contradicted: string[] = [];
  const changed = new Map<string, Change>();

  for (const id of suspects) {
    if (contradicted.length === MAX_CONTRADICTED) break;
    if (standsContradicted(graph, id)) contradicted.push(id);
  }

  const findings = new Set<string>();
  const peopleFirst = [...touched].sort(
    ([, a], [, b]) => Number(isByMachine(a.actor)) - Number(isByMachine(b.actor)),
  );

  for (const [id, entry] of peopleFirst) {
    const isFull = changed.size === MAX_CHANGED;
    if (isFull && !isByMachine(entry.actor)) continue;

    const known = !!marked && entry.seq > marked.seq && !added.has(id);
    const change = graph.has(id) && changeOf(graph, entry, id, known);
    if (!change) continue;

    const { kind, actor, status } = change.cell;

    if (kind === "finding" && isByMachine(actor)) {
      if (status === "active") findings.add(id);
    } else if (!isFull && !NO_NEWS.includes(kind) && isOffered(graph, id)) changed.set(id, change);
  }

  const capped =
    entries.length === MAX_ENTRIES ||
    contradicted.length === MAX_CONTRADICTED ||
    changed.size === MAX_CHANGED;

  return {
    contradicted,
    changed,
    findings: findings.size,
    capped,
    head: read.at(-1)?.id ?? seen?.id,
  };
}
