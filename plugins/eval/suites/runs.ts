import * as z from "zod";
import type { ReadSql, Sql } from "../../sdk/index.js";

const RUNS_KEPT = 50;

/** Operational. A run holds the suite's own words and ids, and no cell's text. */
export const MIGRATIONS = [
  `
  CREATE TABLE eval_runs (suite_id TEXT NOT NULL, run TEXT NOT NULL) STRICT;
  CREATE INDEX eval_runs_by_suite ON eval_runs (suite_id);
  `,
];

export function evalRunSchema() {
  return z.object({
    suiteId: z.string(),
    suite: z.string(),
    passed: z.boolean(),
    /** The share of its cases that passed. */
    score: z.number(),
    cases: z.array(
      z.object({
        name: z.string(),
        kind: z.string(),
        passed: z.boolean(),
        results: z.int(),
        reasons: z.array(z.string()),
      }),
    ),
    createdAt: z.string(),
  });
}

export type EvalRun = z.infer<ReturnType<typeof evalRunSchema>>;

export function recordRun(sql: Sql, run: EvalRun): void {
  sql.run("INSERT INTO eval_runs VALUES (?, ?)", run.suiteId, JSON.stringify(run));
  sql.run(
    `DELETE FROM eval_runs WHERE rowid IN (
       SELECT rowid FROM eval_runs WHERE suite_id = ? ORDER BY rowid DESC LIMIT -1 OFFSET ${RUNS_KEPT}
     )`,
    run.suiteId,
  );
}

/** Newest first. */
export function runsOf(sql: ReadSql, suiteId: string, limit: number): EvalRun[] {
  return sql
    .all<{ run: string }>(
      "SELECT run FROM eval_runs WHERE suite_id = ? ORDER BY rowid DESC LIMIT ?",
      suiteId,
      limit,
    )
    .map(({ run }) => JSON.parse(run));
}
