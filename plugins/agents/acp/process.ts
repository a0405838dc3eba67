import {
  CALLER_CHECKS,
  type Caller,
  type Context,
  demand,
  formatBytes,
  type Issue,
  issue,
  LIMITS,
  loadRedactor,
  may,
  RecallError,
  type Sql,
  type Step,
} from "../../sdk/index.js";
import {
  type Filter,
  findRow,
  findRows,
  type Request,
  type RequestRow,
  toRequest,
} from "./mailbox.js";
import { operationFor } from "./send.js";

const ABANDONED_AFTER_MS = 60 * 60_000;
const KEPT_FOR_MS = 30 * 24 * 60 * 60_000;
const STEP_REQUESTS = 100;

const ABANDONED: Issue = {
  code: "interrupted",
  message: "Its processor stopped before it recorded the outcome.",
  remedy: "See whether it took effect before you send it again.",
};

/** An abandoned request is never run again, because it may have taken effect. */
function tidy(sql: Sql, now: number): void {
  sql.run(
    `UPDATE acp_requests SET status = 'failed', error = ?, updated_at = ?
     WHERE status = 'processing' AND updated_at < ?`,
    ...[JSON.stringify(ABANDONED), now, now - ABANDONED_AFTER_MS],
  );
  sql.run(
    "DELETE FROM acp_requests WHERE status IN ('completed', 'failed') AND updated_at < ?",
    now - KEPT_FOR_MS,
  );
}

/** Under the write lock, so each request goes to one processor. */
function claim(filter: Filter, context: Context): Promise<RequestRow | undefined> {
  return context.transaction(({ sql }) => {
    const [row] = findRows(sql, { ...filter, status: "queued" }, "ASC", 1);

    if (row) {
      sql.run(
        "UPDATE acp_requests SET status = 'processing', processed_by = ?, updated_at = ? WHERE id = ?",
        ...[context.caller.actor, context.now(), row.id],
      );
    }

    return row;
  });
}

async function run(
  row: RequestRow,
  context: Context,
): Promise<{ result?: unknown; error?: Issue }> {
  try {
    const sender: Caller = JSON.parse(row.sender);
    for (const check of await context.extensions(CALLER_CHECKS)) {
      context.read(({ sql }) => check(sql, sender, row.created_at));
    }

    const operation = operationFor(row.action, sender, context);
    const result = await context.call(row.action, JSON.parse(row.payload ?? "{}"), { as: sender });
    // A read's no, such as a closed gate, is an answer.
    const refusal = operation.access === "write" ? operation.failure?.(result) : undefined;

    return { result, error: refusal && { code: refusal.code, message: "See its result." } };
  } catch (error) {
    return { error: RecallError.from(error).issues[0] };
  }
}

/** As JSON that is fit to keep: bounded, and without a credential such as a new token. */
async function storable(value: unknown): Promise<string | null> {
  if (value === undefined) return null;

  if (Buffer.byteLength(JSON.stringify(value)) > LIMITS.runOutputBytes) {
    const limit = formatBytes(LIMITS.runOutputBytes);

    return JSON.stringify(issue("limit_exceeded", `It was over ${limit}, and is not kept.`));
  }

  const redact = await loadRedactor();

  return JSON.stringify(value, (_, part) => (typeof part === "string" ? redact(part).text : part));
}

export async function processRequests(
  { limit, ...asked }: Filter & { limit: number },
  context: Context,
): Promise<Request[]> {
  const { caller } = context;
  const servesAll = may(caller, "run");
  const filter = { ...asked, toAgent: asked.toAgent ?? (servesAll ? undefined : caller.actor) };

  if (!servesAll) demand(caller, "write", "Processing requests");
  if (filter.toAgent !== caller.actor) demand(caller, "run", "Processing another's requests");

  await context.transaction(({ sql }) => tidy(sql, context.now()));

  const processed: Request[] = [];
  const signal = context.signal();

  while (processed.length < limit && !signal.aborted) {
    const row = await claim(filter, context);
    if (!row) break;

    const { result, error } = await run(row, context);
    const outcome = [error ? "failed" : "completed", await storable(result), await storable(error)];

    const finished = await context.transaction(({ sql }) => {
      sql.run(
        "UPDATE acp_requests SET status = ?, result = ?, error = ?, updated_at = ? WHERE id = ?",
        ...[...outcome, context.now(), row.id],
      );

      return findRow(sql, row.id);
    });

    processed.push(toRequest(finished, context));
  }

  return processed;
}

/** A request that fails is its sender's concern, and no fault of the round. */
export async function operatingStep(context: Context): Promise<Step> {
  const processed = await processRequests({ limit: STEP_REQUESTS }, context);
  const failed = processed.filter(({ status }) => status === "failed").length;

  return {
    name: "acp",
    ok: true,
    summary: `${processed.length - failed} completed, ${failed} failed`,
  };
}
