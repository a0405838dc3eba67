import * as z from "zod";
import { issueSchema } from "../../sdk/index.js";

const SHORT_COMMIT = 10;

export const ACTS = ["approve", "reject", "override", "freeze", "unfreeze"] as const;

export const PAST = {
  approve: "approved",
  reject: "rejected",
  override: "overrode",
  freeze: "froze",
  unfreeze: "unfroze",
};

/** One thing done to one gate. */
export const doneSchema = () =>
  z.object({
    act: z.enum(ACTS),
    gate: z.string(),
    project: z.string(),
    actor: z.string(),
    commit: z.string().optional(),
    reason: z.string().optional(),
    until: z.string().optional(),
    id: z.string(),
    journalId: z.string(),
    /** It had been said already, so nothing was written. */
    repeated: z.literal(true).optional(),
    warnings: z.array(issueSchema()),
  });

export type Done = z.infer<ReturnType<typeof doneSchema>>;

export function summaryOf({ act, gate, actor, commit, until }: Done): string {
  const what = commit ? `${gate} for ${commit.slice(0, SHORT_COMMIT)}` : gate;

  return `${actor} ${PAST[act]} ${what}${until ? ` until ${until}` : ""}`;
}
