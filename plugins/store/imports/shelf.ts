import Database from "better-sqlite3";

const PAGE_ROWS = 200;

/**
 * Holds a file's rows until all of it has proved sound, and hands them back by key or in order of
 * time. It is a nameless SQLite database, which spills to disk and leaves no file behind.
 */
export class Shelf {
  readonly #db = new Database("");
  #lists = 0;

  constructor() {
    this.#db.exec("PRAGMA journal_mode = OFF; BEGIN");
  }

  /** The values must be plain JSON. */
  list<Value>(): List<Value> {
    this.#lists += 1;

    return new List(this.#db, `list${this.#lists}`);
  }

  close(): void {
    this.#db.close();
  }
}

interface Stored {
  position: number;
  at: number;
  value: string;
}

export class List<Value> {
  readonly #insert: Database.Statement<[string, number, string]>;
  readonly #byKey: Database.Statement<[string], Stored>;
  readonly #after: Database.Statement<[{ at: number; position: number }], Stored>;

  constructor(db: Database.Database, table: string) {
    db.exec(`
      CREATE TABLE ${table} (position INTEGER PRIMARY KEY, key TEXT, at REAL, value TEXT);
      CREATE INDEX ${table}_by_key ON ${table} (key, at);
      CREATE INDEX ${table}_by_time ON ${table} (at);
    `);

    this.#insert = db.prepare(`INSERT INTO ${table} VALUES (NULL, ?, ?, ?)`);
    this.#byKey = db.prepare(`SELECT * FROM ${table} WHERE key = ? ORDER BY at, position`);
    // In two parts, so that a long run of equal times is not read again for each page.
    this.#after = db.prepare(
      `SELECT * FROM ${table} WHERE at = :at AND position > :position
       UNION ALL SELECT * FROM ${table} WHERE at > :at
       ORDER BY at, position LIMIT ${PAGE_ROWS}`,
    );
  }

  add(value: Value, { key = "", at = 0 }: { key?: string; at?: number } = {}): void {
    this.#insert.run(key, at, JSON.stringify(value));
  }

  withKey(key: string): Value[] {
    return this.#byKey.all(key).map((row) => JSON.parse(row.value));
  }

  /** Oldest first, and else in the order of the file. */
  *[Symbol.iterator](): Generator<Value> {
    for (let last: Omit<Stored, "value"> | undefined = { at: -Infinity, position: 0 }; last; ) {
      const rows: Stored[] = this.#after.all({ at: last.at, position: last.position });

      for (const row of rows) yield JSON.parse(row.value);
      last = rows.at(-1);
    }
  }
}
