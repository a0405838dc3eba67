import { demandProject } from "../../schemas/caller.js";
import {
  type CellRow,
  fail,
  GLOBAL_PROJECT,
  type Proposal,
  parseIsoTime,
  RELATION_KINDS,
} from "../../schemas/index.js";
import { digestOf, fingerprintOf } from "../../schemas/journal/digest.js";
import type { CellContent, CellData } from "../../schemas/journal/entry.js";
import { demandUnusedId, type Plan, type Planning, slotKey } from "./plan.js";

type Relations = CellData["relations"];

function declaredRelations({ evidence, intent }: Proposal, planning: Planning): Relations {
  const relations = RELATION_KINDS.flatMap((kind) => {
    const ids = evidence[kind].map((ref, at) => planning.resolve(ref, `evidence.${kind}.${at}`));

    return [...new Set(ids)].sort().map((target) => ({ kind, target }));
  });

  if (intent.operation === "link" && relations.length === 0) {
    fail("invalid_input", "The operation `link` names no cell to link to.", { field: "evidence" });
  }

  return relations;
}

function targetsOf(relations: Relations, kind: Relations[number]["kind"]): string[] {
  return relations.filter((relation) => relation.kind === kind).map(({ target }) => target);
}

/** A new cell takes over the contradictions of those it replaces, unless it takes the other side. */
function inheritedRelations(data: CellData, { graph, rules }: Planning): Relations {
  const replaced = targetsOf(data.relations, "supersedes");
  const holder = data.slot && rules.slotHolder("cells", data.slot);
  if (holder) replaced.push(holder);

  const settled = new Set([
    ...targetsOf(data.relations, "supports"),
    ...targetsOf(data.relations, "contradicts"),
  ]);

  const taken = replaced
    .filter((id) => rules.row(id)?.status === "active")
    .flatMap((id) => targetsOf(graph.outgoing(id), "contradicts"))
    .filter((target) => !settled.has(target));

  return [...new Set(taken)].map((target) => ({ kind: "contradicts", target, inherited: true }));
}

function demandNotSuperseded(data: CellData, { rules, graph }: Planning): void {
  for (const id of targetsOf(data.relations, "supersedes")) {
    const winner = rules.successor(id);
    if (!winner) continue;

    const [older, newer] = [graph.handle(id), graph.handle(winner.id)];

    fail("already_superseded", `${winner.actor} already superseded ${older} with ${newer}.`, {
      field: "evidence.supersedes",
      cellId: winner.id,
    });
  }
}

/** Whether a stored cell is this very proposal, down to its confidence and tags. */
function isIdentical(
  row: CellRow,
  data: CellData,
  content: CellContent,
  planning: Planning,
): boolean {
  const stored = planning.graph.journal.at(row.seq, "cell");
  const relations = stored.data.relations.filter((relation) => !relation.inherited);

  return (
    digestOf([stored.actor, { ...stored.data, relations, skew: undefined }, stored.content]) ===
    digestOf([planning.actor, data, content])
  );
}

function hasSamePolicy(row: CellRow, data: CellData, { policy }: CellContent, { graph }: Planning) {
  const stored = graph.journal.at(row.seq, "cell").content?.policy;

  return (
    row.expires_at === (data.expiresAt ?? null) &&
    row.pinned === Number(data.pinned) &&
    row.importance === data.importance &&
    (policy.allow_background_use !== false || stored?.allow_background_use === false)
  );
}

function findRepeat(data: CellData, content: CellContent, planning: Planning): CellRow | undefined {
  const { graph, actor, warnings } = planning;
  const repeat = graph.sql.get<CellRow>(
    `SELECT * FROM cells
     WHERE fingerprint = ? AND status = 'active' AND (expires_at IS NULL OR expires_at > ?)
     ORDER BY stated DESC, seq DESC`,
    fingerprintOf(actor, data, content),
    graph.now,
  );

  // Swallowing a challenge that its author now states more firmly would leave a gate open.
  const challenges = data.relations.some(
    ({ kind }) => kind === "contradicts" || kind === "concerns",
  );
  if (repeat && challenges && data.stated > repeat.stated) return undefined;

  if (
    repeat &&
    hasSamePolicy(repeat, data, content, planning) &&
    !isIdentical(repeat, data, content, planning)
  ) {
    const handle = graph.handle(repeat.id);

    warnings.push({
      code: "details_ignored",
      message: `This repeats ${handle}, which keeps its own confidence and tags.`,
      remedy: `To change those, supersede ${handle}.`,
      cellId: repeat.id,
    });
  }

  return repeat;
}

export function planCell(proposal: Proposal, planning: Planning): Plan {
  const { content: text, confidence, provenance, policy, scope, tags, slot } = proposal;
  const project = scope.project ?? GLOBAL_PROJECT;
  demandProject(planning.caller, project, "scope.project");

  const data: CellData = {
    kind: proposal.intent.kind,
    project,
    stated: confidence.value,
    concern: confidence.concern,
    importance: proposal.importance,
    pinned: policy.pinned,
    createdAt: provenance.created_at ? parseIsoTime(provenance.created_at) : undefined,
    expiresAt: policy.expires_at ? parseIsoTime(policy.expires_at) : undefined,
    slot: slotKey(planning, slot, project),
    relations: declaredRelations(proposal, planning),
  };

  const content: CellContent = {
    title: text.title ?? "",
    body: text.body ?? "",
    summary: text.summary,
    slot,
    actor: { ...proposal.actor, id: undefined },
    scope: { ...scope, project: undefined },
    tags,
    sourceRefs: proposal.evidence.source_refs,
    confidence,
    provenance,
    policy,
  };

  if (proposal.id !== undefined) {
    const sent = planning.rules.row(proposal.id);
    if (sent && isIdentical(sent, data, content, planning)) {
      return { repeats: sent.id, journalId: sent.entry_id };
    }

    demandUnusedId(planning, proposal.id);
  }

  const repeat = findRepeat(data, content, planning);
  if (repeat && hasSamePolicy(repeat, data, content, planning)) {
    return { repeats: repeat.id, journalId: repeat.entry_id };
  }

  // A freeze that is written again with a later expiry must last until then.
  if (repeat) data.relations.push({ kind: "supersedes", target: repeat.id, inherited: true });
  else demandNotSuperseded(data, planning);

  data.relations.push(...inheritedRelations(data, planning));

  return { draft: { action: "cell", targetId: proposal.id ?? planning.newId(), data, content } };
}
