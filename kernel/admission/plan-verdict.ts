import { demand } from "../../schemas/caller.js";
import {
  fail,
  isTracked,
  type Json,
  MAX_COMMIT_LEAD_MS,
  parse,
  parseIsoTime,
  type Verdict,
  verdictMetadataSchema,
  withoutNulls,
} from "../../schemas/index.js";
import type { VerdictData } from "../../schemas/journal/entry.js";
import type { Planning } from "./plan.js";

/** What is known of a verdict from its edge. The first that is `possible` is the default. */
interface Carrier {
  check: string;
  possible: readonly Verdict[];
  targets: string[];
}

/** The numbers that the journal keeps of a verdict's metadata. */
export function verdictOf(raw: Json, carrier: Carrier, { caller, graph }: Planning): VerdictData {
  const metadata = parse(verdictMetadataSchema(), withoutNulls(raw, 1), "metadata");
  const { check = carrier.check, commit, checkerReport: detail } = metadata;
  const verdict = carrier.possible.find((each) => each === (metadata.verdict ?? each));

  if (!verdict) {
    const message = `An edge of this kind cannot carry the verdict \`${metadata.verdict}\`.`;

    fail("invalid_input", message, {
      field: "metadata.verdict",
      remedy: "Use a kind that ends in -supports, -contradicts or -inconclusive to match it.",
    });
  }

  const committedAt = metadata.committedAt ? parseIsoTime(metadata.committedAt) : undefined;

  if (committedAt !== undefined && committedAt > graph.now + MAX_COMMIT_LEAD_MS) {
    fail("invalid_input", "A commit time in the future would mask every later verdict.", {
      field: "metadata.committedAt",
    });
  }

  if (detail?.retires) demand(caller, "admin", "Retiring a check");

  const tracked = isTracked({ ...metadata, verdict });

  return { check, verdict, commit, committedAt, tracked, targets: carrier.targets, detail };
}
