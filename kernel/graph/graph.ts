import {
  type Assessment,
  type BarredVoice,
  type Cell,
  type CellFilter,
  type CellRow,
  type CellStatus,
  cellCondition,
  EDGE,
  type Edge,
  type Entry,
  fail,
  parseRef,
  pluginSlot,
  type ReadSql,
  type RelationKind,
  type RelationRow,
  type SqlCondition,
  toEdge,
  type Voice,
} from "../../schemas/index.js";
import { cellView, veiled } from "../../schemas/journal/cell-view.js";
import { JournalReader } from "../store/journal.js";
import { Evidence } from "./evidence.js";
import { type RecordQuery, Records } from "./records.js";
import { findByPrefix, handleOf } from "./refs.js";
import type { Viewpoint } from "./rules.js";
import { Sight } from "./sight.js";
import type { CheckReports } from "./verdicts.js";

const REMEMBERED_ROWS = 2000;

export interface View extends Viewpoint {
  /** Listings and searches cover these projects only. References resolve in any. */
  projects?: string[];
}

/**
 * Everything that can be read, from one snapshot and one viewpoint. Do not keep it. For a caller
 * who is limited to some projects, nothing beyond them resolves or is listed, while every number
 * stays what it is for everyone. `sql` knows of no such limit.
 */
export class Graph {
  readonly sql: ReadSql;
  readonly view: View;
  readonly journal: JournalReader;
  readonly records: Records;
  readonly #evidence: Evidence;
  readonly #sight: Sight | undefined;
  #rows: Map<string, CellRow> | undefined;

