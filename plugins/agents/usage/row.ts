import * as z from "zod";

export const rowSchema = () =>
  z.object({
    agent: z.string(),
    operation: z.string(),
    calls: z.int(),
    failed: z.int(),
    totalMs: z.number(),
    lastAt: z.string(),
  });

export type UsageRow = z.infer<ReturnType<typeof rowSchema>>;
