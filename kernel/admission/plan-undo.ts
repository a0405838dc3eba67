import {
  type Draft,
  demand,
  EDGE,
  type Entry,
  fail,
  may,
  POLICY,
  parseRef,
  REVIEW,
  VERDICT,
  type Write,
} from "../../schemas/index.js";
import type { Graph } from "../graph/graph.js";
import { findByPrefix } from "../graph/refs.js";
import type { Plan, Planning } from "./plan.js";
import { demandRightToChange } from "./plan-record.js";
import { reviews } from "./review.js";

export function planWithdraw({ ref, family, reason }: Write<"withdraw">, planning: Planning): Plan {
  const { seen, rules } = planning;
  const id = family ? seen.records.resolve(family, ref, "ref").id : planning.resolve(ref, "ref");
  if (family) demandRightToChange(id, planning);

  // Another actor's withdrawal is no repeat of this one: they could take theirs back.
  const earlier = rules.mark(id, "withdraw", planning.actor) ?? rules.mark(id, "purge");
  if (earlier) return { repeats: id, journalId: earlier };

  return { draft: { action: "withdraw", targetId: id, data: { family }, content: { reason } } };
}

function bearsOnVerdict(subject: Entry, graph: Graph): boolean {
  return graph
    .entriesAbout(subject.targetId, { rollbacks: false })
    .some(
      (entry) => entry.action === "record" && (entry.data.verdict || entry.data.family === VERDICT),
    );
}

export function planRollback({ entry: ref, reason }: Write<"rollback">, planning: Planning): Plan {
  const { graph, caller, actor } = planning;
  const entry = planning.seen.resolveEntry(ref, "id");
  const subject = graph.journal.subjectOf(entry) ?? entry;

  if (entry.action === "purge") fail("irreversible", "A purge cannot be rolled back.");
  if (entry.action === "record" && entry.data.family === POLICY) {
    fail("irreversible", "This entry only notes a change.", {
      remedy: "Make the opposite change.",
    });
  }

  if (!may(caller, "admin")) {
    if (entry.actor !== actor) demand(caller, "admin", `Rolling back a write of ${entry.actor}'s`);
    if (bearsOnVerdict(subject, graph)) demand(caller, "verdict", "Rolling back a verdict");
  }

  const earlier = graph.rolledBackBy(entry.id, actor);
  if (earlier) return { repeats: entry.id, journalId: earlier };

  return { draft: { action: "rollback", targetId: entry.id, data: {}, content: { reason } } };
}

/**
 * The id that a purge acts on: a cell's, a hyperedge's or a verdict's, or that of a write which
 * only ever reached review. A verdict is also known by its entry, which the ledger shows.
 */
export function resolvePurge(graph: Graph, ref: string): string {
  const [named] = graph.records.ids(EDGE, { name: ref.trim().normalize("NFC"), limit: 1 });
  if (named) return named;

  const from = {
    noun: "cell, hyperedge or verdict",
    query: `SELECT id FROM cells
            UNION ALL SELECT records.id FROM records CROSS JOIN journal USING (seq)
              WHERE +family IN (?, ?, ?) OR data -> 'facts' IS NOT NULL
            UNION ALL SELECT id FROM journal WHERE action = 'record' AND data ->> 'family' IN (?, ?)
            UNION ALL SELECT target AS id FROM links WHERE family = ? AND role = 'cell'`,
    params: [REVIEW, EDGE, VERDICT, EDGE, VERDICT, REVIEW],
  };
  const found = findByPrefix(graph.sql, parseRef(ref).idPrefix, from, "ref").id;
  const id = graph.journal.get(found)?.targetId ?? found;

  const [first] = graph.entriesAbout(id);
  const held = first?.action === "record" && first.data.family === REVIEW ? first.data.links : [];

  return held.find((link) => link.role === "cell")?.target ?? id;
}

/** The reviews that hold the cell, a write about it, or the same text under another id. */
function reviewsAbout(graph: Graph, id: string): string[] {
  const linked = graph.sql.all<{ id: string }>(
    `SELECT DISTINCT id FROM links JOIN records USING (seq)
     WHERE target = ? AND links.family = ? AND role IN ('cell', 'subject')`,
    id,
    REVIEW,
  );

  const cell = graph.has(id) ? graph.cell(id) : undefined;
  const copies = (cell ? reviews(graph) : []).filter(({ write }) => {
    const text = write.type === "cell" ? write.proposal.content : undefined;

    return text?.title === cell?.title && text?.body === cell?.body;
  });

  return [...new Set([...linked, ...copies].map((review) => review.id))];
}

export function planErasure(graph: Graph, id: string, stands?: true): Draft & { action: "purge" } {
  // Reasons and held copies may quote the text, so they go with it.
  const erased = [id, ...reviewsAbout(graph, id)]
    .flatMap((subject) => graph.entriesAbout(subject))
    .filter((entry) => entry.action !== "purge" && entry.content !== null)
    .map((entry) => entry.id);

  return { action: "purge", targetId: id, data: { erased, stands }, content: {} };
}

export function planPurge(
  { ref, stands }: Write<"purge">,
  { graph, rules, caller }: Planning,
): Plan {
  demand(caller, "admin", "Purging");

  const id = resolvePurge(graph, ref);
  const draft = planErasure(graph, id, stands);
  const earlier = rules.mark(id, "purge") ?? (stands && rules.mark(id, "erase"));

  return earlier && draft.data.erased.length === 0
    ? { repeats: id, journalId: earlier }
    : { draft };
}
