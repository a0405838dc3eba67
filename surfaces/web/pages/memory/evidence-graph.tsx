import type { VNode } from "preact";
import { oneLine } from "../../../../schemas/text.js";
import type { Cell } from "../../../library/index.js";
import { actorName } from "../../actor.js";
import type { Client } from "../../client.js";
import { figure, Text, type Tone } from "../../parts.js";
import { cellRoute } from "../../route.js";
import type { Voice, Why } from "./confidence.js";
import { plainWord } from "./words.js";

const VOICES_PER_SIDE = 4;
const MAX_NEIGHBOURS = 6;

const OUTGOING = [
  ["contradicts", "bad"],
  ["concerns", "warn"],
  ["supports", "good"],
  ["depends_on", "info"],
  ["supersedes", "muted"],
] as const;

interface Node {
  title: string;
  caption: string;
  tone: Tone;
  cellId?: string;
  /** Sets the line's thickness. An edge that moves no number is dashed. */
  weight?: number;
}

function rest(count: number, what: string, tone: Tone): Node[] {
  return count > 0 ? [{ title: `${count} more`, caption: what, tone }] : [];
}

/** The cells that this one speaks about. */
export async function neighboursOf(client: Client, { evidence }: Cell): Promise<Node[]> {
  const edges = OUTGOING.flatMap(([kind, tone]) =>
    evidence[kind].map((ref) => ({ kind, tone, ref })),
  );

  const nodes = await Promise.all(
    edges.slice(0, MAX_NEIGHBOURS).map(async ({ kind, tone, ref }): Promise<Node> => {
      const cell = await client.call("cell.show", { ref });

      return {
        title: "title" in cell ? cell.title : cell.handle,
        caption: `this note ${plainWord(kind)}`,
        tone,
        cellId: cell.id,
        weight: kind === "depends_on" || kind === "supersedes" ? undefined : 0.5,
      };
    }),
  );

  return [...nodes, ...rest(edges.length - nodes.length, "that it speaks about", "muted")];
}

function voiceNodes(voices: Voice[], sign: "+" | "−", tone: Tone): Node[] {
  const nodes = voices
    .slice(0, VOICES_PER_SIDE)
    .map(({ id, kind, verdict, title, actor, weight }) => ({
      title: kind === "verdict" ? `Check: ${title}` : title,
      caption: `${plainWord(verdict ?? kind)} ${sign}${weight} · ${actorName(actor)}`,
      tone: kind === "concerns" ? "warn" : tone,
      cellId: kind === "verdict" ? undefined : id,
      weight,
    }));

  return [
    ...nodes,
    ...rest(voices.length - nodes.length, sign === "+" ? "for it" : "against it", tone),
  ];
}

function Nodes({ nodes, name }: { nodes: Node[]; name: string }): VNode {
  return (
    <ul class="nodes" aria-label={name}>
      {nodes.map(({ title, caption, tone, cellId }) => {
        const Tag = cellId ? "a" : "div";

        return (
          <li class={tone}>
            <Tag class="node" href={cellId && cellRoute(cellId)} title={oneLine(title)}>
              <small>{caption}</small>
              <Text>{title}</Text>
            </Tag>
          </li>
        );
      })}
    </ul>
  );
}

/** Nodes are all one height, so each line's end is known without measuring anything. */
function Lines({ nodes, outgoing }: { nodes: Node[]; outgoing?: boolean }): VNode {
  const middle = nodes.length / 2;

  return (
    <svg
      class="lines"
      viewBox={`0 0 1 ${nodes.length}`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      {nodes.map(({ tone, weight }, index) => {
        const ends = [index + 0.5, middle + (index + 0.5 - middle) / (2 * nodes.length)];
        const [from, to] = outgoing ? ends.toReversed() : ends;

        return (
          <path
            class={tone}
            d={`M0 ${from} C.5 ${from} .5 ${to} 1 ${to}`}
            stroke-width={1.5 + 3 * (weight ?? 0)}
            stroke-dasharray={weight === undefined ? "4 4" : undefined}
          />
        );
      })}
    </svg>
  );
}

/** Left to right: what speaks about the cell, the cell, and what it speaks about. */
export function EvidenceGraph(props: { cell: Cell; why: Why; neighbours: Node[] }): VNode {
  const { cell, why, neighbours } = props;
  const voices = [
    ...voiceNodes(why.challengers, "−", "bad"),
    ...voiceNodes(why.supporters, "+", "good"),
  ];

  return (
    <figure class="graph">
      {voices.length > 0 && (
        <div class="fan">
          <Nodes nodes={voices} name="What speaks about it" />
          <Lines nodes={voices} />
        </div>
      )}
      <div class={`node subject ${why.broken ? "bad" : "info"}`}>
        <small>{cell.handle}</small>
        <strong>{figure(why.effective)}</strong>
        {voices.length === 0 && <small>Nothing supports or challenges it.</small>}
      </div>
      {neighbours.length > 0 && (
        <div class="fan">
          <Lines nodes={neighbours} outgoing />
          <Nodes nodes={neighbours} name="What it speaks about" />
        </div>
      )}
    </figure>
  );
}
