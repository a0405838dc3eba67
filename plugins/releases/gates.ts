import {
  actKey,
  actOf,
  type Context,
  clip,
  completedCommit,
  DECLARATION,
  EDGE,
  type Entry,
  fail,
  type Graph,
  isObject,
  oneLine,
  ownPolicy,
  PROGRAMS,
  type Program,
  type ProgramSpec,
  programSpecSchema,
  provider,
  RELEASE,
  type ReleaseParams,
  type Report,
  releaseOf,
  type StoredRecord,
  sameCommit,
  tellDrift,
} from "../sdk/index.js";

const REASON_LENGTH = 500;

export type Gate = Program & { release: ReleaseParams };

export function specOf({ value }: StoredRecord): ProgramSpec {
  return programSpecSchema().parse(isObject(value) ? value.spec : undefined);
}

export function tellDriftOf(
  context: Context,
  { spec }: Program,
  policyDigest: string | undefined,
): void {
  const policy = context.read((graph) => ownPolicy(graph, context));

  if (policy?.project === releaseOf(spec)?.project) tellDrift(context, policy, policyDigest);
}

export async function declaredGate(
  context: Context,
  name: string,
  policyDigest?: string,
): Promise<Gate> {
  const program = (await provider(context, PROGRAMS)).find(name);
  const release =
    releaseOf(program.spec) ??
    fail("usage", `That program is not a gate that ${DECLARATION} declares.`, {
      field: "gate",
      remedy: "Declare it there, and run `recall release apply`.",
    });

  if (!program.enabled)
    fail("program_disabled", `The gate ${release.name} is disabled, or no longer declared.`, {
      remedy: `See that ${DECLARATION} has it, and run \`recall release apply\`.`,
    });
  tellDriftOf(context, program, policyDigest);

  return { ...program, release };
}

/** The records of a gate's acts on a commit, or with none, of its freezes. The latest come first. */
export function recordsOn(graph: Graph, program: string, commit?: string): StoredRecord[] {
  return graph.records
    .list(RELEASE, { linkedTo: actKey(program, commit) })
    .filter(({ facts }) => commit === undefined || sameCommit(String(facts?.commit), commit));
}

export function liveFreezes(graph: Graph, program: string): StoredRecord[] {
  return recordsOn(graph, program).filter(
    (record) => (actOf(record).until ?? Infinity) > graph.now,
  );
}

/** Why an act was withdrawn or rolled back, if that is what the entry did. */
export function undoingReason(entry: Entry | undefined): string | undefined {
  const reason =
    (entry?.action === "withdraw" || entry?.action === "rollback") && entry.content?.reason;

  return reason ? clip(oneLine(reason), REASON_LENGTH) : undefined;
}

/** What an act links to, so that the gate finds it and its worker is woken. */
export function linksOf(program: string, commit?: string): StoredRecord["links"] {
  return [
    { target: program, role: "gate" },
    { target: actKey(program, commit), role: "about" },
  ];
}

/** Every check that has reported on a member of the gate's bundle. */
export function checksUnder(graph: Graph, { hyperedgeId }: Program): ReturnType<Graph["checks"]> {
  const members = graph.records.get(EDGE, hyperedgeId)?.links ?? [];

  return members.flatMap(({ target }) => graph.checks(target));
}

export function reportsOn(graph: Graph, gate: Program, commit: string): Report[] {
  return checksUnder(graph, gate).flatMap((reports) => reports.conclusion(commit)?.reports ?? []);
}

/** A short id opens no gate for the full one, so it is completed from the verdicts where they can. */
export function fullCommit(graph: Graph, gate: Program, typed: string): string {
  return completedCommit(typed, reportsOn(graph, gate, typed));
}
