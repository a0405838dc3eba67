import {
  type CellRow,
  type Conclusion,
  type ReadSql,
  type RecordRow,
  type RelationRow,
  type ReportDetail,
  type StoredStatus,
  sameCommit,
  type VerdictRow,
} from "../../schemas/index.js";
import { rollbackStands } from "./rollbacks.js";
import { CheckReports } from "./verdicts.js";

export const END_OF_TIME = Number.MAX_SAFE_INTEGER;

/** The point of view of a read. With nothing set, it is the present. */
export interface Viewpoint {
  /** Only entries up to this time exist, and expiry is judged at it. */
  asOf?: number;
  /** Only entries up to this position in the journal exist. */
  upTo?: number;
  /** Expiry is judged at this time, which hides no entry. */
  now?: number;
  /** This commit's verdicts, from any branch, take the place of the standing ones. */
  commit?: string;
  /** This actor's testimony is left out. */
  ignoreActor?: string;
}

/**
 * What stands, worked out from immutable rows alone. These are the definitions: as-of reads call
 * them directly, and the projection caches their answers for the present.
 */
export class Rules {
  /** The time of the last entry that exists. */
  readonly until: number;
  /** And its position. */
  readonly upTo: number;
  readonly #details = new Map<number, ReportDetail>();
  readonly #sql: ReadSql;
  readonly #commit: string | undefined;

  constructor(sql: ReadSql, viewpoint: Viewpoint = {}) {
    this.#sql = sql;
    this.until = viewpoint.asOf ?? END_OF_TIME;
    this.upTo = viewpoint.upTo ?? END_OF_TIME;
    this.#commit = viewpoint.commit;
  }

  /** Whether every entry exists. */
  get present(): boolean {
    return this.until === END_OF_TIME && this.upTo === END_OF_TIME;
  }

  /** Whether the entry that made a row exists. */
  includes(row: { at: number; seq: number }): boolean {
    return row.at <= this.until && row.seq <= this.upTo;
  }

  row(id: string): CellRow | undefined {
    const row = this.#sql.get<CellRow>("SELECT * FROM cells WHERE id = ?", id);

    return row && this.includes(row) ? row : undefined;
  }

  exists(id: string): boolean {
    const query = "SELECT 1 FROM cells WHERE id = ? AND at <= ? AND seq <= ?";

    return this.#sql.get(query, id, this.until, this.upTo) !== undefined;
  }

  /** An entry stands unless a rollback that itself stands names it. */
  stands(entryId: string): boolean {
    return this.mark(entryId, "rollback") === undefined;
  }

  /** The id of a standing entry that did that to the target. `erase` is a purge that ends nothing. */
  mark(
    target: string,
    action: "withdraw" | "purge" | "erase" | "rollback",
    by?: string,
  ): string | undefined {
    const stands = (id: string): boolean =>
      action === "rollback" ? rollbackStands(this.#sql, this, id) : this.stands(id);

    return this.#sql
      .all<{ entry_id: string; actor: string }>(
        `SELECT entry_id, actor FROM marks
         WHERE target = ? AND action = ? AND at <= ? AND seq <= ? ORDER BY at`,
        ...[target, action, this.until, this.upTo],
      )
      .find(({ entry_id, actor }) => actor === (by ?? actor) && stands(entry_id))?.entry_id;
  }

  /** The nearest later link of the cell's chain that has not been rolled back. */
  successor(id: string): CellRow | undefined {
    const chain = new Set([id]);

    for (const link of chain) {
      const later = this.#sql.all<CellRow & { edge_id: string | null; said: number }>(
        `SELECT cells.*, edge_id, relations.seq AS said FROM relations JOIN cells ON cells.id = source
         WHERE target = ? AND relations.kind = 'supersedes' AND relations.at <= ?
           AND relations.seq <= ?
         ORDER BY cells.seq DESC`,
        ...[link, this.until, this.upTo],
      );

      for (const { edge_id, said, ...cell } of later) {
        if (this.edgeBar({ edge_id, seq: said })) continue;
        if (this.stands(cell.entry_id)) return cell;
        chain.add(cell.id);
      }
    }

    return undefined;
  }