  constructor(sql: ReadSql, now: number, view: View = {}, limit?: readonly string[]) {
    const sight = limit && new Sight(sql, limit);

    this.sql = sql;
    this.view = limit
      ? { ...view, projects: limit.filter((name) => view.projects?.includes(name) ?? true) }
      : view;
    this.journal = new JournalReader(sql, sight && ((entry) => sight.entry(entry)));
    this.#sight = sight;
    this.#evidence = new Evidence(sql, now, view);
    this.records = new Records(sql, this.journal, this.#evidence.rules, sight);
  }

  /** Reads each cell's row once. Not for a transaction's graph, under which rows may change. */
  remembering(): this {
    this.#rows = new Map();

    return this;
  }

  /** The moment that is being read. */
  get now(): number {
    return this.#evidence.now;
  }

  /** The only projects that the caller can see, if it is limited. */
  get limit(): readonly string[] | undefined {
    return this.#sight?.projects;
  }

  /** The same snapshot from another viewpoint. */
  from(view: View): Graph {
    return new Graph(this.sql, this.now, { ...this.view, ...view }, this.limit);
  }

  /** The same without the caller's limit, for a rule that must hold for all. Show none of its text. */
  whole(): Graph {
    return this.#sight
      ? new Graph(this.sql, this.now, { ...this.view, projects: undefined })
      : this;
  }

  /** False for a cell, record or entry beyond the caller's projects. */
  sees(id: string): boolean {
    return this.#sight?.id(id) ?? true;
  }

  /** The id of the cell that a REF names. Throws if there is none, or several. */
  resolve(ref: string, field?: string): string {
    const { idPrefix, kind } = parseRef(ref);
    const from = {
      noun: kind && /^(?!cell$)[a-z_-]{1,32}$/.test(kind) ? `cell of the kind ${kind}` : "cell",
      query: "SELECT id FROM cells WHERE at <= ? AND ? IN ('', 'cell', kind)",
      params: [this.#evidence.rules.until, kind ?? ""],
      keep: ({ id }: { id: string }) => this.sees(id),
    };

    return findByPrefix(this.sql, idPrefix, from, field).id;
  }

  /** The journal entry that an id or a prefix names. */
  resolveEntry(ref: string, field?: string): Entry {
    const from = {
      noun: "journal entry",
      query: "SELECT id FROM journal",
      keep: ({ id }: { id: string }) => this.sees(id),
    };
    const id = findByPrefix(this.sql, ref, from, field).id;

    return this.journal.get(id) ?? fail("not_found", `No journal entry is ${id}.`);
  }

  has(id: string): boolean {
    return this.#evidence.rules.exists(id) && this.sees(id);
  }

  status(id: string): CellStatus {
    return this.#evidence.status(this.#row(id));
  }

  /** A short REF such as `decision:6eba1114`, made longer if another cell shares the prefix. */
  handle(id: string): string {
    return handleOf(this.sql, this.#row(id));
  }

  /** The last cell that a plugin admitted to one of its own slots. It may since have ended. */
  slotHolder(plugin: string, slot: string): string | undefined {
    return this.#ifSeen(this.#evidence.rules.slotHolder("cells", pluginSlot(plugin, slot)));
  }

  cell(id: string): Cell {
    const row = this.#row(id);
    const assessment = this.#evidence.assess(row);
    const inChain = assessment.status !== "active" && assessment.status !== "rolled_back";
    const supersededBy = inChain ? this.successor(id) : undefined;
    const entry = this.journal.at(row.seq, "cell");

    return cellView(this.sees(id) ? entry : veiled(entry), assessment, {
      handle: handleOf(this.sql, row),
      relations: this.outgoing(id),
      supersededBy,
    });
  }

  assess(id: string): Assessment {
    return this.#evidence.assess(this.#row(id));
  }

  /** All testimony about the cell, and each check's latest verdicts, whether or not they count. */
  voices(id: string, perCheck = Infinity): BarredVoice[] {
    return this.#evidence.voicesOn(id, perCheck);
  }

  /** Each actor's strongest live contradiction of the cell, heaviest first. */
  contradictions(id: string): Voice[] {
    return this.#evidence.contradictions(id);
  }

  /** The checks that have reported on the cell. Each can be asked about any commit. */
  checks(id: string): CheckReports[] {
    return this.#evidence.rules.checksOn(id);
  }

  trust(actor: string): number {
    return this.#evidence.trust(actor);
  }

  /** The cell that directly replaced this one. */
  successor(id: string): string | undefined {
    return this.#ifSeen(this.#evidence.rules.successor(id)?.id);
  }

  /** The edges that the cell declares, whether or not they count at the moment. */
  outgoing(id: string): { kind: RelationKind; target: string }[] {
    return this.#relations("source = ?", id).map(({ kind, target }) => ({ kind, target }));
  }

  /** The cells that declare such an edge to this one, whether or not they count. */
  incoming(id: string, kind: RelationKind): string[] {
    return this.#relations("target = ? AND kind = ?", id, kind).map((edge) => edge.source);
  }

  /** The rollback that cancels an entry, if one stands. */
  rolledBackBy(entryId: string, actor?: string): string | undefined {
    return this.#evidence.rules.mark(entryId, "rollback", actor);
  }

  /** The entries that wrote, withdrew or purged a cell or record, and the rollbacks of those. */
  entriesAbout(id: string, { rollbacks = true } = {}): Entry[] {
    const rows = this.sql.all<{ id: string }>(
      `WITH own (id) AS (
         SELECT entry_id FROM cells WHERE id = :id
         UNION ALL SELECT entry_id FROM records WHERE id = :id
         UNION ALL SELECT entry_id FROM marks WHERE target = :id AND action <> 'rollback'
       ), about AS (
         SELECT id FROM own
         ${rollbacks ? "UNION ALL SELECT entry_id FROM own CROSS JOIN rollbacks ON subject = id" : ""}
       )
       SELECT id FROM about CROSS JOIN journal USING (id) WHERE at <= :until AND seq <= :upTo
       ORDER BY seq`,
      { id, until: this.#evidence.rules.until, upTo: this.#evidence.rules.upTo },
    );

    return rows.flatMap((row) => this.journal.get(row.id) ?? []);
  }

  /** A hyperedge by id, prefix or name. */
  edge(ref: string, field?: string): Edge {
    return toEdge(this.records.resolve(EDGE, ref, field));
  }

  edges(query?: RecordQuery): Edge[] {
    return this.records.list(EDGE, query).map(toEdge);
  }

  /**
   * A SQL condition on `cells_v1 AS cells` for this view and filter, so that a plugin's own index
   * can filter before it limits. `cells.seq` is the cell's position in the journal.
   */
  where(filter: CellFilter = {}): SqlCondition {
    return cellCondition({ ...this.view, now: this.now }, filter);
  }

  /** The ids of active cells, newest first. */
  *activeCells(filter: CellFilter = {}): Generator<string> {
    const { condition, params } = this.where(filter);
    const index = filter.pinned ? "INDEXED BY cells_pinned" : "";
    const rows = this.sql.iterate<CellRow>(
      `SELECT * FROM cells ${index} WHERE ${condition} ORDER BY seq DESC`,
      params,
    );

    for (const row of rows) if (this.#evidence.status(row) === "active") yield row.id;
  }

  #ifSeen(id: string | undefined): string | undefined {
    return id !== undefined && this.sees(id) ? id : undefined;
  }

  #row(id: string): CellRow {
    const row =
      this.#rows?.get(id) ??
      this.#evidence.rules.row(id) ??
      fail("not_found", `No cell has the id ${id}.`);

    // A read may walk the whole store.
    if (this.#rows && this.#rows.size < REMEMBERED_ROWS) this.#rows.set(id, row);

    return row;
  }

  #relations(condition: string, ...params: string[]): RelationRow[] {
    const { rules } = this.#evidence;

    return this.sql
      .all<RelationRow>(
        `SELECT * FROM relations WHERE ${condition} AND at <= ? AND seq <= ? ORDER BY seq`,
        ...params,
        rules.until,
        rules.upTo,
      )
      .filter((edge) => !rules.edgeBar(edge) && this.sees(edge.source) && this.sees(edge.target));
  }
}
