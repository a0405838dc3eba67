import {
  type Context,
  GLOBAL_PROJECT,
  type Graph,
  type Prepared,
  type Program,
  type ProgramProposal,
  SEVERAL_PROJECTS,
  type WriteInput,
} from "../../plugins/sdk/index.js";
import { actorOf, labelOf, PLUGIN } from "../program.js";
import { isForeign } from "../spec.js";
import type { Reads } from "./bundle.js";

const DERIVED_STATED = 0.7;
/** Below the default, so that a program's notes do not crowd out what they are about. */
const DERIVED_IMPORTANCE = 0.2;

function toWrite(
  graph: Graph,
  program: Program,
  { project, withheld }: { project?: string; withheld: boolean },
  proposal: ProgramProposal,
): WriteInput[] {
  const slot = `${program.id}/${proposal.slot}`;

  if (proposal.withdraw) {
    const holder = graph.slotHolder(PLUGIN, slot);
    const standing = holder !== undefined && graph.status(holder) === "active";

    return standing ? [{ type: "withdraw", ref: holder, reason: proposal.title }] : [];
  }

  const title = `${labelOf(program)}: ${proposal.title}`;
  const { supports, contradicts, concerns } = proposal;

  return [
    {
      type: "cell",
      proposal: {
        slot,
        importance: DERIVED_IMPORTANCE,
        actor: { kind: "program" },
        intent: { kind: "witness" },
        content: { title, body: proposal.body },
        scope: { project },
        evidence: {
          source_refs: [`recall://program/${program.id}`],
          supports,
          contradicts,
          concerns,
        },
        // Only somebody else's code can quote what it was shown.
        policy: withheld && isForeign(program.spec) ? { allow_background_use: false } : {},
        confidence: { value: DERIVED_STATED },
        provenance: { origin: `program:${program.spec.operation}`, produced_by: actorOf(program) },
      },
    },
  ];
}

/** Takes a run's proposals through the hooks, as the program's own actor and a mere writer. */
export function prepareDerived(
  context: Context,
  program: Program,
  { projects, withheld }: Reads,
  proposals: ProgramProposal[],
): Promise<Prepared> {
  const [first, second] = projects.filter((name) => name !== GLOBAL_PROJECT);
  const project = second === undefined ? first : SEVERAL_PROJECTS;
  const writes = context.read((graph) =>
    proposals.flatMap((proposal) => toWrite(graph, program, { project, withheld }, proposal)),
  );

  return context.prepare(writes, {
    as: { actor: actorOf(program), role: "writer" },
    slotScope: "plugin",
  });
}
