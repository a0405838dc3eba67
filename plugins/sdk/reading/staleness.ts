import { type Cell, parseIsoTime } from "../../../schemas/index.js";

const DAY_MS = 24 * 60 * 60 * 1000;
const FRESH_FOR_MS = { ephemeral: DAY_MS, volatile: 14 * DAY_MS, stable: Infinity };

/** The first moment at which a cell is stale, which may be never, and why. Expiry is left out. */
export function staleness(
  { policy, confidence: { stability } }: Pick<Cell, "policy" | "confidence">,
  createdAt: number,
): { from: number; reason: string } {
  const due = policy.reverify_after ? parseIsoTime(policy.reverify_after) : undefined;
  const aged = createdAt + FRESH_FOR_MS[stability] + 1;

  return due !== undefined && due <= aged
    ? { from: due, reason: "reverify_after" }
    : { from: aged, reason: stability };
}
