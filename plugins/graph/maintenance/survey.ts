import {
  type Cell,
  type Context,
  DUPLICATE_FINDERS,
  EDGE,
  fallenPremises,
  type Graph,
  isPinned,
  RELATION_KINDS,
  staleness,
  toIso,
} from "../../sdk/index.js";
import type { Findings, Subject } from "./findings.js";
import { cellsWithLead, challengedActors } from "./tables.js";

function subjectOf(cell: Cell): Subject {
  const { id, handle, title, actor, scope, effectiveConfidence: effective } = cell;

  return { id, handle, title, actor, project: scope.project, effective };
}

/** A program or a plugin looks after its own cells, and a report must not be about itself. */
function isTended({ actor }: { actor: string }): boolean {
  return /^(?:program|plugin):/.test(actor);
}

function stale(graph: Graph): Findings["stale"] {
  const expired = cellsWithLead(graph, "expired").flatMap(({ id, dueAt }) => {
    const cell = graph.cell(id);

    // One that had expired before it was admitted is history, and needs nobody's attention.
    return dueAt > Date.parse(cell.admittedAt)
      ? { ...subjectOf(cell), reason: "expired", since: toIso(dueAt) }
      : [];
  });

  const aged = cellsWithLead(graph, "stale").flatMap(({ id, dueAt }) => {
    const cell = graph.cell(id);
    const { reason } = staleness(cell, Date.parse(cell.createdAt));

    return cell.status === "active" ? { ...subjectOf(cell), reason, since: toIso(dueAt) } : [];
  });

  return [...expired, ...aged].sort((a, b) => Date.parse(b.since) - Date.parse(a.since));
}

function contradictions(graph: Graph): Findings["contradictions"] {
  return cellsWithLead(graph, "challenged").flatMap(({ id }) => {
    const { status, challengers: voices } = graph.assess(id);
    const refutations = voices.filter((voice) => voice.kind === "verdict");
    const challengers = [...refutations, ...graph.contradictions(id)].map(
      ({ id: source, actor, check }) =>
        check ? { id: source, actor, check } : { id: source, actor, handle: graph.handle(source) },
    );

    return status === "active" && challengers.length > 0
      ? { ...subjectOf(graph.cell(id)), challengers }
      : [];
  });
}

function undermined(graph: Graph): Findings["fallenPremises"] {
  return cellsWithLead(graph, "dependent").flatMap(({ id }) => {
    const fallen = graph.status(id) === "active" ? fallenPremises(graph, id) : [];
    const premises = fallen.map((premise) => ({ ...premise, handle: graph.handle(premise.id) }));

    return premises.length > 0 ? { ...subjectOf(graph.cell(id)), premises } : [];
  });
}

/** Whether withdrawing it would take away more than its text. */
function isInUse(graph: Graph, { id, policy }: Cell): boolean {
  return (
    isPinned(graph, { id, policy }) ||
    graph.outgoing(id).some(({ kind }) => kind !== "supersedes") ||
    RELATION_KINDS.some((kind) => graph.incoming(id, kind).length > 0) ||
    graph.records.ids(EDGE, { linkedTo: id, limit: 1 }).length > 0
  );
}

function duplicates(graph: Graph, groups: string[][]): Findings["duplicates"] {
  const whole = graph.whole();

  return groups.flatMap((ids) => {
    const cells = ids.map((id) => graph.cell(id)).filter((cell) => !isTended(cell));
    const used = new Set(cells.filter((cell) => isInUse(whole, cell)));
    const [kept] = [...used, ...cells];
    const copies = cells
      .filter((cell) => cell !== kept && !used.has(cell))
      .map(({ id, handle }) => ({ id, handle }));

    return kept && copies.length > 0 ? { ...subjectOf(kept), copies } : [];
  });
}

function lowTrustActors(graph: Graph): Findings["lowTrustActors"] {
  const found = new Map<string, Findings["lowTrustActors"][number]>();

  for (const { actor, project } of challengedActors(graph)) {
    const finding = found.get(actor) ?? { actor, trust: graph.trust(actor), projects: [] };

    finding.projects.push(project);
    if (finding.trust < 1) found.set(actor, finding);
  }

  return [...found.values()].sort((a, b) => a.trust - b.trust);
}

export type Survey = (graph: Graph) => Findings;

export async function loadSurvey(context: Context): Promise<Survey> {
  const finders = await context.extensions(DUPLICATE_FINDERS);
  const untended = <Finding extends Subject>(findings: Finding[]): Finding[] =>
    findings.filter((finding) => !isTended(finding));

  return (graph) => ({
    stale: untended(stale(graph)),
    contradictions: untended(contradictions(graph)),
    fallenPremises: untended(undermined(graph)),
    duplicates: duplicates(
      graph,
      finders.flatMap((find) => find(graph)),
    ),
    lowTrustActors: lowTrustActors(graph),
  });
}
