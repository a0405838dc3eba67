import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { IN_MEMORY } from "../../../kernel/index.js";
import { randomId } from "../../../schemas/index.js";
import type { ReadSql, Sql } from "../../../schemas/sql.js";
import { writeAtomically } from "../files/atomic-write.js";
import type { QueryVector, Vector } from "../points/embedding.js";

// A USearch graph (HNSW) of a table's vectors up to some row, in a file beside its database. It only
// names candidates, which are then scored from the table. So a search is right without it, and a
// file that is missing or damaged costs only time. A file is never changed once it is written.
// USearch follows the offsets in a file unchecked, so a damaged one would end the process. A file's
// name therefore ends with its size and time, and one that has others is never opened.

/** Fewer vectors than this are compared one by one in about the time that a graph takes. */
const WORTH_INDEXING = 2000;
/** A server that builds one gets a turn after each batch. */
const BATCH = 100;
const FILE_NAME = /^[\w-]+\.usearch$/;
const CANDIDATES_PER_RESULT = [3, 30];
/** The index's own order is nearly right, so at first only so many more than are wanted are scored. */
const SPARE = 30;

/** These names go into SQL as they are. */
export interface ShortcutTable {
  /** The table that `migration` makes. */
  table: string;
  /** The vectors' table, with any `INDEXED BY` that finds a row by `order`. */
  vectors: string;
  key: string;
  /** An integer column that is higher for later vectors. */
  order: string;
}

/** The database that holds a table of vectors. */
export interface VectorFile {
  path: string;
  read<Result>(body: (view: { sql: ReadSql }) => Result): Result;
  write(body: (sql: Sql) => void): Promise<void>;
}

/** The part of USearch that we use. The package is optional. */
interface Index {
  add(keys: bigint[], vectors: Float32Array[], threads: number): void;
  search(
    vector: Float32Array,
    count: number,
    threads: number,
  ): { keys: BigUint64Array; distances: Float32Array };
  dimensions(): number;
  save(path: string): void;
  load(path: string): void;
  view(path: string): void;
}

const folderOf = (database: string) => `${database}-vectors`;
const floatsOf = (vector: Vector) => new Float32Array(Uint8Array.from(vector).buffer);

/** Undefined where the package is not installed, or the file cannot be read. */
function indexOf(bytes: number, open?: (index: Index) => void): Index | undefined {
  const dimensions = bytes / Float32Array.BYTES_PER_ELEMENT;

  try {
    const index: Index = new (createRequire(import.meta.url)("usearch").Index)({
      dimensions,
      metric: "cos",
      quantization: "i8",
      connectivity: 16,
      expansion_add: 128,
      expansion_search: 0,
      multi: false,
    });
    open?.(index);

    return index.dimensions() === dimensions ? index : undefined;
  } catch {
    return undefined;
  }
}

/** How the name of the file at `path` must end. */
function endingOf(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });

  return `-${stat?.size}-${stat?.mtime.getTime()}.usearch`;
}

/** Returns the file's name. */
function save(index: Index, folder: string, id: string): string {
  const draft = join(folder, `${id}.usearch`);

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeAtomically(join(folder, ".gitignore"), "*\n", { flush: false });
  index.save(draft);

  const handle = openSync(draft, "r+");

  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }

  const file = id + endingOf(draft);
  renameSync(draft, join(folder, file));

  return file;
}

export class Shortcuts {
  readonly #names: ShortcutTable;
  /** For each database, the file that this process last searched. */
  readonly #opened = new Map<string, { path: string; index: Index }>();

  constructor(names: ShortcutTable) {
    this.#names = names;
  }

  /** A row is there from the start of a build, so that a change to its vectors voids that too. */
  get migration(): string {
    const { table, vectors, order } = this.#names;
    const [source] = vectors.split(" ");

    return `
      CREATE TABLE ${table} (
        file  TEXT PRIMARY KEY,
        model TEXT NOT NULL,
        up_to INTEGER NOT NULL,
        ready INTEGER NOT NULL
      ) STRICT;
      CREATE TRIGGER ${source}_added AFTER INSERT ON ${source} BEGIN
        DELETE FROM ${table} WHERE model = new.model AND up_to >= new.${order};
      END;
      CREATE TRIGGER ${source}_erased AFTER DELETE ON ${source} BEGIN
        DELETE FROM ${table} WHERE model = old.model AND up_to >= old.${order};
      END;`;
  }

  /**
   * The nearest texts by key, best first. `among` filters and scores some keys, or with none all.
   * The index knows no filter, so it is asked for more. A filter that passes few makes a short scan.
   */
  nearest(
    { sql, path }: { sql: ReadSql; path: string },
    { model, vector, minSimilarity }: QueryVector,
    limit: number,
    among: (keys?: number[]) => Map<number, number>,
  ): Map<number, number> {
    const { vectors, key, order } = this.#names;
    const found = this.#current(sql, path, model, vector.length);
    if (!found) return among();

    const keysWhere = (condition: string, value: string | number): number[] =>
      sql
        .all<{ key: number }>(
          `SELECT ${key} AS key FROM ${vectors} WHERE ${order} ${condition} AND +model = ?`,
          ...[value, model],
        )
        .map((row) => row.key);

    const scored = (places: BigUint64Array): [number, number][] => [
      ...among(keysWhere("IN (SELECT value FROM json_each(?))", `[${places}]`)),
    ];

    for (const times of CANDIDATES_PER_RESULT) {
      const { keys, distances } = found.index.search(floatsOf(vector), times * limit, 1);
      const isAll = 1 - (distances.at(-1) ?? 0) < minSimilarity;
      const indexed = scored(keys.subarray(0, limit + SPARE));
      if (indexed.length < limit) indexed.push(...scored(keys.subarray(limit + SPARE)));
      if (!isAll && indexed.length < limit) continue;

      const newer = among(keysWhere("> ?", found.upTo));

      return new Map([...indexed, ...newer].sort(([, a], [, b]) => b - a).slice(0, limit));
    }

    return among();
  }

