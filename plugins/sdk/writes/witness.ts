import type { Context, Graph } from "../../../kernel/index.js";
import { type Block, issueBlocks, toned, type WriteInput } from "../../../schemas/index.js";
import { type AdmitResult, admitResult } from "./results.js";

/** Below the default, so that a report does not crowd out what it is about. */
const IMPORTANCE = 0.2;

export interface Witness {
  /** The calling plugin. The cell is written as `plugin:NAME`, in that plugin's slot. */
  plugin: string;
  slot: string;
  project: string | undefined;
  /** Without any, the standing witness is withdrawn. */
  content?: { title: string; body: string };
}

function writeFor(graph: Graph, witness: Witness, actor: string): WriteInput | undefined {
  const { plugin, slot, project, content } = witness;
  const id = graph.slotHolder(plugin, slot);
  const holder = id === undefined ? undefined : graph.cell(id);

  if (!content) {
    return holder?.status === "active"
      ? { type: "withdraw", ref: holder.id, reason: "Nothing is left to report." }
      : undefined;
  }

  // A report that somebody has dismissed stays dismissed until there is something new to say.
  const said = holder?.title === content.title && holder.body === content.body;
  const retired = (): boolean =>
    graph.entriesAbout(id ?? "").some((e) => e.action === "withdraw" && e.actor === actor);
  if (said && (holder.status === "active" || !retired())) return undefined;

  return {
    type: "cell",
    proposal: {
      slot,
      importance: IMPORTANCE,
      actor: { kind: "daemon" },
      intent: { kind: "witness" },
      content,
      scope: { project },
      provenance: { origin: plugin },
    },
  };
}

/**
 * Keeps one standing cell that reports a result, through admission. It has no edges, so it moves
 * no confidence. The answer is empty if that cell already says so.
 */
export async function fileWitness(context: Context, witness: Witness): Promise<AdmitResult[]> {
  const actor = `plugin:${witness.plugin}`;
  const write = context.read((graph) => writeFor(graph.whole(), witness, actor));
  if (!write) return [];

  const outcomes = await context.admit([write], {
    as: { actor, role: "writer" },
    slotScope: "plugin",
  });

  return context.read((graph) => outcomes.map((outcome) => admitResult(graph, outcome)));
}

export function derivedBlocks(derived: AdmitResult[]): Block[] {
  return derived.flatMap(({ node, held, issues }): Block[] => {
    if (held) return [{ line: [toned("warn", "Its report is held for review.")] }];
    if (!node) return issueBlocks("refused", issues);

    const verb = node.status === "active" ? "Filed" : "Withdrew";

    return [{ line: [toned("good", verb), node.handle, node.title] }];
  });
}
