// Judges the commits that are due, and queues each status that has changed.
import {
  type AppliedGate,
  appliedPolicies,
  type BackgroundTask,
  type Context,
  clip,
  commitRoute,
  declaredAnswerSchema,
  messageOf,
  oneLine,
  PROGRAMS,
  periodicTask,
  RecallError,
  type Sql,
  toIso,
} from "../../sdk/index.js";
import { enqueue, setState } from "../outbox.js";
import type { ChannelRow, CommitRow, DeliveryRow } from "../tables.js";
import type { CommitStatus, StatusAlert } from "./github.js";

const POLL_MS = 250;
const RETRY_MS = 5000;
const MINUTE_MS = 60_000;
/** For what reaches a gate from afar, such as a part that an earlier commit turns out to have. */
const LOOK_AGAIN_MS = 10 * MINUTE_MS;
const RECENT_MS = 14 * 24 * 60 * MINUTE_MS;
const RECENT_COMMITS = 100;
const TEXT_LENGTH = 140;
/** GitHub takes 1,000 for a commit and a context, retries included. The last must be no success. */
const MAX_POSTS = 900;

type Word = Pick<CommitStatus, "state" | "description">;

interface Found extends Word {
  program: string;
  changesAt?: number;
  overridden?: boolean;
}

/** What was last queued for a gate. */
interface Said extends Word {
  program: string;
  delivery: string;
  posts: number;
}

type Due = CommitRow & Pick<ChannelRow, "project" | "dashboard">;

const ENDED: Word = { state: "error", description: "This gate no longer reports here" };
const TOO_MANY: Word = { state: "error", description: "Too many changes to post: see the details" };

/** GitHub refuses a character of four bytes. */
function fitted(text: string): string {
  return clip(oneLine(text).replace(/[\u{10000}-\u{10ffff}]/gu, "\ufffd"), TEXT_LENGTH);
}

/** It names requirements and quotes nothing, since anybody who sees the repository can read it. */
async function judged(context: Context, { program }: AppliedGate, commit: string) {
  const [programs] = await context.extensions(PROGRAMS);

  try {
    if (!programs) throw new Error("No plugin provides programs.");

    const { answer, changesAt } = await programs.judge({ program, commit });
    const { requirements, override } = declaredAnswerSchema().parse(answer);
    const names = requirements
      .filter(({ status }) => status === answer.status)
      .map(({ kind, name }) => (kind === "check" || kind === "after" ? name : kind));
    const unmet = [...new Set(names)].join(", ");
    const open = override ? `Overridden until ${override.until}` : "Every requirement is met";
    const words = {
      pass: { state: "success", description: open },
      fail: { state: "failure", description: `Stopped by ${unmet}` },
      inconclusive: { state: "pending", description: `Waiting for ${unmet}` },
    } as const;

    return { program, ...words[answer.status], changesAt, overridden: override !== undefined };
  } catch (error) {
    const { code } = RecallError.from(error);
    const description = `The gate cannot be judged (${code})`;
    if (code === "program_disabled") return { program, state: "error", description } as const;

    context.log("error", "status_not_judged", { program, commit, error: messageOf(error) });

    return { program, state: "error", description, changesAt: context.now() + MINUTE_MS } as const;
  }
}

/** The outbox gave up on it, or GitHub refused a commit that may have been pushed since. */
function isWorthRepeating({ state, log, queued_at }: DeliveryRow, { heard_at }: Due): boolean {
  return (
    state === "failed" && (JSON.parse(log).at(-1)?.outcome === "retry" || queued_at < heard_at)
  );
}

