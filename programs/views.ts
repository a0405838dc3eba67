import {
  type Block,
  heldBlocks,
  isObject,
  issueBlocks,
  type Program,
  type Run,
  type Span,
  type Standing,
  shortId,
  toned,
} from "../plugins/sdk/index.js";

const SHOWN_ELSEWHERE = ["status", "passed", "reasons", "programId", "name", "current"];

export function statusSpan(status: unknown): Span {
  if (typeof status !== "string") return undefined;

  return toned(
    status === "pass" ? "good" : status === "fail" ? "bad" : "warn",
    status.toUpperCase(),
  );
}

function scalar(value: unknown): Span {
  return typeof value === "string" || typeof value === "number" ? value : JSON.stringify(value);
}

export function outputBlocks(label: string, output: Record<string, unknown>): Block[] {
  const reasons = Array.isArray(output.reasons) ? output.reasons : [];
  const isGate = "averageEffectiveConfidence" in output;
  const fields = Object.entries(output).filter(
    ([key, value]) =>
      value !== undefined &&
      (key !== "checks" || !isGate) &&
      (!SHOWN_ELSEWHERE.includes(key) || (key === "current" && !output.score)),
  );

  return [
    { line: [statusSpan(output.status), toned("strong", label)] },
    ...reasons.map((reason) => ({ line: ["-", scalar(reason)] })),
    ...(isGate ? checkTable(output.checks) : []),
    { fields: fields.map(([key, value]) => [key, scalar(value)]) },
  ];
}

export function outcomeBlocks(
  label: string,
  { output, error }: Pick<Run, "output" | "error">,
): Block[] {
  return output ? outputBlocks(label, output) : [{ line: [toned("bad", "ERROR"), label, error] }];
}

export function runTable(runs: Run[]): Block {
  return {
    columns: ["run", "program", "when", "trigger", "status", "value", "note"],
    rows: runs.map(({ id, programId, createdAt, trigger, output, error }) => [
      shortId(id),
      shortId(programId),
      createdAt,
      trigger,
      output ? statusSpan(output.status) : toned("bad", "ERROR"),
      scalar(output?.current),
      output?.tripped ? toned("warn", "tripped") : error,
    ]),
    empty: "No runs yet.",
  };
}

export function programBlocks(program: Standing<Program>): Block[] {
  if ("held" in program) return heldBlocks(program);

  const { spec } = program;

  return [
    { line: [toned("strong", program.name ?? "Program"), toned("muted", program.id)] },
    {
      fields: [
        ["operation", spec.operation],
        ["params", JSON.stringify(spec.params)],
        ["description", spec.description],
        ["schedule", spec.schedule && Object.values(spec.schedule).join(" ")],
        ["alerts", spec.alerts && (spec.alerts.join(", ") || "none")],
        ["bundle", program.hyperedgeId],
        ["version", program.version],
        ["state", program.enabled ? toned("good", "enabled") : toned("warn", "disabled")],
      ],
    },
    ...(spec.source === undefined ? [] : [{ text: spec.source }]),
    ...issueBlocks("warning", program.warnings ?? []),
  ];
}

export function programTable(programs: Program[]): Block {
  return {
    columns: ["program", "name", "operation", "bundle", "state"],
    rows: programs.map((program) => [
      shortId(program.id),
      program.name,
      program.spec.operation,
      shortId(program.hyperedgeId),
      program.enabled ? "enabled" : toned("warn", "disabled"),
    ]),
    empty: "No programs yet. Add one with `recall program add`.",
  };
}

function checkTable(checks: unknown): Block[] {
  const rows = (Array.isArray(checks) ? checks : []).filter(isObject).map((state) => {
    const { check, verdict = "awaited", commit, runUrl } = state;
    const tone = verdict === "verified" ? "good" : verdict === "refuted" ? "bad" : "warn";

    return [scalar(check), toned(tone, String(verdict)), scalar(commit), scalar(runUrl)];
  });

  return rows.length > 0 ? [{ columns: ["check", "verdict", "commit", "run"], rows }] : [];
}

export function gateBlocks({ commit, standing, ...output }: Record<string, unknown>): Block[] {
  const label = String(output.name ?? shortId(String(output.programId)));
  const ofCommit = commit === null ? "" : `, of the commit ${commit}`;
  const about = standing ? `the standing evidence${ofCommit}` : `the commit ${commit}`;

  return outputBlocks(label, { about, ...output });
}
