import { type Format, type ReadSql, Shortcuts } from "../../sdk/index.js";

/**
 * A message's id is its chat's `seq` times this, plus its position from 1. So a posting in `terms`
 * names its chat and its neighbours with no look-up. Position 0 is the chat's title.
 */
export const POSITIONS = 2 ** 20;

export function chatOf(message: number): number {
  return Math.floor(message / POSITIONS);
}

/** The first and last id that a chat's rows can have. */
export function idsOf(chat: number): [first: number, last: number] {
  return [chat * POSITIONS, (chat + 1) * POSITIONS - 1];
}

export interface ChatRow {
  seq: number;
  agent: string;
  id: string;
  /** Given by the user or the agent. */
  title: string | null;
  /** The start of its first message. */
  opening: string | null;
  project: string | null;
  cwd: string | null;
  branch: string | null;
  started_at: number;
  updated_at: number;
  messages: number;
  /** In terms. */
  length: number;
}

export interface MessageRow {
  id: number;
  role: string;
  at: number;
  length: number;
}

export interface Totals {
  chats: number;
  messages: number;
  /** In terms. */
  length: number;
}

export function totalsOf(sql: ReadSql): Totals {
  const totals = sql.get<Totals>(
    `SELECT count(*) AS chats, total(messages) AS messages, total(length) AS length
     FROM chats WHERE messages > 0`,
  );

  return totals ?? { chats: 0, messages: 0, length: 0 };
}

export const shortcuts = new Shortcuts({
  table: "shortcuts",
  vectors: "vectors",
  key: "message",
  order: "number",
});

/** The id spells "RCHT". */
export const FORMAT: Format = {
  name: "an index of chats",
  applicationId: 0x52434854,
  migrations: [
    `
    CREATE TABLE chats (
      seq        INTEGER PRIMARY KEY AUTOINCREMENT,
      agent      TEXT NOT NULL,
      id         TEXT NOT NULL,
      title      TEXT,
      opening    TEXT,
      project    TEXT,
      cwd        TEXT,
      branch     TEXT,
      started_at INTEGER NOT NULL DEFAULT 0,
      updated_at INTEGER NOT NULL DEFAULT 0,
      messages   INTEGER NOT NULL DEFAULT 0,
      length     INTEGER NOT NULL DEFAULT 0,
      UNIQUE (id, agent)
    ) STRICT;

    CREATE TABLE messages (
      id     INTEGER PRIMARY KEY,
      role   TEXT NOT NULL,
      at     INTEGER NOT NULL,
      length INTEGER NOT NULL,
      cues   INTEGER NOT NULL
    ) STRICT;
    CREATE INDEX messages_by_time ON messages (at);

    CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL) STRICT;

    CREATE VIRTUAL TABLE terms
      USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');
    CREATE VIRTUAL TABLE term_counts USING fts5vocab (terms, row);
    CREATE VIRTUAL TABLE term_places USING fts5vocab (terms, instance);

    CREATE TABLE vectors (
      message INTEGER NOT NULL,
      model   TEXT NOT NULL,
      vector  BLOB NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX vectors_by_message ON vectors (message, model);
    CREATE INDEX vectors_by_model ON vectors (model);

    CREATE TABLE files (
      path        TEXT PRIMARY KEY,
      chat        INTEGER UNIQUE,
      size        INTEGER NOT NULL,
      modified_at REAL NOT NULL,
      read_bytes  INTEGER NOT NULL,
      mark        TEXT NOT NULL
    ) STRICT;
    `,
    "ALTER TABLE messages DROP COLUMN cues",
    `
    -- Whether the title is the user's own.
    ALTER TABLE chats ADD COLUMN named INTEGER NOT NULL DEFAULT 0;

    -- These are read again, for titles, what was typed in the middle of a turn, and early rollouts.
    UPDATE files SET size = -1, mark = ''
    WHERE chat IN (SELECT seq FROM chats WHERE agent IN ('claude', 'codex'));
    `,
    `
    -- An old chat can grow, so a message's id does not say how new its vector is.
    ALTER TABLE vectors RENAME TO unnumbered;
    CREATE TABLE vectors (
      number  INTEGER PRIMARY KEY AUTOINCREMENT,
      message INTEGER NOT NULL,
      model   TEXT NOT NULL,
      vector  BLOB NOT NULL
    ) STRICT;
    INSERT INTO vectors (message, model, vector) SELECT * FROM unnumbered;
    DROP TABLE unnumbered;
    CREATE UNIQUE INDEX vectors_by_message ON vectors (message, model);
    CREATE INDEX vectors_by_model ON vectors (model);
    ${shortcuts.migration}
    `,
  ],
};
