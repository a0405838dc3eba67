import type { Draft, Entry } from "../../schemas/index.js";
import {
  type ChainLink,
  chainHash,
  type EntryRow,
  fail,
  GENESIS,
  linkOf,
  type ReadSql,
  type RollbackRow,
  type Sql,
  toEntry,
  VERDICT,
} from "../../schemas/index.js";

const PAGE_ROWS = 500;

/** Each column that is read costs a microsecond, so an entry is read without its proof. */
const ENTRIES = "SELECT seq, id, at, actor, action, target_id, data, content FROM journal";
const FAMILY = `iif(action = 'record',
  iif(data -> '$.verdict' IS NULL, data ->> '$.family', '${VERDICT}'), NULL)`;

interface Head {
  seq: number;
  id: string;
  hash: string;
}

export interface JournalQuery {
  actor?: string;
  since?: number;
  until?: number;
  action?: Entry["action"];
  /** Only records of these families. A verdict counts as of `verdict`, although it may be an edge. */
  families?: string[];
  /** Only what comes after this entry, in the order of reading. */
  after?: Pick<Entry, "at" | "seq">;
}

/** The append-only, hash-chained log that everything else is computed from. */
export class JournalReader {
  protected readonly sql: ReadSql;
  readonly #shows: (entry: Entry) => boolean;

  /** Entries that `shows` turns down are passed over by every read but `at` and those of the chain itself. */
  constructor(sql: ReadSql, shows: (entry: Entry) => boolean = () => true) {
    this.sql = sql;
    this.#shows = shows;
  }

  head(): Head {
    const last = this.sql.get<Head>("SELECT seq, id, hash FROM journal ORDER BY seq DESC LIMIT 1");

    return last ?? { seq: 0, id: "", hash: GENESIS };
  }

  /** The latest time of any entry. After an import, that need not be the head's. */
  lastTime(): number {
    return this.sql.get<{ at: number | null }>("SELECT max(at) AS at FROM journal")?.at ?? 0;
  }

  get(id: string): Entry | undefined {
    const [entry] = this.#entries(this.sql.all<EntryRow>(`${ENTRIES} WHERE id = ?`, id));

    return entry;
  }

  /** The entry that a derived row points to. */
  at<Action extends Entry["action"]>(seq: number, action: Action): Entry & { action: Action } {
    const row = this.sql.get<EntryRow>(`${ENTRIES} WHERE seq = ?`, seq);
    const entry = row && toEntry(row);
    const matches = (found?: Entry): found is Entry & { action: Action } =>
      found?.action === action;

    return matches(entry) ? entry : fail("store_invalid", `Journal entry ${seq} is missing.`);
  }

  /** The entry itself or, for a rollback, the change at the bottom of its stack. */
  subjectOf(entry: Entry): Entry | undefined {
    if (entry.action !== "rollback") return entry;

    const query = "SELECT subject FROM rollbacks WHERE entry_id = ?";

    return this.get(this.sql.get<RollbackRow>(query, entry.targetId)?.subject ?? entry.targetId);
  }

  /** Oldest first, a page at a time, so the caller may write between entries. */
  *after(seq: number): Generator<Entry> {
    for (const page of this.pagesAfter(seq)) yield* page;
  }

  *pagesAfter(seq: number): Generator<Entry[]> {
    for (let cursor = seq; ; ) {
      const rows = this.sql.all<EntryRow>(
        `${ENTRIES} WHERE seq > ? ORDER BY seq LIMIT ${PAGE_ROWS}`,
        cursor,
      );

      cursor = rows.at(-1)?.seq ?? cursor;
      yield [...this.#entries(rows)];

      if (rows.length < PAGE_ROWS) return;
    }
  }

  /** By their times. Nothing can be written until the iteration ends. */
  oldestFirst(query: JournalQuery = {}): Generator<Entry> {
    return this.#byTime(query, "ASC");
  }

  newestFirst(query: JournalQuery = {}): Generator<Entry> {
    return this.#byTime(query, "DESC");
  }

  /** The whole chain, whatever the reader's limit. Nothing can be written until the iteration ends. */
  links(after = 0): Iterable<ChainLink> {
    return this.sql.iterate("SELECT * FROM journal WHERE seq > ? ORDER BY seq", after);
  }

  *#byTime(query: JournalQuery, order: "ASC" | "DESC"): Generator<Entry> {
    const { since = Number.MIN_SAFE_INTEGER, until = Number.MAX_SAFE_INTEGER, after } = query;
    const { actor = null, action = null, families } = query;
    const isAscending = order === "ASC";

    const rows = this.sql.iterate<EntryRow>(
      `${ENTRIES}
       WHERE at BETWEEN :since AND :until AND ifnull(actor = :actor, 1) AND ifnull(action = :action, 1)
         ${after ? `AND (at <> :at OR seq ${isAscending ? ">" : "<"} :seq)` : ""}
         ${families ? `AND ${FAMILY} IN (SELECT value FROM json_each(:families))` : ""}
       ORDER BY at ${order}, seq ${order}`,
      {
        since: after && isAscending ? Math.max(since, after.at) : since,
        until: after && !isAscending ? Math.min(until, after.at) : until,
        ...{ actor, action, families: JSON.stringify(families ?? []) },
        ...{ at: after?.at ?? null, seq: after?.seq ?? null },
      },
    );

    yield* this.#entries(rows);
  }

  *#entries(rows: Iterable<EntryRow>): Generator<Entry> {
    for (const row of rows) {
      const entry = toEntry(row);
      if (this.#shows(entry)) yield entry;
    }
  }
}

export class Journal extends JournalReader {
  constructor(protected override readonly sql: Sql) {
    super(sql);
  }

  append(draft: Draft, stamp: { id: string; at: number; actor: string }): Entry {
    return this.link(linkOf(draft, stamp), { seq: 0, ...stamp, ...draft });
  }

  /** Adds an entry, whose text form is `link`, to the end of this chain. */
  link(link: Omit<ChainLink, "hash">, entry: Entry): Entry {
    const head = this.head();
    const seq = head.seq + 1;

    this.sql.run(
      "INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...[seq, link.id, link.at, link.actor, link.action, link.target_id, link.data],
      ...[link.content ?? null, link.salt ?? null, link.digest, chainHash(head.hash, link)],
    );

    for (const id of entry.action === "purge" ? entry.data.erased : []) {
      this.sql.run("UPDATE journal SET content = NULL, salt = NULL WHERE id = ?", id);
    }

    return { ...entry, seq };
  }
}
