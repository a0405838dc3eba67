import * as z from "zod";
import {
  bounded,
  type Context,
  checkDepth,
  checkDoubts,
  closedObject,
  fail,
  type Graph,
  lazy,
  messageOf,
  PROGRAM_OPERATIONS,
  type Program,
  type ProgramInput,
  type ProgramOperation,
  type ProgramResult,
  type ProgramSpec,
  parse,
  provider,
  restoreDoubts,
  runOutputSchema,
  SANDBOX,
  type SandboxResult,
  schemaProblem,
} from "../../plugins/sdk/index.js";
import { isProvided, paramsOf, targetsOf } from "../spec.js";
import { type Reads, snapshot } from "./bundle.js";
import type { Standpoint } from "./state.js";

const ids = z.array(z.string()).optional();

const proposalSchema = lazy(() =>
  closedObject({
    slot: z.enum(["witness", "concern"]),
    title: z.string().optional(),
    body: z.string().optional(),
    supports: ids,
    contradicts: ids,
    concerns: ids,
    withdraw: z.boolean().optional(),
  }).refine((proposal) => proposal.withdraw || proposal.title?.trim(), "needs a title"),
);

const resultSchema = closedObject({
  output: runOutputSchema,
  state: z.unknown().optional(),
  proposals: z
    .array(proposalSchema())
    .refine((all) => new Set(all.map(({ slot }) => slot)).size === all.length, "one for each slot")
    .default([]),
  alert: z.enum(["firing", "resolved", "notice", "none"]).optional(),
});

export type Result = ProgramResult<Record<string, unknown>>;

export type Evaluation = Result | Extract<SandboxResult, { error: string }>;

export type Runnable = Pick<Program, "id" | "hyperedgeId" | "spec">;

export function inputFor(
  graph: Graph,
  program: Runnable,
  previous?: Pick<Standpoint, "state" | "projects">,
): { input: ProgramInput; reads: Reads } {
  const { bundle, reads } = snapshot(graph, program);
  const { state = null, projects = [] } = previous ?? {};

  return {
    input: { bundle, params: paramsOf(program.spec), state, now: graph.now },
    reads: { ...reads, projects: [...new Set([...reads.projects, ...projects])] },
  };
}

function checkResult(json: string, spec: ProgramSpec): Evaluation {
  try {
    const raw: unknown = JSON.parse(json);
    checkDepth(raw);

    const result = parse(resultSchema, raw, "result");
    const allowed = targetsOf(spec);
    const named = result.proposals.flatMap((p) => [p.supports, p.contradicts, p.concerns]).flat();

    return named.every((id) => id === undefined || allowed.includes(id))
      ? result
      : { error: "A proposal names a cell whose id is not among the spec's `targets`." };
  } catch (error) {
    return { error: `Its result is malformed: ${messageOf(error)}` };
  }
}

async function providedOperation(
  context: Context,
  { operation }: ProgramSpec,
): Promise<ProgramOperation | undefined> {
  return (await context.extensions(PROGRAM_OPERATIONS))
    .flat()
    .find(({ name }) => name === operation);
}

/** The part of checking a new spec that only the plugin behind its operation can do. */
export async function checkProvided(context: Context, spec: ProgramSpec): Promise<void> {
  if (!isProvided(spec)) return;

  const { paramsSchema = {} } =
    (await providedOperation(context, spec)) ??
    fail("invalid_input", "operation: no enabled plugin provides it", {
      field: "operation",
      remedy: "See `recall plugin list`.",
    });
  const problem = await schemaProblem(paramsSchema, spec.params, "params");

  if (problem) fail("invalid_input", problem, { field: "params" });
}

/**
 * Somebody else's gate may look only for refutations, and a commit that was never checked has none.
 * So where checks bear on its members, it too opens for a commit only on complete evidence.
 */
function withCheckDoubts(result: Evaluation, { bundle, now }: ProgramInput): Evaluation {
  const applies = bundle.commit !== undefined && bundle.members.some((each) => each.checks.length);
  const reasons = bounded([
    ...(applies ? checkDoubts(bundle, {}, now) : []),
    ...restoreDoubts(bundle, () => true),
  ]);
  if ("error" in result || result.output.passed !== true || reasons.length === 0) return result;

  return {
    ...result,
    output: { ...result.output, passed: false, status: "inconclusive", reasons },
  };
}

/** Runs the program's function in the sandbox. It reads and writes nothing. */
export async function evaluate(
  context: Context,
  spec: ProgramSpec,
  input: ProgramInput,
): Promise<Evaluation> {
  const { source, operation } = spec;
  const { bundle, params, state, now } = input;
  const own = source === undefined ? { builtIn: operation } : { source };
  const code = isProvided(spec) ? (await providedOperation(context, spec))?.code : own;
  if (!code) return { error: `No enabled plugin provides ${operation}.` };

  const args = "builtIn" in code ? [input] : [bundle, params, state, now];
  const sandbox = await provider(context, SANDBOX);
  const answer = await sandbox.run({ code, input: JSON.stringify(args), now });
  const result = "error" in answer ? answer : checkResult(answer.json, spec);

  return "builtIn" in code ? result : withCheckDoubts(result, input);
}
