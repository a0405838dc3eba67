// The store's format: the journal, the tables that are computed from it, and their rows.

import type { CellStatus } from "./cell.js";
import type { Verdict } from "./edge.js";
import type { RelationKind } from "./proposal.js";

/** Append only: a released migration never changes. Times are milliseconds since the epoch. */
export const KERNEL_MIGRATIONS = [
  `
  CREATE TABLE journal (
    seq       INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    at        INTEGER NOT NULL,
    actor     TEXT NOT NULL,
    action    TEXT NOT NULL,
    target_id TEXT NOT NULL,
    data      TEXT NOT NULL,
    content   TEXT,
    salt      TEXT,
    digest    TEXT NOT NULL,
    hash      TEXT NOT NULL
  ) STRICT;
  CREATE INDEX journal_by_time ON journal (at);

  CREATE TABLE plugins (
    name      TEXT PRIMARY KEY,
    version   INTEGER NOT NULL,
    projected INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE backups (
    path     TEXT PRIMARY KEY,
    position INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE cells (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    entry_id    TEXT NOT NULL,
    at          INTEGER NOT NULL,
    created_at  INTEGER NOT NULL,
    actor       TEXT NOT NULL,
    kind        TEXT NOT NULL,
    project     TEXT NOT NULL,
    stated      REAL NOT NULL,
    importance  REAL NOT NULL,
    pinned      INTEGER NOT NULL,
    expires_at  INTEGER,
    slot        TEXT,
    fingerprint TEXT,
    status      TEXT NOT NULL DEFAULT 'active',
    wrong       INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX cells_by_fingerprint ON cells (fingerprint);
  CREATE INDEX cells_by_slot ON cells (slot, at) WHERE slot IS NOT NULL;
  CREATE INDEX cells_pinned ON cells (project) WHERE pinned = 1;

  CREATE TABLE relations (
    source     TEXT NOT NULL,
    kind       TEXT NOT NULL,
    target     TEXT NOT NULL,
    seq        INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    edge_id    TEXT,
    inherited  INTEGER NOT NULL,
    actor      TEXT NOT NULL,
    stated     REAL NOT NULL,
    expires_at INTEGER,
    target_actor TEXT NOT NULL,
    live       INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (source, kind, target, seq)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX relations_by_voice ON relations (target, kind, live, actor, stated DESC, seq DESC);
  CREATE INDEX contradictions ON relations (target_actor, target) WHERE kind = 'contradicts';
  CREATE INDEX contradictors ON relations (actor) WHERE kind = 'contradicts';

  CREATE TABLE records (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL,
    entry_id TEXT NOT NULL,
    at       INTEGER NOT NULL,
    family   TEXT NOT NULL,
    name     TEXT,
    slot     TEXT,
    current  INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX records_by_id ON records (id, at);
  CREATE INDEX records_by_family ON records (family, current);
  CREATE INDEX records_by_name ON records (family, name) WHERE name IS NOT NULL;
  CREATE INDEX records_by_slot ON records (slot, at) WHERE slot IS NOT NULL;

  CREATE TABLE links (
    target TEXT NOT NULL,
    family TEXT NOT NULL,
    seq    INTEGER NOT NULL,
    role   TEXT NOT NULL,
    PRIMARY KEY (target, family, seq, role)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE verdicts (
    cell       TEXT NOT NULL,
    check_name TEXT NOT NULL,
    ordinal    INTEGER NOT NULL,
    seq        INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    edge_id    TEXT NOT NULL,
    actor      TEXT NOT NULL,
    verdict    TEXT NOT NULL,
    commit_id  TEXT,
    tracked    INTEGER NOT NULL,
    PRIMARY KEY (cell, check_name, ordinal, seq)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE marks (
    target   TEXT NOT NULL,
    action   TEXT NOT NULL,
    entry_id TEXT NOT NULL,
    at       INTEGER NOT NULL,
    actor    TEXT NOT NULL,
    PRIMARY KEY (target, action, entry_id)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE tallies (
    actor  TEXT PRIMARY KEY,
    cells  INTEGER NOT NULL,
    stated INTEGER NOT NULL,
    wrong  INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  `,
  `
  ALTER TABLE cells ADD COLUMN skew INTEGER NOT NULL DEFAULT 0;
  DROP INDEX cells_by_slot;
  CREATE INDEX cells_by_slot ON cells (slot, at + skew) WHERE slot IS NOT NULL;

  ALTER TABLE records ADD COLUMN skew INTEGER NOT NULL DEFAULT 0;
  DROP INDEX records_by_id;
  DROP INDEX records_by_slot;
  CREATE INDEX records_by_id ON records (id, at + skew);
  CREATE INDEX records_by_slot ON records (slot, at + skew) WHERE slot IS NOT NULL;

  ALTER TABLE marks ADD COLUMN seq INTEGER NOT NULL DEFAULT 0;
  UPDATE marks SET seq = (SELECT seq FROM journal WHERE id = entry_id);

  CREATE TABLE reports (
    seq        INTEGER PRIMARY KEY,
    check_name TEXT NOT NULL,
    arrival    INTEGER NOT NULL,
    code       TEXT NOT NULL,
    detail     TEXT
  ) STRICT;
  CREATE INDEX reports_by_arrival ON reports (check_name, arrival);
  INSERT INTO reports
  SELECT seq, data ->> '$.verdict.check', journal.at,
         coalesce(substr(data ->> '$.verdict.commit', 1, 7),
                  '@' || ifnull(data ->> '$.verdict.committedAt', '')),
         NULL
  FROM records JOIN journal USING (seq) WHERE data -> '$.verdict' IS NOT NULL;

  ALTER TABLE verdicts ADD COLUMN arrival INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE verdicts ADD COLUMN code TEXT NOT NULL DEFAULT '';
  ALTER TABLE verdicts ADD COLUMN laned INTEGER NOT NULL DEFAULT 0;
  UPDATE verdicts SET arrival = at, code = (SELECT code FROM reports WHERE seq = verdicts.seq);
  CREATE INDEX verdicts_by_code ON verdicts (cell, check_name, code, laned, arrival, seq);

  CREATE TABLE verdict_ancestors (
    check_name TEXT NOT NULL,
    ancestor   TEXT NOT NULL,
    code       TEXT NOT NULL,
    PRIMARY KEY (check_name, ancestor, code)
  ) STRICT, WITHOUT ROWID;

  -- Apart from a cell's bundles, so that finding those does not slow as its verdicts pile up.
  UPDATE links SET family = 'verdict' WHERE seq IN (SELECT seq FROM reports);

  -- A cell with an expiry proves nobody wrong.
  UPDATE cells SET wrong = 0 WHERE wrong AND NOT EXISTS (
    SELECT 1 FROM relations
    WHERE target = cells.id AND kind = 'contradicts' AND live = 1
      AND actor <> cells.actor AND stated >= 0.5 AND expires_at IS NULL);
  UPDATE tallies SET wrong = 0;
  UPDATE tallies SET wrong = counted.wrong
  FROM (SELECT actor, count(*) AS wrong FROM cells WHERE wrong AND status <> 'rolled_back'
        GROUP BY actor) AS counted
  WHERE counted.actor = tallies.actor;

  -- What plugins may query. A released view keeps its columns, whatever becomes of the tables.
  CREATE VIEW cells_v1 AS
  SELECT seq, id, at, created_at, actor, kind, project, stated, importance, pinned, expires_at,
         status, wrong,
         (SELECT content ->> '$.policy.allow_background_use' FROM journal
          WHERE journal.seq = cells.seq) IS 0 AS withheld
  FROM cells;
  CREATE VIEW relations_v1 AS SELECT seq, source, kind, target, live FROM relations;
  CREATE VIEW verdicts_v1 AS SELECT seq, at, actor, cell, check_name, commit_id, verdict FROM verdicts;
  `,
  `
  -- Reports on one commit that have the same shape repeat each other. An empty one repeats none.
  ALTER TABLE verdicts ADD COLUMN shape TEXT NOT NULL DEFAULT '';
  UPDATE verdicts SET shape = verdict || ' ' || tracked || ' ' || commit_id
  WHERE commit_id IS NOT NULL AND (SELECT detail FROM reports WHERE seq = verdicts.seq) IS NULL;
  DROP INDEX verdicts_by_code;
  CREATE INDEX verdicts_by_code ON verdicts (cell, check_name, code, shape, laned, arrival, seq);
  CREATE INDEX verdicts_tracked ON verdicts (cell, check_name, ordinal, seq) WHERE tracked;

  -- Each rollback, with the entry at the bottom of its stack. An entry's first rollback continues
  -- that entry's run, if it is in one. Any other starts a run of its own, which forks from there.
  CREATE TABLE rollbacks (
    entry_id TEXT PRIMARY KEY,
    seq      INTEGER NOT NULL,
    at       INTEGER NOT NULL,
    subject  TEXT NOT NULL,
    run      INTEGER NOT NULL,
    depth    INTEGER NOT NULL,
    fork_of  INTEGER,
    fork_at  INTEGER
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX rollbacks_by_subject ON rollbacks (subject);
  CREATE UNIQUE INDEX rollbacks_by_run ON rollbacks (run, depth);
  CREATE INDEX rollbacks_by_fork ON rollbacks (fork_of, fork_at) WHERE fork_of IS NOT NULL;

  WITH RECURSIVE
    undo AS MATERIALIZED (
      SELECT *, seq = min(seq) OVER (PARTITION BY target) AS is_first
      FROM marks WHERE action = 'rollback'),
    placed AS (
      SELECT entry_id, seq, at, target AS subject, seq AS run, 0 AS depth,
             NULL AS fork_of, NULL AS fork_at
      FROM undo WHERE target NOT IN (SELECT entry_id FROM undo)
      UNION ALL
      SELECT undo.entry_id, undo.seq, undo.at, subject,
             iif(is_first, run, undo.seq), iif(is_first, depth + 1, 0),
             iif(is_first, NULL, run), iif(is_first, NULL, depth)
      FROM placed JOIN undo ON undo.target = placed.entry_id)
  INSERT INTO rollbacks SELECT * FROM placed;
  `,
];