  status(cell: CellRow): StoredStatus {
    if (!this.stands(cell.entry_id)) return "rolled_back";
    if (this.mark(cell.id, "purge")) return "purged";
    if (this.mark(cell.id, "withdraw")) return "withdrawn";

    return this.successor(cell.id) ? "superseded" : "active";
  }

  /** The last cell or record version admitted to a slot that has not been rolled back. */
  slotHolder(table: "cells" | "records", slot: string): string | undefined {
    return this.#latestStanding<CellRow | RecordRow>(table, "slot", slot)?.id;
  }

  /** The version of a record that is in force, if any is. */
  version(id: string): RecordRow | undefined {
    const latest = this.#latestStanding<RecordRow>("records", "id", id);
    if (!latest || this.mark(id, "withdraw")) return undefined;

    const displaced = latest.slot !== null && this.slotHolder("records", latest.slot) !== id;

    return displaced ? undefined : latest;
  }

  /** The checks that have ever reported on a cell. */
  checksOn(cellId: string): CheckReports[] {
    const checks: CheckReports[] = [];

    for (let check = this.#nextCheck(cellId, ""); check; check = this.#nextCheck(cellId, check)) {
      checks.push(new CheckReports(this.#sql, this, cellId, check));
    }

    return checks;
  }

  /** What each check says of the cell, whether or not that decides anything. */
  conclusions(cellId: string): (Conclusion & { check: string })[] {
    return this.checksOn(cellId).flatMap((reports) => {
      const conclusion = reports.conclusion(this.#commit);

      return conclusion ? [{ ...conclusion, check: reports.check }] : [];
    });
  }

  refuted(cellId: string): boolean {
    return this.conclusions(cellId).some(({ verdict }) => verdict === "refuted");
  }

  /** One report may bear on thousands of cells, so it is read once. */
  detailOf(seq: number): ReportDetail {
    const query = "SELECT ifnull(detail, '{}') AS json FROM reports WHERE seq = ?";
    const detail: ReportDetail =
      this.#details.get(seq) ?? JSON.parse(this.#sql.get<{ json: string }>(query, seq)?.json ?? "");
    this.#details.set(seq, detail);

    return detail;
  }

  /** Why a verdict cannot stand even if it is the latest. */
  verdictBar(row: VerdictRow): string | undefined {
    if (this.#commit === undefined) {
      if (!row.tracked) return "it is not from the tracked branch";
    } else if (!sameCommit(row.commit_id, this.#commit)) return "it is for another commit";

    return this.edgeBar(row);
  }

  /** Why a row that a hyperedge declared is no longer in force. */
  edgeBar(row: { edge_id: string | null; seq: number }): string | undefined {
    const inForce = row.edge_id === null || this.version(row.edge_id)?.seq === row.seq;

    return inForce ? undefined : "its edge was replaced, withdrawn or rolled back";
  }

  /** Why a cell's testimony does not count, expiry aside. */
  sourceBar(id: string): string | undefined {
    const source = this.row(id);
    const status = source ? this.status(source) : "missing";
    if (status !== "active") return `its source is ${status.replace("_", " ")}`;

    return this.refuted(id) ? "a check refuted its source" : undefined;
  }

  testimonyBar(relation: RelationRow): string | undefined {
    return this.edgeBar(relation) ?? this.sourceBar(relation.source);
  }

  #latestStanding<Row extends { entry_id: string }>(
    table: "cells" | "records",
    column: "id" | "slot",
    value: string,
  ): Row | undefined {
    const rows = this.#sql.iterate<Row>(
      `SELECT * FROM ${table} WHERE ${column} = ? AND at <= ? AND seq <= ?
       ORDER BY at + skew DESC, seq DESC`,
      ...[value, this.until, this.upTo],
    );

    for (const row of rows) if (this.stands(row.entry_id)) return row;

    return undefined;
  }

  #nextCheck(cellId: string, after: string): string | undefined {
    return this.#sql.get<Pick<VerdictRow, "check_name">>(
      `SELECT check_name FROM verdicts WHERE cell = ? AND check_name > ?
       ORDER BY check_name LIMIT 1`,
      cellId,
      after,
    )?.check_name;
  }
}
