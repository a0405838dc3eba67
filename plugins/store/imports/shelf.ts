import Database from "better-sqlite3";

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

export class List<Value> {
  readonly #insert: Database.Statement<[string | null, number, string]>;
  readonly #byKey: Database.Statement<[string], { value: string }>;
  readonly #all: Database.Statement<[], { value: string }>;

  constructor(db: Database.Database, table: string) {
    db.exec(`
      CREATE TABLE ${table} (position INTEGER PRIMARY KEY, key TEXT, at REAL, value TEXT);
      CREATE INDEX ${table}_by_key ON ${table} (key, at) WHERE key IS NOT NULL;
    `);

    this.#insert = db.prepare(`INSERT INTO ${table} VALUES (NULL, ?, ?, ?)`);
    this.#byKey = db.prepare(`SELECT value FROM ${table} WHERE key = ? ORDER BY at, position`);
    this.#all = db.prepare(`SELECT value FROM ${table} ORDER BY at, position`);
  }

  add(value: Value, { key, at = 0 }: { key?: string; at?: number } = {}): void {
    this.#insert.run(key ?? null, at, JSON.stringify(value));
  }

  withKey(key: string): Value[] {
    return this.#byKey.all(key).map((row) => JSON.parse(row.value));
  }

  /** Oldest first, and else in the order of the file. Nothing may be shelved meanwhile. */
  *[Symbol.iterator](): Generator<Value> {
    for (const row of this.#all.iterate()) yield JSON.parse(row.value);
  }
}
