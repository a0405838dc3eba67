// Which commits a channel keeps statuses on, and which of them a change bears on.
import {
  type AppliedChange,
  type AppliedPolicy,
  appliedPolicies,
  type Entry,
  isRestoreNote,
  RELEASE,
  type Sql,
} from "../../sdk/index.js";
import { type ChannelRow, OPEN } from "../tables.js";

/** GitHub takes no short id. */
const FULL_COMMIT = /^(?:[\da-f]{40}|[\da-f]{64})$/;
const MOMENT_MS = 60_000;

function cellsOf({ checks, gates }: AppliedPolicy): string[] {
  return [...checks.map(({ cell }) => cell), ...gates.flatMap((g) => [g.cell, ...g.claims])];
}

/** The commit that an entry is about, if it is a verdict or an act. */
function commitOf(entry: Entry): string | undefined {
  if (entry.action !== "record") return undefined;

  const { verdict, family, facts } = entry.data;
  const commit = family === RELEASE ? facts?.commit : verdict?.commit;

  return typeof commit === "string" ? commit : undefined;
}

function bearsOn({ effects, graph }: AppliedChange, policy: AppliedPolicy): boolean {
  const cells = cellsOf(policy);
  const parts = policy.gates.flatMap(({ program, bundle }) => [program, bundle]);
  const claims = policy.gates.flatMap((gate) => gate.claims).filter((id) => graph.has(id));

  // A policy or an act is in the project. A held challenge links to its cell, and so does a verdict.
  const isOurs = (entry: Entry): boolean =>
    entry.action === "record" &&
    ((entry.data.family.startsWith(RELEASE) && entry.data.project === policy.project) ||
      entry.data.links.some(({ target }) => cells.includes(target)));

  return (
    cells.some((id) => effects.touched.has(id)) ||
    [...effects.records.keys()].some(
      (id) => parts.includes(id) || graph.entriesAbout(id).some(isOurs),
    ) ||
    claims.some((id) => effects.actors.has(graph.cell(id).actor))
  );
}

/** Has a channel's commits judged again: all of them, or those with this prefix. */
function wake(sql: Sql, channel: string, now: number, prefix = ""): void {
  sql.run(
    `UPDATE alert_commits SET due_at = min(due_at, :now), turn = turn + 1
     WHERE channel = :channel AND instr(commit_id, :prefix) = 1`,
    { channel, now, prefix },
  );
}

/** It runs in the change's own transaction, so a worker that was away has missed nothing. */
export function followChange(change: AppliedChange, sql: Sql): void {
  const { entry, graph } = change;
  const channels = sql.all<ChannelRow>("SELECT * FROM alert_channels WHERE project IS NOT NULL");
  const commit = commitOf(entry);

  // What was posted just before the loss is not known, so each status is posted afresh.
  if (isRestoreNote(entry)) {
    sql.run("UPDATE alert_commits SET turn = turn + 1, due_at = ?, stale = 1", graph.now);
  }

  for (const { name, project, created_at: since } of channels) {
    const [policy] = appliedPolicies(graph, project ?? "");
    if (policy && !bearsOn(change, policy)) continue;

    // An import brings entries with their own times, which may be from before the channel's.
    const isNews = entry.at >= Math.min(since, graph.now - MOMENT_MS);

    if (policy && commit && FULL_COMMIT.test(commit) && isNews) {
      sql.run(
        `INSERT INTO alert_commits (channel, commit_id, heard_at, seq, due_at)
         VALUES (:name, :commit, :now, :seq, :now)
         ON CONFLICT DO UPDATE SET heard_at = :now, seq = :seq`,
        { name, commit, now: graph.now, seq: entry.seq },
      );
    }

    wake(sql, name, graph.now, commit);
  }
}

/** For a channel that is added, replaced or removed. `project` is set if it now takes statuses. */
export function followAnew(sql: Sql, channel: string, project: string | null, now: number): void {
  sql.run(
    `DELETE FROM alert_commits WHERE channel = :channel
       AND :project IS NOT (SELECT project FROM alert_channels WHERE name = :channel)`,
    { channel, project },
  );

  // Nothing is known of what the new address has heard, so each status is posted afresh.
  sql.run(
    "UPDATE alert_commits SET turn = turn + 1, due_at = :now, stale = 1 WHERE channel = :channel",
    { channel, now },
  );
  sql.run(
    `UPDATE alert_deliveries SET state = 'dropped', next_at = NULL
     WHERE channel = :channel AND state IN ${OPEN} AND (cause = 'status' OR :project IS NOT NULL)`,
    { channel, project },
  );
}
