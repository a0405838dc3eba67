import * as z from "zod";
import { AGENT_NAMES } from "../agents.js";

const APPLIES = ["always", "files", "request", "manual"] as const;

export function reportSchema() {
  const agents = z.array(z.enum(AGENT_NAMES));

  return z.object({
    root: z.string(),
    rules: z.array(
      z.object({
        path: z.string(),
        applies: z.enum(APPLIES),
        /** The globs or the description that bring it in. */
        when: z.string().optional(),
        private: z.boolean(),
        readBy: agents,
        missedBy: agents,
      }),
    ),
    written: z.array(z.string()),
    notes: z.array(z.string()),
  });
}

export type RulesReport = z.infer<ReturnType<typeof reportSchema>>;
