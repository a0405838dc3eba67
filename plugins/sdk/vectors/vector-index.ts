import type { ReadSql, Sql, SqlValue } from "../../../schemas/sql.js";
import type { QueryVector, Vector, VectorSource } from "../points/embedding.js";
import type { Shortcuts } from "./shortcuts.js";

/** A plugin's own table of `(key, model, vector)`. These names go into SQL as they are. */
export interface VectorTable {
  table: string;
  /** The integer column that names a text. */
  key: string;
  /** The unique index on that column and `model`. */
  index: string;
}

/** A `SELECT` with named parameters. */
interface Select {
  text: string;
  params?: Record<string, SqlValue>;
}

/** The texts that a table's vectors are of, and the database that holds both. */
export interface VectorTexts<View extends { sql: ReadSql }>
  extends Pick<VectorSource, "name" | "loadExtension"> {
  /** Selects each text's `key`, and whether it is `withheld` from every model. */
  keys: string;
  textOf(view: View, key: number): string;
  read<Result>(body: (view: View) => Result): Result;
  write(body: (sql: Sql) => void): Promise<void>;
  /** A write that a read may make. False if it could not be made just now. */
  tryWrite(body: (sql: Sql) => void): boolean | Promise<boolean>;
  /** An index of the vectors, and the path of the database that it lies beside. */
  indexed?: { shortcuts: Shortcuts; path(): string };
}

/** Stores and scans vectors in a plain table, so that its file opens without sqlite-vec. */
export class VectorIndex {
  readonly #names: VectorTable;

  constructor(names: VectorTable) {
    this.#names = names;
  }

  has(sql: ReadSql, key: number, model: string): boolean {
    return sql.get(this.#lookUp(":key"), { key, model }) !== undefined;
  }

  /** How many of the texts that `keys` selects are still to be sent to the model. */
  pending(sql: ReadSql, model: string, keys: Select): number {
    const row = sql.get<{ count: number }>(
      `SELECT count(*) AS count FROM ${this.#unembedded(keys.text)}`,
      { ...keys.params, model },
    );

    return row?.count ?? 0;
  }

  /** Similarities by key, best first, within the `first` to `last` of each row of `ranges`. */
  nearest(sql: ReadSql, query: QueryVector, ranges: Select, limit: number): Map<number, number> {
    const { table, key, index } = this.#names;
    const { model, vector, minSimilarity } = query;

    const rows = sql.all<{ key: number; similarity: number | null }>(
      `SELECT ${key} AS key, 1 - vec_distance_cosine(vector, :vector) AS similarity
       FROM (${ranges.text}) AS part
       CROSS JOIN ${table} INDEXED BY ${index} ON ${key} BETWEEN part.first AND part.last
       WHERE model = :model AND length(vector) = length(:vector)
       ORDER BY similarity DESC LIMIT :limit`,
      { ...ranges.params, model, vector, limit },
    );

    return new Map(
      rows.flatMap(({ key, similarity }) =>
        similarity !== null && similarity >= minSimilarity ? [[key, similarity]] : [],
      ),
    );
  }

  /** What `recall embed` and the worker fill the table through. */
  source<View extends { sql: ReadSql }>(texts: VectorTexts<View>): VectorSource {
    const { name, keys, textOf, read, write, tryWrite, loadExtension, indexed } = texts;
    const { table } = this.#names;
    const bytes = `SELECT length(vector) AS bytes FROM ${table}`;

    // A text may have been erased while the model was at work.
    const saving = (model: string, rows: { key: number; vector: Vector }[]) => (sql: Sql) => {
      for (const { key, vector } of rows) {
        sql.run(
          `REPLACE INTO ${table} (${this.#names.key}, model, vector)
           SELECT key, :model, :vector FROM (${keys}) WHERE key = :key`,
          { key, model, vector },
        );
      }
    };

    return {
      name,
      loadExtension,

      index: indexed && {
        behind: (model) =>
          indexed.shortcuts.backlog({ path: indexed.path(), read, write }, model)?.count ?? 0,
        update: (...request) =>
          indexed.shortcuts.update({ path: indexed.path(), read, write }, ...request),
      },

      pending: (model) => read(({ sql }) => this.pending(sql, model, { text: keys })),

      vectorBytes: (model) =>
        read(({ sql }) =>
          model === undefined
            ? sql.get<{ bytes: number }>(bytes)
            : sql.get<{ bytes: number }>(`${bytes} WHERE model = ?`, model),
        )?.bytes ?? 0,

      next: (model, afterKey, limit) =>
        read((view) =>
          view.sql
            .all<{ key: number }>(
              `SELECT key FROM ${this.#unembedded(keys)} AND key > :afterKey
               ORDER BY key LIMIT :limit`,
              { model, afterKey, limit },
            )
            .map(({ key }) => ({ key, text: textOf(view, key) })),
        ),

      recent: (model, within) => this.#recent(texts, model, within),

      lacksOldest: (model) =>
        read(({ sql }) => {
          const oldest = sql.get<{ key: number }>(
            `SELECT key FROM (${keys}) WHERE NOT withheld ORDER BY key LIMIT 1`,
          );

          return oldest !== undefined && !this.has(sql, oldest.key, model);
        }),

      save: (model, rows) => write(saving(model, rows)),
      trySave: async (model, rows) => tryWrite(saving(model, rows)),

      drop: (except) =>
        write((sql) => {
          sql.run(`DELETE FROM ${table} WHERE model IS NOT ?`, except ?? null);
          indexed?.shortcuts.eraseVoided(sql, indexed.path());
        }),
    };
  }

  *#recent<View extends { sql: ReadSql }>(texts: VectorTexts<View>, model: string, within: number) {
    const { keys, read, textOf } = texts;
    const rows = read(({ sql }) =>
      sql.all<{ key: number }>(
        `SELECT key FROM ${this.#unembedded(keys)}
         AND key >= (SELECT min(key) FROM (SELECT key FROM (${keys}) ORDER BY key DESC LIMIT :within))
         ORDER BY key DESC`,
        { model, within },
      ),
    );

    for (const { key } of rows) yield { key, text: read((view) => textOf(view, key)) };
  }

  #lookUp(value: string): string {
    const { table, key } = this.#names;

    return `SELECT 1 FROM ${table} WHERE ${key} = ${value} AND model = :model`;
  }

  /** `withheld` comes last: it may be slow to read, and most texts have their vector. */
  #unembedded(keys: string): string {
    return `(${keys}) AS listed WHERE NOT EXISTS (${this.#lookUp("listed.key")}) AND NOT withheld`;
  }
}
