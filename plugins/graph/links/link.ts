import * as z from "zod";

export function linkSchema() {
  return z.object({
    id: z.string(),
    handle: z.string(),
    title: z.string(),
    status: z.string(),
    effectiveConfidence: z.number(),
    score: z.number(),
    reasons: z.array(z.string()),
  });
}

export type Link = z.infer<ReturnType<typeof linkSchema>>;