/** Queues a status unless it was the last, and drops the one that it overtakes. */
function tell(sql: Sql, context: Context, row: Due, gate: string, found: Found, last?: Said): Said {
  const now = context.now();
  const { channel, commit_id: commit } = row;
  const posts = last?.posts ?? 0;
  const { state, description } = posts < MAX_POSTS ? found : TOO_MANY;
  const before = sql.get<DeliveryRow>(
    "SELECT * FROM alert_deliveries WHERE id = ?",
    last?.delivery ?? "",
  );

  const isLost = row.stale === 1 || (before !== undefined && isWorthRepeating(before, row));
  if (last?.state === state && last.description === description && !isLost) return last;
  if (before?.state === "pending") setState(sql, before, "dropped", now);

  const alert: StatusAlert = {
    ...({ id: context.newId(), status: "notice", cause: "status", at: toIso(now) } as const),
    summary: `${gate} on ${commit.slice(0, 10)}: ${state}`,
    reasons: [description],
    program: { id: found.program, name: gate, operation: "gate" },
    commit,
    evidence: [],
    commitStatus: {
      state,
      context: fitted(`recall/${gate}`),
      description: fitted(description),
      target_url: `${row.dashboard}/${commitRoute(commit, found.program)}`,
    },
  };
  const delivery = enqueue(sql, alert, [channel], now).join();

  return { program: found.program, state, description, delivery, posts: posts + 1 };
}

function isRecent(sql: Sql, { channel, seq, heard_at }: Due, now: number): boolean {
  const query = "SELECT 1 FROM alert_commits WHERE channel = ? AND seq > ? LIMIT 1 OFFSET ?";

  return now - heard_at < RECENT_MS && !sql.get(query, channel, seq, RECENT_COMMITS - 1);
}

async function report(context: Context, row: Due): Promise<void> {
  const { channel, commit_id: commit, turn } = row;
  const [policy] = context.read((graph) => appliedPolicies(graph, row.project ?? ""));
  const said = new Map<string, Said>(JSON.parse(row.said));
  const found = new Map<string, Found>();

  for (const [gate, { program, state, description }] of said)
    if (state === "success" || description === ENDED.description)
      found.set(gate, { program, ...ENDED });

  for (const gate of policy?.gates ?? [])
    if (gate.alerts?.includes(channel) ?? true)
      found.set(gate.name, await judged(context, gate, commit));

  await context.transaction(({ sql }) => {
    const [now, key] = [context.now(), { channel, commit }];
    const ROW = "channel = :channel AND commit_id = :commit";

    // Something changed while it was judged, or another worker was quicker.
    if (!sql.get(`SELECT 1 FROM alert_commits WHERE ${ROW} AND turn = :turn`, { ...key, turn }))
      return;

    for (const [gate, each] of found)
      said.set(gate, tell(sql, context, row, gate, each, said.get(gate)));

    const answers = [...found.values()];
    const changes = answers.flatMap(({ changesAt }) => changesAt ?? []);

    if (isRecent(sql, row, now) || answers.some(({ overridden }) => overridden)) {
      sql.run(
        `UPDATE alert_commits SET said = :said, stale = 0, due_at = :due, turn = turn + 1 WHERE ${ROW}`,
        { ...key, said: JSON.stringify([...said]), due: Math.min(now + LOOK_AGAIN_MS, ...changes) },
      );
    } else sql.run(`DELETE FROM alert_commits WHERE ${ROW}`, key);
  });
}

/** The latest commits come first. One that is due too far ahead shows that the clock went back. */
async function reportDue(context: Context, signal: AbortSignal): Promise<void> {
  const due = context.read(({ sql, now }) =>
    sql.all<Due>(
      `SELECT alert_commits.*, project, dashboard FROM alert_commits JOIN alert_channels ON name = channel
       WHERE due_at <= :now OR due_at > :horizon ORDER BY seq DESC`,
      { now, horizon: now + LOOK_AGAIN_MS },
    ),
  );

  for (const row of due) if (!signal.aborted) await report(context, row);
}

export function createReporter(context: Context): BackgroundTask {
  const work = (signal: AbortSignal) => reportDue(context, signal);

  return periodicTask("statuses", POLL_MS, context.log, work, RETRY_MS);
}
