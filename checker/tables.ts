import { REPLAY } from "../plugins/sdk/index.js";
/** The `commit_prefix` of an entry that retires its check. */
export const RETIREMENT = "!";

/** An index of the journal. What stands, and every text but a few names, is read from there. */
export const MIGRATIONS = [
  `
  CREATE TABLE checker_ledger (
    seq           INTEGER PRIMARY KEY,
    entry_id      TEXT NOT NULL,
    id            TEXT NOT NULL,
    family        TEXT NOT NULL,
    check_name    TEXT NOT NULL,
    commit_prefix TEXT NOT NULL
  ) STRICT;
  CREATE INDEX checker_ledger_by_check ON checker_ledger (check_name);
  CREATE INDEX checker_ledger_by_commit ON checker_ledger (commit_prefix, check_name);
  `,
  `
  DELETE FROM checker_ledger;

  ALTER TABLE checker_ledger ADD COLUMN project TEXT NOT NULL DEFAULT '';
  ALTER TABLE checker_ledger ADD COLUMN branch TEXT;
  ALTER TABLE checker_ledger ADD COLUMN tracked_branch TEXT;
  ALTER TABLE checker_ledger ADD COLUMN outlives_purge INTEGER NOT NULL DEFAULT 1;
  CREATE INDEX checker_ledger_by_branch ON checker_ledger (branch, project);
  CREATE INDEX checker_ledger_tracking ON checker_ledger (seq) WHERE tracked_branch IS NOT NULL;
  `,
  REPLAY,
  `
  DELETE FROM checker_ledger;

  -- Verdicts on one commit that have the same shape repeat each other. An empty one repeats none.
  ALTER TABLE checker_ledger ADD COLUMN shape TEXT NOT NULL DEFAULT '';
  CREATE INDEX checker_ledger_by_shape ON checker_ledger (commit_prefix, shape, check_name);
  `,
  REPLAY,
  `
  DELETE FROM checker_ledger;

  -- It names a test that failed, or that passed after it had failed. Few verdicts do.
  ALTER TABLE checker_ledger ADD COLUMN names_tests INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX checker_ledger_naming_tests ON checker_ledger (seq) WHERE names_tests;
  `,
  REPLAY,
];

export interface LedgerRow {
  seq: number;
  entry_id: string;
  id: string;
  family: string;
  check_name: string;
  commit_prefix: string;
  /** That of its first cell, or else its poster's. */
  project: string;
}
