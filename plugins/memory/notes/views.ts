import {
  type Block,
  type Cell,
  heldBlocks,
  type Issue,
  issueBlocks,
  plural,
  toned,
} from "../../sdk/index.js";
import type { Forgotten } from "./forget.js";
import { memoryTable } from "./memory.js";

/** Such as `3 added, 1 removed`. */
export function tally(counts: Record<string, number>): string {
  const parts = Object.entries(counts).filter(([, count]) => count > 0);

  return parts.map(([name, count]) => `${count} ${name}`).join(", ");
}

export function outcomeBlocks(outcome: { reviewIds: string[]; warnings: Issue[] }): Block[] {
  return [
    ...outcome.reviewIds.flatMap((reviewId) => heldBlocks({ reviewId, warnings: [] })),
    ...issueBlocks("warning", outcome.warnings),
  ];
}

export function forgottenBlocks(result: Forgotten): Block[] {
  const { forgotten, matches, needsConfirmation } = result;
  if (!needsConfirmation) {
    return [memoryTable(forgotten, "Nothing was forgotten."), ...outcomeBlocks(result)];
  }

  return [
    {
      line: [
        toned("warn", "Nothing was forgotten:"),
        `${plural(matches.length, "memory", "memories")} match.`,
      ],
    },
    memoryTable(matches, ""),
    { line: ["Forget one by its id, or all of them by sending the query again with `confirm`."] },
  ];
}

export function stateBlocks(result: {
  project: string;
  state: Cell | null;
  trust?: string;
}): Block[] {
  const { project, state, trust } = result;
  if (!state) return [{ line: ["No state is saved for", project] }];

  // Quoted, so that no line of it can pass for Recall's own.
  const quoted = state.body.trim().replace(/^/gm, "> ");

  return [{ line: [`Saved at ${state.createdAt}`, trust] }, { text: quoted }];
}
