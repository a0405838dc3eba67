import { fail, type ReadSql } from "../plugins/sdk/index.js";

/** The programs themselves are in the journal. These tables are operational: a rebuild leaves them. */
export const MIGRATIONS = [
  `
  CREATE TABLE program_state (
    program_id TEXT NOT NULL,
    version    INTEGER NOT NULL,
    revision   INTEGER NOT NULL,
    state      TEXT NOT NULL,
    seen       TEXT NOT NULL,
    value      REAL,
    status     TEXT,
    last_alert TEXT,
    projects   TEXT NOT NULL,
    PRIMARY KEY (program_id, version)
  ) STRICT;

  CREATE TABLE program_runs (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    program_id TEXT NOT NULL,
    version    INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    actor      TEXT NOT NULL,
    derive     INTEGER NOT NULL,
    commit_id  TEXT,
    trigger    TEXT NOT NULL,
    output     TEXT,
    error      TEXT,
    spec_entry TEXT NOT NULL,
    head_entry TEXT NOT NULL,
    input      TEXT,
    projects   TEXT NOT NULL
  ) STRICT;
  CREATE INDEX program_runs_by_program ON program_runs (program_id, at);
  CREATE INDEX program_runs_by_time ON program_runs (at);

  CREATE TABLE program_totals (
    program_id TEXT NOT NULL,
    result     TEXT NOT NULL,
    runs       INTEGER NOT NULL,
    PRIMARY KEY (program_id, result)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE program_agenda (
    program_id  TEXT PRIMARY KEY,
    on_change   INTEGER NOT NULL,
    schedule    TEXT,
    changed_seq INTEGER,
    changed_at  INTEGER,
    expires_at  INTEGER,
    slot_at     INTEGER,
    retry_at    INTEGER,
    rest_until  INTEGER NOT NULL DEFAULT 0,
    lease_until INTEGER NOT NULL DEFAULT 0,
    settled     INTEGER NOT NULL DEFAULT 0,
    errors      INTEGER NOT NULL DEFAULT 0,
    woken_at    INTEGER AS (max(rest_until, min(
      iif(on_change, min(ifnull(changed_at, 1 << 52), ifnull(expires_at, 1 << 52)), 1 << 52),
      ifnull(retry_at, 1 << 52)))),
    due_at      INTEGER AS (min(woken_at, ifnull(slot_at, 1 << 52)))
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX program_agenda_by_time ON program_agenda (due_at);

  CREATE TABLE program_actors (
    actor      TEXT NOT NULL,
    program_id TEXT NOT NULL,
    PRIMARY KEY (actor, program_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX program_actors_by_program ON program_actors (program_id);

  CREATE TABLE program_workers (
    id      TEXT PRIMARY KEY,
    driver  TEXT NOT NULL,
    seen_at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE program_settings (
    store_id         TEXT NOT NULL,
    cursor           INTEGER,
    programs_changed INTEGER NOT NULL,
    keep_runs        INTEGER NOT NULL,
    keep_ms          INTEGER
  ) STRICT;
  INSERT INTO program_settings VALUES (lower(hex(randomblob(8))), NULL, 0, 1000, NULL);
  `,
  `
  CREATE TABLE program_changes (
    program_id TEXT NOT NULL,
    after      INTEGER NOT NULL,
    seq        INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    PRIMARY KEY (program_id, after)
  ) STRICT, WITHOUT ROWID;

  ALTER TABLE program_runs ADD COLUMN rules INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE program_settings ADD COLUMN clock INTEGER NOT NULL DEFAULT 0;

  -- The rules have changed, so every program has to look again.
  UPDATE program_agenda SET changed_at = ifnull(changed_at, rest_until),
    changed_seq = (SELECT cursor FROM program_settings);
  `,
  `
  ALTER TABLE program_agenda ADD COLUMN custom INTEGER NOT NULL DEFAULT 1;
  CREATE INDEX program_agenda_custom ON program_agenda (due_at) WHERE custom = 1;

  CREATE TABLE program_members (
    cell       TEXT NOT NULL,
    program_id TEXT NOT NULL,
    PRIMARY KEY (cell, program_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX program_members_by_program ON program_members (program_id);

  ALTER TABLE program_settings ADD COLUMN surveyed INTEGER NOT NULL DEFAULT 0;
  `,
];

export interface SettingsRow {
  store_id: string;
  /** The last journal entry that the agenda has taken in. Null until there is a program. */
  cursor: number | null;
  /** The last entry that changed a program. */
  programs_changed: number;
  keep_runs: number;
  keep_ms: number | null;
  /** The latest time that the agenda was written at. */
  clock: number;
  /** 0 after the migration that added `custom` and `program_members`, until they are filled in. */
  surveyed: number;
}

export function settingsOf(sql: ReadSql): SettingsRow {
  return (
    sql.get("SELECT * FROM program_settings") ??
    fail("store_invalid", "The programs' settings are missing.")
  );
}
