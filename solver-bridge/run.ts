import {
  type Context,
  checkDepth,
  clip,
  demand,
  digestOf,
  fail,
  type Issue,
  issue,
  may,
  oneLine,
  round,
} from "../plugins/sdk/index.js";
import { findSolver } from "./catalogue.js";
import { findClaim, type Job, record, slotOf } from "./claims.js";
import { withDeadline } from "./deadline.js";
import type { RawInput } from "./problem.js";
import { followProgress } from "./progress.js";
import type { RunInput, RunResult, Solved } from "./shapes.js";
import type { Cost, Entry, Posed, Steps } from "./steps.js";

const DEFAULT_TIMEOUT_MS = 60_000;
const DETAIL_LENGTH = 500;

const NO_RESULT = {
  infeasible: "The problem is infeasible",
  unbounded: "The problem is unbounded",
  not_converged: "The solver did not converge",
};

const line = (text: string): string => clip(oneLine(text), DETAIL_LENGTH);

function rawInputOf({ input, file, csv: text, column, header, decimal }: RunInput): RawInput {
  checkDepth(input);
  if (text !== undefined) return { input, file, csv: { text, column, header, decimal } };

  if (input === undefined && file === undefined) {
    fail("usage", "There is no problem to solve.", {
      field: "input",
      remedy: "Send it as JSON, CSV or both: see `recall solver show`.",
    });
  }

  if (column.length > 0 || header || decimal) {
    fail("usage", "`column`, `header` and `decimal` describe a CSV, and there is none.");
  }

  return { input, file };
}

/** A server's threads are shared, so there only an admin may keep one for longer than the default. */
function deadlineOf({ caller, notice }: Context, entry: Entry, asked?: number): number {
  const usual = entry.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const capped = entry.timeoutMs !== undefined || (caller.remote && !may(caller, "admin"));
  if (asked === undefined || asked <= usual || !capped) return asked ?? usual;

  notice(`The deadline is ${usual} ms, which is the most that this run may take.`);

  return usual;
}

/** `own` gets the times that the steps measure themselves, which another program's do not. */
async function solve(steps: Steps, posed: Posed, job: Job, own: Partial<Cost>) {
  const start = performance.now();
  const reply = await steps.solve(posed, job.seed);
  const solvedAt = performance.now();
  const { answer, check, description } = await steps.judge(posed, reply);
  const { solveMs = solvedAt - start, verifyMs = performance.now() - solvedAt } = own;
  const cost = { solveMs: round(solveMs), verifyMs: round(verifyMs) };

  const { verdict } = check;
  const result = answer.status === "solved" && verdict !== "refuted" ? answer.result : null;
  const partial = verdict === "partial" && answer.status === "solved";

  const solved: Solved = {
    ...job,
    status: verdict === "refuted" ? "refuted" : answer.status,
    detail: answer.status === "solved" ? undefined : answer.detail && line(answer.detail),
    contract: partial ? { kind: "heuristic" } : posed.contract,
    verified: verdict === "verified" || partial,
    verification: { verdict, detail: line(check.detail) },
    cost,
    resultDigest: digestOf([answer.status, result]),
    result,
  };

  return { solved, description: description && line(description) };
}

function issuesOf({ status, verified, verification, detail }: Solved): Issue[] {
  const finding = verification.detail;

  if (status === "refuted") return [issue("result_refuted", `The answer is wrong: ${finding}.`)];

  if (status === "solved") {
    return verified ? [] : [issue("result_unverified", `The result is not verified: ${finding}.`)];
  }

  const doubt = verified || status === "not_converged" ? "" : " The verifier could not confirm it.";

  return [issue(status, `${NO_RESULT[status]}${detail ? `: ${detail}` : ""}.${doubt}`)];
}

function demandPicture({ name, plot }: RunInput, steps: Steps): void {
  if (typeof plot === "string") {
    fail("invalid_input", "Only the command line writes a file: set `plot` to true.", {
      field: "plot",
    });
  }

  if (plot && !steps.draw) {
    fail("invalid_input", `The solver \`${name}\` draws no picture.`, {
      field: "plot",
      remedy: "Leave out `plot`. `recall solver show` says whether a solver draws one.",
    });
  }
}

export async function runSolver(context: Context, request: RunInput): Promise<RunResult> {
  const { name, seed, derive, fresh } = request;
  if (derive) demand(context.caller, "write", "Deriving a claim");

  const entry = await findSolver(context, name);
  if (entry.listing.external) demand(context.caller, "write", "Running an external solver");

  const raw = rawInputOf(request);
  const timeoutMs = deadlineOf(context, entry, request.timeoutMs);

  const progress = followProgress(context);

  async function work(signal: AbortSignal) {
    const own: Partial<Cost> = {};
    const steps = entry.steps(signal, timeoutMs, {
      progress: progress.report,
      spent(part) {
        Object.assign(own, part);
        if (part.solveMs !== undefined) progress.report("Verifying the result.");
      },
    });

    demandPicture(request, steps);

    const posed = await steps.pose(raw);
    signal.throwIfAborted();
    for (const notice of posed.notices) context.notice(notice);

    const solver = { name, version: entry.listing.version };
    const job = { solver, inputDigest: digestOf(posed.problem), seed };
    const slot = slotOf(context, job, posed.contract);
    const claim = fresh ? undefined : findClaim(context, slot);

    if (!claim) progress.begin();

    const run = claim ?? { slot, ...(await solve(steps, posed, job, own)) };
    const { status, verified, result } = run.solved;
    const isDrawn = request.plot && verified && status === "solved";

    return { run, plot: isDrawn ? await steps.draw?.(posed, result) : undefined };
  }

  const { run, plot } = await withDeadline(timeoutMs, context.signal(), work).finally(progress.end);

  const issues = issuesOf(run.solved);
  if ("node" in run) return { ...run.solved, cached: true, node: run.node, plot, issues };

  const recorded = derive ? await record(context, run) : { issues: [] };

  return {
    ...run.solved,
    cached: false,
    ...recorded,
    plot,
    issues: [...issues, ...recorded.issues],
  };
}
