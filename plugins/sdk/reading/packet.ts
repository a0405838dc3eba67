import * as z from "zod";

export const SECTIONS = [
  "objective",
  "compiler_state",
  "relevant_memory",
  "active_beliefs",
  "conflicts",
  "risks",
  "tasks",
  "standing_programs",
  "stale_or_low_trust",
  "expansion_handles",
] as const;

export type Section = (typeof SECTIONS)[number];

export function packetSchema() {
  return z.object({
    task: z.string(),
    /** The packet itself. The budget applies to this. */
    text: z.string(),
    sections: z.record(z.string(), z.array(z.string())),
    /** The ids of the cells shown, in the order of the text. */
    cells: z.array(z.string()),
    leftOut: z.int(),
    words: z.int(),
    characters: z.int(),
    tokens: z.int(),
  });
}

export type Packet = z.infer<ReturnType<typeof packetSchema>>;
