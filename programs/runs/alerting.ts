import {
  type Alert,
  type Bundle,
  type BundleMember,
  checkStates,
  clip,
  digestOf,
  type Graph,
  isObject,
  type Program,
  type Run,
} from "../../plugins/sdk/index.js";
import { labelOf } from "../program.js";
import { shortTitle } from "./bundle.js";
import type { Result } from "./evaluate.js";
import { currentOf, gateStatusOf, type Seen, type Standpoint, seenIn } from "./state.js";

/** A program alerts when this many runs in a row have failed. */
const ERRORS_BEFORE_ALERT = 3;

const MAX_REASONS = 10;
const MAX_CHECKS = 10;
const MAX_EVIDENCE = 5;
const REASON_LENGTH = 1000;

const UNDOING = { withdraw: "withdrew", rollback: "rolled back", purge: "purged" };

type Body = Omit<Alert, "id" | "at" | "program" | "runId">;

export function alertOf(id: string, program: Program, run: Run, body: Body): Alert {
  const identity = { id: program.id, name: labelOf(program), operation: program.spec.operation };

  return { id, at: run.createdAt, program: identity, runId: run.id, ...body };
}

export function statusOf({ alert, output }: Result): Alert["status"] | undefined {
  if (alert === "none") return undefined;

  return alert ?? (output.tripped === true ? "notice" : undefined);
}

/** Equal for two runs in a row that have nothing new to tell. */
export function fingerprintOf(result: Result): string | undefined {
  const status = statusOf(result);
  // A gate's new cause need not show in its output.
  const told = isObject(result.state) ? result.state.told : undefined;

  return status === "resolved" ? status : status && digestOf([status, result.output, told]);
}

export function isNewAlert(result: Result, previous: Standpoint): boolean {
  return statusOf(result) !== undefined && fingerprintOf(result) !== previous.lastAlert;
}

/** The last thing that anyone did to a cell or an edge, or the cell that replaced it. */
function lastAct(graph: Graph, id: string): Alert["evidence"] {
  const isCell = graph.has(id);
  const successor = isCell ? graph.successor(id) : undefined;
  const entry = graph.entriesAbout(successor ?? id).at(-1);
  if (!entry) return [];

  const title = isCell ? shortTitle(graph.cell(successor ?? id).title) : "a verdict";
  const action =
    entry.action === "cell" || entry.action === "record"
      ? successor
        ? "superseded it with"
        : "wrote"
      : UNDOING[entry.action];

  return [{ id: successor ?? id, actor: entry.actor, action, title }];
}

function evidenceFor(graph: Graph, member: BundleMember, before: Seen[string]): Alert["evidence"] {
  const [, status, edges] = before;
  if (member.status !== status)
    return member.status === "expired" ? [] : lastAct(graph, member.nodeId);

  const voices = [...member.challengers, ...member.supporters];
  const arrived = voices
    .filter((voice) => !edges.includes(voice.id))
    .map(({ id, actor, kind, check, title }) => {
      const verdict = member.challengers.some((voice) => voice.id === id) ? "refuted" : "verified";

      return {
        id,
        actor,
        action: kind === "verdict" ? verdict : kind,
        title: check ?? title ?? "",
      };
    });
  if (arrived.length > 0) return arrived;

  return edges
    .filter((id) => !voices.some((voice) => voice.id === id))
    .flatMap((id) => lastAct(graph, id));
}

/** The member that moved most since the last deriving run, and what moved it. */
function movement(graph: Graph, bundle: Bundle, seen: Seen): Pick<Alert, "member" | "evidence"> {
  const now = seenIn(bundle);
  const distance = ({ nodeId, effective }: BundleMember): number =>
    Math.abs(effective - (seen[nodeId]?.[0] ?? effective));

  const [member] = bundle.members
    .filter(({ nodeId }) => seen[nodeId] && String(seen[nodeId]) !== String(now[nodeId]))
    .sort((a, b) => distance(b) - distance(a));
  const before = member && seen[member.nodeId];
  if (!member || !before) return { evidence: [] };

  const { nodeId: id, handle, title, effective: after } = member;

  return {
    member: { id, handle, title, before: before[0], after },
    evidence: evidenceFor(graph, member, before).slice(0, MAX_EVIDENCE),
  };
}

function summaryOf(status: Alert["status"], output: Result["output"]): string {
  const gate = gateStatusOf(output);
  if (status === "resolved" && gate !== "pass") return "has recovered";
  if (gate)
    return { pass: "is open", fail: "is closed", inconclusive: "is closed: inconclusive" }[gate];

  return output.direction === "down" ? "fell" : output.direction === "up" ? "rose" : "tripped";
}

export function evidenceAlert(
  graph: Graph,
  program: Program,
  bundle: Bundle,
  result: Result,
  previous: Standpoint,
): Body | undefined {
  const status = statusOf(result);
  if (!status || !isNewAlert(result, previous)) return undefined;

  const { output } = result;
  const reasons = Array.isArray(output.reasons) ? output.reasons.slice(0, MAX_REASONS) : [];
  const checks = checkStates(bundle).slice(0, MAX_CHECKS);
  const measuredFrom =
    output.tripped && typeof output.baseline === "number" ? output.baseline : previous.value;

  return {
    status,
    cause: "evidence",
    summary: `${labelOf(program)} ${summaryOf(status, output)}`,
    reasons: reasons.map((reason) =>
      clip(typeof reason === "string" ? reason : JSON.stringify(reason), REASON_LENGTH),
    ),
    commit: bundle.release?.commit,
    before: measuredFrom,
    after: currentOf(output),
    ...movement(graph, bundle, previous.seen),
    ...(checks.length > 0 ? { checks } : {}),
  };
}

/** `failedBefore` counts the failed runs in a row before this one. */
export function errorAlert(program: Program, run: Run, failedBefore: number): Body | undefined {
  const base = { cause: "errors" as const, evidence: [] };

  if (run.error === undefined) {
    const summary = `${labelOf(program)} runs again`;

    return failedBefore >= ERRORS_BEFORE_ALERT
      ? { ...base, status: "resolved", summary, reasons: [] }
      : undefined;
  }

  // The error itself stays in the run, where a purge can reach any text that it quotes.
  const reasons = [
    `Its last ${ERRORS_BEFORE_ALERT} runs failed. See \`recall program runs ${program.id}\`.`,
  ];
  const summary = `${labelOf(program)} keeps failing`;

  return failedBefore + 1 === ERRORS_BEFORE_ALERT
    ? { ...base, status: "firing", summary, reasons }
    : undefined;
}