/** A kind of SQLite file. */
export interface Format {
  /** Such as "a Recall store". */
  name: string;
  /** It tells such a file from other SQLite databases. */
  applicationId: number;
  /** SQL scripts, numbered by position. Append only. */
  migrations: readonly string[];
}

/** The id spells "RCLL". */
export const STORE_FORMAT: Format = {
  name: "a Recall store",
  applicationId: 0x52434c4c,
  migrations: KERNEL_MIGRATIONS,
};

/** The tables that are computed from the journal. */
export const DERIVED_TABLES = [
  "cells",
  "relations",
  "records",
  "links",
  "verdicts",
  "reports",
  "verdict_ancestors",
  "marks",
  "rollbacks",
  "tallies",
];

const VIEWS = ["cells_v1", "relations_v1", "verdicts_v1"];

export const KERNEL_TABLES = ["journal", "plugins", "backups", ...DERIVED_TABLES, ...VIEWS];

const NOT_CODE = /'[^']*'|--.*|\/\*[\s\S]*?\*\//g;
const CHANGES = String.raw`INTO|UPDATE(?:\s+OR\s+\w+)?|DELETE\s+FROM|(?:TABLE|VIEW)(?:\s+IF\s+EXISTS)?`;
const KERNEL_CHANGE = RegExp(
  String.raw`\b(?:${CHANGES})\W+(?:main\W+)?(${KERNEL_TABLES.join("|")})\b`,
  "i",
);

