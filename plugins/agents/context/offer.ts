import { firstOf, type Graph, inert, type Related, trustTag } from "../../sdk/index.js";
import { unaskedText } from "./withheld.js";

const MAX_PAIRS = 3;
const TEXT_LENGTH = 100;
const HOW =
  "If you know how a pair stands, call settle {id: the newer, other: the older, as: " +
  "replaces|contradicts|duplicate|both}.";

/** The latest pairs that nobody has settled, one to a line, and how to settle them. */
export function offerToSettle(graph: Graph, related: Related | undefined): string[] {
  const claim = (id: string): string => {
    const cell = graph.cell(id);

    return `${inert(unaskedText(cell), TEXT_LENGTH)} ${trustTag(cell, graph.assess(id), [])}`;
  };

  const lines = firstOf(related?.unsettled(graph) ?? [], MAX_PAIRS).map(
    ({ newer, older }) => `- newer: ${claim(newer)} older: ${claim(older)}`,
  );

  return lines.length > 0 ? [...lines, HOW] : [];
}
