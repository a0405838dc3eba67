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
import type { Start } from "./start.js";

const DERIVED_STATED = 0.7;
/** Below the default, so that a program's notes do not crowd out what they are about. */
const DERIVED_IMPORTANCE = 0.2;

interface Place {
  project?: string;
  withheld: boolean;
}

const slotOf = ({ id }: Program, { slot }: ProgramProposal): string => `${id}/${slot}`;
const titleOf = (program: Program, { title }: ProgramProposal): string =>
  `${labelOf(program)}: ${title}`;
const originOf = ({ spec }: Program): string => `program:${spec.operation}`;

function toWrite(
  context: Context,
  program: Program,
  { project, withheld }: Place,
  proposal: ProgramProposal,
): WriteInput[] {
  const slot = slotOf(program, proposal);

  if (proposal.withdraw) {
    return context.read((graph) => {
      const holder = graph.slotHolder(PLUGIN, slot);
      const standing = holder !== undefined && graph.status(holder) === "active";

      return standing ? [{ type: "withdraw", ref: holder, reason: proposal.title }] : [];
    });
  }

  const title = titleOf(program, proposal);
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
        provenance: { origin: originOf(program), produced_by: actorOf(program) },
      },
    },
  ];
}

function placeOf({ projects, withheld }: Reads): Place {
  const [first, second] = projects.filter((name) => name !== GLOBAL_PROJECT);

  return { project: second === undefined ? first : SEVERAL_PROJECTS, withheld };
}

/** Whether a built-in program's standing cell already says this, and bears on no other cell. */
export function isFiled(
  graph: Graph,
  { program, reads }: Start,
  proposal: ProgramProposal,
): boolean {
  const { withdraw, supports, contradicts, concerns, body = "" } = proposal;
  const aims = [supports, contradicts, concerns].some((targets) => targets?.length);
  if (withdraw || aims || isForeign(program.spec)) return false;

  const holder = graph.slotHolder(PLUGIN, slotOf(program, proposal));
  const cell = holder === undefined ? undefined : graph.cell(holder);

  return (
    cell?.status === "active" &&
    cell.title === titleOf(program, proposal) &&
    cell.body === body &&
    cell.provenance.origin === originOf(program) &&
    cell.scope.project === (placeOf(reads).project ?? GLOBAL_PROJECT) &&
    graph.outgoing(cell.id).every(({ kind }) => kind === "supersedes")
  );
}

/** Takes a run's proposals through the hooks, as the program's own actor and a mere writer. */
export async function prepareDerived(
  context: Context,
  { program, reads }: Start,
  proposals: ProgramProposal[] = [],
): Promise<Prepared | undefined> {
  const writes = proposals.flatMap((each) => toWrite(context, program, placeOf(reads), each));
  if (writes.length === 0) return undefined;

  return context.prepare(writes, {
    as: { actor: actorOf(program), role: "writer" },
    slotScope: "plugin",
  });
}
