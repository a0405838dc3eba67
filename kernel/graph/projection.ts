import {
  type CellRow,
  type Entry,
  type EntryOf,
  fingerprintOf,
  NO_RECORD,
  type RecordRow,
  type RelationKind,
  type RelationRow,
  SERIOUS_STATED,
  type Sql,
  tallyUnits,
  trustOf,
  VERDICT,
} from "../../schemas/index.js";
import type { JournalReader } from "../store/journal.js";
import { Evidence, tallyOf } from "./evidence.js";
import { projectVerdict } from "./project-verdict.js";
import { projectRollback } from "./rollbacks.js";
import type { Rules } from "./rules.js";

/** What one entry changed, directly or not. */
export interface Effects {
  /** Cells whose status or evidence moved. */
  touched: Set<string>;
  /** Cells that were active and no longer are. */
  ended: Set<string>;
  /** Edges and records whose version in force changed, with each one's family. */
  records: Map<string, string>;
  /** Actors whose trust moved. */
  actors: Set<string>;
}

/** Applies one journal entry to the graph tables, and refreshes the caches that it bears on. */
export function project(sql: Sql, journal: JournalReader, entry: Entry): Effects {
  const projection = new Projection(sql, journal);

  if (entry.action === "cell") projection.addCell(entry);
  else if (entry.action === "record") projection.addRecord(entry);
  else projection.addMark(entry);

  return projection.effects;
}

class Projection {
  readonly effects: Effects = {
    touched: new Set(),
    ended: new Set(),
    records: new Map(),
    actors: new Set(),
  };
  readonly #sql: Sql;
  readonly #journal: JournalReader;
  readonly #evidence: Evidence;
  readonly #rules: Rules;

  constructor(sql: Sql, journal: JournalReader) {
    this.#sql = sql;
    this.#journal = journal;
    // Nothing that is cached depends on the clock.
    this.#evidence = new Evidence(sql, 0);
    this.#rules = this.#evidence.rules;
  }

  addCell(entry: EntryOf<"cell">): void {
    const { targetId: id, data, content } = entry;
    const relations = [...data.relations];

    // Its neighbours in the slot, even ones rolled back, so that the chain has no gap. Only an
    // imported cell can have a later one.
    const neighbour = (which: string) =>
      data.slot &&
      this.#sql.get<CellRow>(
        `SELECT id, seq FROM cells WHERE slot = ? AND ${which} LIMIT 1`,
        data.slot,
        entry.at + (data.skew ?? 0),
      );
    const previous = neighbour("at + skew <= ? ORDER BY at + skew DESC, seq DESC");
    const next = neighbour("at + skew > ? ORDER BY at + skew, seq");
    if (previous) relations.push({ kind: "supersedes", target: previous.id });

