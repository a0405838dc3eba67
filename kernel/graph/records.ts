import {
  EDGE,
  fail,
  type ReadSql,
  type RecordRow,
  recordView,
  type StoredRecord,
  VERDICT,
} from "../../schemas/index.js";
import type { JournalReader } from "../store/journal.js";
import { findByPrefix } from "./refs.js";
import type { Rules } from "./rules.js";
import type { Sight } from "./sight.js";

export interface RecordQuery {
  name?: string;
  /** Only records with a link to this id. */
  linkedTo?: string;
  /** With `linkedTo`, false leaves out verdicts, of which a cell may have very many. */
  verdicts?: false;
  limit?: number;
}

/** Reads versioned records from one viewpoint. */
export class Records {
  readonly #sql: ReadSql;
  readonly #journal: JournalReader;
  readonly #rules: Rules;
  readonly #present: boolean;
  readonly #sight: Sight | undefined;

  constructor(sql: ReadSql, journal: JournalReader, rules: Rules, sight?: Sight) {
    this.#sql = sql;
    this.#journal = journal;
    this.#rules = rules;
    this.#present = rules.present;
    this.#sight = sight;
  }

  get(family: string, id: string): StoredRecord | undefined {
    const version = this.#rules.version(id);

    return version?.family === family && this.#shows(version) ? this.#load(version) : undefined;
  }

  /** By id, prefix or name. Throws unless it is in force. */
  resolve(family: string, ref: string, field?: string): StoredRecord {
    const noun = family === EDGE ? "hyperedge" : family;
    const exact = this.get(family, ref);
    if (exact) return exact;

    const [named] = this.list(family, { name: ref.trim().normalize("NFC"), limit: 1 });
    if (named) return named;

    const sight = this.#sight;
    const from = {
      noun,
      query: "SELECT id FROM records WHERE +family = ?",
      params: [family],
      keep: sight && (({ id }: { id: string }) => sight.id(id)),
    };
    const id = findByPrefix(this.#sql, ref, from, field).id;

    return (
      this.get(family, id) ??
      fail("not_found", `The ${noun} ${id} was withdrawn, replaced or rolled back.`, { field })
    );
  }

  /** Most recently written first. */
  list(family: string, query: RecordQuery = {}): StoredRecord[] {
    return this.#inForce(family, query).map((version) => this.#load(version));
  }

  /** The same without reading the records, which may be large. */
  ids(family: string, query: RecordQuery = {}): string[] {
    return this.#inForce(family, query).map((version) => version.id);
  }

  /** Those of the targets that a record of the family has ever linked to. Verdicts are left out. */
  everLinked(family: string, targets: Iterable<string>): string[] {
    const query = `SELECT value AS id FROM json_each(?) AS asked
      WHERE EXISTS (SELECT 1 FROM links WHERE target = asked.value AND family = ?)`;

    return this.#sql
      .all<{ id: string }>(query, JSON.stringify([...targets]), family)
      .map((row) => row.id);
  }

  /** The ids of the latest records that have ever linked to the target, in force or not. */
  everLinkedTo(family: string, target: string, limit: number): string[] {
    const query = `SELECT DISTINCT id FROM links CROSS JOIN records USING (seq)
      WHERE target = ? AND links.family = ? ORDER BY links.seq DESC LIMIT ?`;

    return this.#sql
      .all<{ id: string }>(query, target, family, limit)
      .map((row) => row.id)
      .filter((id) => this.#sight?.id(id) ?? true);
  }

  /** The ids of the records that have had this name, in force or not. */
  everNamed(family: string, name: string): string[] {
    const query = "SELECT DISTINCT id FROM records WHERE family = ? AND name = ?";

    return this.#sql.all<{ id: string }>(query, family, name).map((row) => row.id);
  }

  /** How many are in force at present. */
  count(family: string): number {
    if (this.#sight) return this.ids(family).length;

    const row = this.#sql.get<{ count: number }>(
      "SELECT count(*) AS count FROM records WHERE family = ? AND current = 1",
      family,
    );

    return row?.count ?? 0;
  }

  #inForce(family: string, query: RecordQuery): RecordRow[] {
    const found: RecordRow[] = [];

    for (const version of this.#versions(family, query)) {
      if (found.length === query.limit) break;

      const inForce = this.#present || this.#rules.version(version.id)?.seq === version.seq;
      if (inForce && this.#shows(version)) found.push(version);
    }

    return found;
  }

  #shows(version: RecordRow): boolean {
    return this.#sight?.id(version.entry_id) ?? true;
  }

  #versions(family: string, { name, linkedTo, verdicts }: RecordQuery): Iterable<RecordRow> {
    const also = family === EDGE && verdicts !== false ? VERDICT : family;
    const source =
      linkedTo !== undefined
        ? `records NOT INDEXED WHERE family = :family AND seq IN
             (SELECT seq FROM links WHERE target = :linkedTo AND family IN (:family, :also))`
        : `records ${name === undefined ? "" : "INDEXED BY records_by_name"} WHERE family = :family`;

    return this.#sql.iterate(
      `SELECT * FROM ${source}
         ${name === undefined ? "" : "AND name = :name"} ${this.#present ? "AND current = 1" : ""}
       ORDER BY seq DESC`,
      { family, also, name: name ?? null, linkedTo: linkedTo ?? null },
    );
  }

  #load(version: RecordRow): StoredRecord {
    const entry = this.#journal.at(version.seq, "record");
    const first = this.#sql.get<{ at: number }>(
      "SELECT at FROM records WHERE id = ? ORDER BY at + skew LIMIT 1",
      version.id,
    );

    return recordView(entry, first?.at);
  }
}