export function kernelTableChangedBy(sql: string): string | undefined {
  return KERNEL_CHANGE.exec(sql.replace(NOT_CODE, " "))?.[1];
}

/** Expiry is left out: it depends on the moment of the read. */
export type StoredStatus = Exclude<CellStatus, "expired">;

/** A cell's numbers. Its text is in journal entry `seq`, and nowhere else in the kernel. */
export interface CellRow {
  seq: number;
  id: string;
  entry_id: string;
  at: number;
  created_at: number;
  actor: string;
  kind: string;
  project: string;
  stated: number;
  importance: number;
  pinned: number;
  expires_at: number | null;
  slot: string | null;
  /** `status` and `wrong` cache what the rules say of the present. */
  status: StoredStatus;
  wrong: number;
}

/** A pairwise edge. It repeats its source's numbers so that one index finds each actor's voice. */
export interface RelationRow {
  source: string;
  kind: RelationKind;
  target: string;
  seq: number;
  at: number;
  /** The hyperedge that declared it, if the source cell did not. */
  edge_id: string | null;
  inherited: number;
  actor: string;
  stated: number;
  expires_at: number | null;
  /** Caches whether it counts at present, expiry aside. */
  live: number;
}

/** One version of a hyperedge, a review or a plugin's record. */
export interface RecordRow {
  seq: number;
  id: string;
  entry_id: string;
  at: number;
  family: string;
  name: string | null;
  slot: string | null;
  current: number;
}

/** A rollback's place in its stack. */
export interface RollbackRow {
  subject: string;
  run: number;
  depth: number;
}

/** The `code` of a row that is no verdict, but retires its check. */
export const RETIREMENT = "!";

export interface VerdictRow {
  check_name: string;
  /** The commit time if the poster gave one, else the time of arrival. */
  ordinal: number;
  seq: number;
  at: number;
  edge_id: string;
  actor: string;
  verdict: Verdict;
  commit_id: string | null;
  tracked: number;
  arrival: number;
  code: string;
}