  /** What a new file would add to the present one. Undefined if that is too little, or none can be made. */
  backlog({ path, read }: VectorFile, model: string) {
    const { vectors, order } = this.#names;
    if (path === IN_MEMORY) return undefined;

    return read(({ sql }) => {
      const last = sql.get<{ upTo: number; bytes: number }>(
        `SELECT ${order} AS upTo, length(vector) AS bytes FROM ${vectors}
         WHERE +model = ? ORDER BY ${order} DESC`,
        model,
      );
      if (!last) return undefined;

      const old = this.#current(sql, path, model, last.bytes);
      const { count = 0 } =
        sql.get<{ count: number }>(
          `SELECT count(*) AS count FROM ${vectors} WHERE ${order} > ? AND +model = ?`,
          ...[old?.upTo ?? 0, model],
        ) ?? {};

      return count >= WORTH_INDEXING && indexOf(last.bytes) ? { ...last, count, old } : undefined;
    });
  }

  /** Erases each file that no row names: a deletion, a rebuild or a newer file has voided it. */
  eraseVoided(sql: ReadSql, database: string): void {
    const folder = folderOf(database);
    if (!existsSync(folder)) return;

    for (const file of readdirSync(folder)) {
      const named = sql.get(`SELECT 1 FROM ${this.#names.table} WHERE file = ?`, file);

      if (!named && FILE_NAME.test(file)) rmSync(join(folder, file), { force: true });
    }
  }

  /** Writes a new file, if enough vectors lie outside the present one. */
  async update(
    database: VectorFile,
    model: string,
    signal: AbortSignal,
    onProgress?: (message: string) => void,
  ): Promise<void> {
    const { table, vectors, order } = this.#names;
    const { path, read, write } = database;
    const backlog = this.backlog(database, model);
    if (!backlog) return;

    const { upTo, bytes, count, old } = backlog;
    const index = indexOf(bytes, (it) => old && it.load(old.path));
    const id = randomId();
    let claimed = false;
    if (!index) return;

    await write((sql) => {
      claimed = !old || this.#current(sql, path, model, bytes)?.path === old.path;
      if (claimed) sql.run(`INSERT INTO ${table} VALUES (?, ?, ?, 0)`, id, model, upTo);
    });
    if (!claimed) return;

    for (let [after, done] = [old?.upTo ?? 0, 0]; after < upTo; done += BATCH) {
      const rows = read(({ sql }) =>
        sql.all<{ place: number; vector: Vector }>(
          `SELECT ${order} AS place, vector FROM ${vectors}
           WHERE ${order} > ? AND ${order} <= ? AND +model = ? AND length(vector) = ?
           ORDER BY ${order} LIMIT ${BATCH}`,
          ...[after, upTo, model, bytes],
        ),
      );
      if (rows.length === 0) break;

      index.add(
        rows.map(({ place }) => BigInt(place)),
        rows.map(({ vector }) => floatsOf(vector)),
        1,
      );
      after = rows.at(-1)?.place ?? upTo;

      onProgress?.(`Indexed ${done + rows.length} of ${count} vectors.`);
      await setImmediate();
      if (signal.aborted) return;
    }

    // Under the lock, so that no purge can come between the check and the file.
    await write((sql) => {
      if (!sql.get(`SELECT 1 FROM ${table} WHERE file = ?`, id)) return;

      const file = save(index, folderOf(path), id);
      sql.run(`UPDATE ${table} SET file = ?, ready = 1 WHERE file = ?`, file, id);
      sql.run(`DELETE FROM ${table} WHERE file != ?`, file);
      this.eraseVoided(sql, path);
    });
  }

  #current(sql: ReadSql, database: string, model: string, bytes: number) {
    const row = sql.get<{ file: string; upTo: number }>(
      `SELECT file, up_to AS upTo FROM ${this.#names.table} WHERE model = ? AND ready`,
      model,
    );
    // A store may come from anyone, and its rows must name no file outside the folder.
    if (!row || !FILE_NAME.test(row.file)) return undefined;

    const path = join(folderOf(database), row.file);
    if (!path.endsWith(endingOf(path))) return undefined;

    if (this.#opened.get(database)?.path !== path) {
      // Windows does not let a purge delete a file that is mapped.
      const open = process.platform === "win32" ? "load" : "view";
      const index = indexOf(bytes, (it) => it[open](path));
      if (!index) return undefined;

      this.#opened.set(database, { path, index });
    }

    const opened = this.#opened.get(database);

    return opened && { ...opened, upTo: row.upTo };
  }
}