    this.#sql.run(
      `INSERT INTO cells (seq, id, entry_id, at, created_at, actor, kind, project, stated,
                          importance, pinned, expires_at, slot, skew, fingerprint)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[entry.seq, id, entry.id, entry.at, data.createdAt ?? entry.at, entry.actor],
      ...[data.kind, data.project, data.stated, data.importance, Number(data.pinned)],
      data.expiresAt ?? null,
      data.slot ?? null,
      data.skew ?? 0,
      content && fingerprintOf(entry.actor, data, content),
    );
    this.#tally(entry.actor, 1, data.stated, 0);
    this.effects.touched.add(id);

    if (next) {
      this.#relate(this.#journal.at(next.seq, "cell"), next.id, { kind: "supersedes", target: id });
      this.#refreshStatus(id);
    }

    if (relations.length === 0) return;

    for (const relation of relations) this.#relate(entry, id, relation);
    this.#refreshTestimony(id);
    this.#refreshPredecessors(id);
  }

  addRecord(entry: EntryOf<"record">): void {
    const { seq, at, targetId: id } = entry;
    const { family, slot, links, verdict, testimony, skew = 0 } = entry.data;

    this.#sql.run(
      `INSERT INTO records (seq, id, entry_id, at, family, name, slot, skew)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[seq, id, entry.id, at, family, entry.content?.name ?? null, slot ?? null, skew],
    );

    for (const { target, role } of links) {
      const kind = verdict ? VERDICT : family;
      this.#sql.run("INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?)", target, kind, seq, role);
    }

    if (verdict) projectVerdict(this.#sql, entry, verdict);

    if (testimony) {
      for (const target of testimony.targets) {
        this.#relate(entry, testimony.source, { kind: testimony.kind, target });
      }
    }

    this.#refreshSubject(entry);
  }

  addMark(entry: EntryOf<"withdraw" | "rollback" | "purge">): void {
    const { targetId, id, at, actor, seq } = entry;
    const action = entry.action === "purge" && entry.data.stands ? "erase" : entry.action;

    this.#sql.run(
      "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?)",
      ...[targetId, action, id, at, actor, seq],
    );

    if (entry.action === "rollback") projectRollback(this.#sql, entry);

    if (entry.action === "purge") {
      this.#sql.run("UPDATE cells SET fingerprint = NULL WHERE id = ?", targetId);

      for (const erased of entry.data.erased) {
        this.#sql.run(
          "UPDATE records SET name = NULL WHERE seq = (SELECT seq FROM journal WHERE id = ?)",
          erased,
        );
      }
    }

    const subject = this.#journal.subjectOf(entry);
    if (subject) this.#refreshSubject(subject);
  }

  #refreshSubject(entry: Entry): void {
    const id = entry.targetId;

    if (entry.action === "record" || (entry.action === "withdraw" && entry.data.family)) {
      const slot = entry.action === "record" ? entry.data.slot : undefined;
      for (const rival of slot ? this.#slotContenders(slot) : []) this.#refreshRecord(rival);

      this.#refreshRecord(id);
    } else {
      this.#refreshStatus(id);

      // While a later link stands, nothing changes for the earlier ones.
      if (entry.action === "cell" && !this.#rules.successor(id)) this.#refreshPredecessors(id);
    }
  }

  /** The record that held the slot, and the one that holds it now. */
  #slotContenders(slot: string): string[] {
    const held = this.#sql.get<Pick<RecordRow, "id">>(
      "SELECT id FROM records WHERE slot = ? AND current = 1 ORDER BY at + skew DESC LIMIT 1",
      slot,
    );

    return [held?.id, this.#rules.slotHolder("records", slot)].filter((id) => id !== undefined);
  }

  #relate(
    entry: Entry,
    source: string,
    relation: { kind: RelationKind; target: string; inherited?: true },
  ): void {
    this.#sql.run(
      `INSERT OR IGNORE INTO relations
       SELECT source.id, ?, target.id, ?, ?, ?, ?,
              source.actor, source.stated, source.expires_at, target.actor, 0
       FROM cells AS source, cells AS target WHERE source.id = ? AND target.id = ?`,
      ...[relation.kind, entry.seq, entry.at, entry.action === "record" ? entry.targetId : null],
      ...[relation.inherited ? 1 : 0, source, relation.target],
    );
  }

  #refreshRecord(id: string): void {
    const after = this.#rules.version(id);
    const before = this.#sql.get<RecordRow>(
      "SELECT * FROM records WHERE id = ? AND current = 1 ORDER BY at + skew DESC LIMIT 1",
      id,
    );
    if (before?.seq === after?.seq) return;

    for (const version of [before, after]) {
      if (!version) continue;

      const current = Number(version === after);
      this.#sql.run("UPDATE records SET current = ? WHERE seq = ?", current, version.seq);
      this.effects.records.set(id, version.family);

      const { verdict, testimony } = this.#journal.at(version.seq, "record").data;
      if (testimony) this.#refreshTestimony(testimony.source, id);
      if (testimony?.kind === "supersedes") this.#refreshPredecessors(testimony.source);

      for (const cell of verdict?.targets ?? []) {
        this.effects.touched.add(cell);
        this.#refreshTestimony(cell);
      }
    }
  }

  /** Walks back along the chain, and past the links that have been rolled back. */
  #refreshPredecessors(id: string): void {
    const chain = new Set([id]);

    for (const link of chain) {
      const earlier = this.#sql.all<Pick<RelationRow, "target">>(
        "SELECT target FROM relations WHERE source = ? AND kind = 'supersedes'",
        link,
      );

      for (const { target } of earlier) {
        if (this.#refreshStatus(target) === "rolled_back") chain.add(target);
      }
    }
  }

  #refreshStatus(id: string): CellRow["status"] | undefined {
    const cell = this.#rules.row(id);
    if (!cell) return undefined;

    const status = this.#rules.status(cell);
    if (status === cell.status) return status;

    this.#sql.run("UPDATE cells SET status = ? WHERE seq = ?", status, cell.seq);
    this.effects.touched.add(id);
    if (cell.status === "active") this.effects.ended.add(id);

    const change = Number(status !== "rolled_back") - Number(cell.status !== "rolled_back");
    if (change !== 0) this.#tally(cell.actor, change, cell.stated, change * cell.wrong);

    this.#refreshTestimony(id);

    return status;
  }

  /** With `edgeId`, only what that hyperedge declared. */
  #refreshTestimony(source: string, edgeId: string | null = null): void {
    const edges = this.#sql.all<RelationRow>(
      `SELECT * FROM relations
       WHERE source = :source AND kind IN ('supports', 'contradicts', 'concerns')
         AND (:edgeId IS NULL OR edge_id = :edgeId)`,
      { source, edgeId },
    );
    const sourceLive = edges.length > 0 && !this.#rules.sourceBar(source);

    for (const edge of edges) {
      const live = Number(sourceLive && !this.#rules.edgeBar(edge));
      if (live === edge.live) continue;

      this.#sql.run(
        "UPDATE relations SET live = ? WHERE source = ? AND kind = ? AND target = ? AND seq = ?",
        ...[live, source, edge.kind, edge.target, edge.seq],
      );
      this.effects.touched.add(edge.target);

      if (edge.kind === "contradicts" && edge.stated >= SERIOUS_STATED) {
        this.#refreshWrong(edge.target, live);
      }
    }
  }

  /** A contradiction that comes can only prove a cell wrong, and one that goes can only clear it. */
  #refreshWrong(id: string, live: number): void {
    const cell = this.#rules.row(id);
    if (!cell || cell.wrong === live) return;

    const wrong = Number(this.#evidence.provenWrong(cell));
    if (wrong === cell.wrong) return;

    this.#sql.run("UPDATE cells SET wrong = ? WHERE seq = ?", wrong, cell.seq);
    if (cell.status !== "rolled_back") this.#tally(cell.actor, 0, 0, wrong - cell.wrong);
  }

  #tally(actor: string, cells: number, stated: number, wrong: number): void {
    const before = tallyOf(this.#sql, actor) ?? NO_RECORD;
    const after = {
      cells: before.cells + cells,
      stated: before.stated + cells * tallyUnits(stated),
      wrong: before.wrong + wrong,
    };

    this.#sql.run(
      "REPLACE INTO tallies VALUES (?, ?, ?, ?)",
      ...[actor, after.cells, after.stated, after.wrong],
    );
    if (trustOf(after) !== trustOf(before)) this.effects.actors.add(actor);
  }
}
