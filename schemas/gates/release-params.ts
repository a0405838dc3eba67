import type { FreezeWindow } from "./freeze-window.js";
import type { GateStatus } from "./news.js";

export interface RequiredCheck {
  check: string;
  /** The cell that its verdicts bear on. */
  cell: string;
  /** The digest of the rules that they must have been judged by. */
  policy: string;
  maxAge?: string;
  maxAgeMs?: number;
  shards?: number;
  metrics: string[];
}

/** A declared gate's `params.release`. Only `release apply` writes it. */
export interface ReleaseParams {
  name: string;
  project: string;
  /** The cell that `gate:NAME` stands for. */
  cell: string;
  checks: RequiredCheck[];
  /** `cells` are all that the earlier gate, and those before it, rest on. */
  after: { gate: string; program: string; cells: string[]; from?: string[] }[];
  approvals?: { count: number; from?: string[] };
  freeze: FreezeWindow[];
  override: { by?: string[]; maxFor: string; maxForMs: number };
}

/** One row of a declared gate's answer. */
export interface Requirement {
  kind: "check" | "after" | "approvals" | "freeze" | "claim" | "rollback" | "restore";
  name: string;
  status: GateStatus;
  /** A sentence without its full stop. */
  detail: string;
  /** The ids of the verdicts, acts or cells that it rests on. */
  evidence: string[];
  runUrl?: string;
  /** What would meet it. */
  command?: string;
}

/** The declared gate's own params, if the program is one. */
export function releaseOf({
  operation,
  params,
}: {
  operation: string;
  params: object;
}): ReleaseParams | undefined {
  return operation === "gate" ? (params as { release?: ReleaseParams }).release : undefined;
}
