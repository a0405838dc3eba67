import * as z from "zod";
import { issueSchema, labelSchema } from "../../sdk/index.js";
import { entryShape, rowSchema } from "../notes/fields.js";

const MAX_ENTRIES = 5000;

export function packSchema() {
  return rowSchema({
    name: labelSchema(100).regex(/^\P{Cf}*$/u, "must not hold invisible characters"),
    description: z.string().max(2000).optional(),
    version: z.union([labelSchema(64), z.number()], 'expected text, such as "1.0.0"'),
    author: labelSchema(200).optional(),
    entries: z
      .array(rowSchema(entryShape()))
      .min(1, "must not be empty")
      .max(MAX_ENTRIES, `is over the limit of ${MAX_ENTRIES}`),
  });
}

export type Pack = z.infer<ReturnType<typeof packSchema>>;

/** The value of a pack's record. */
export function manifestSchema() {
  return z.object({
    name: z.string(),
    version: z.string(),
    description: z.string().optional(),
    author: z.string().optional(),
    project: z.string(),
    /** Who installed this version. */
    installedBy: z.string(),
  });
}

export function installedPackSchema() {
  return manifestSchema().extend({ installedAt: z.string(), entries: z.int() });
}

export function packChangeSchema() {
  return manifestSchema()
    .pick({ name: true, version: true, project: true })
    .extend({
      previousVersion: z.string().optional(),
      added: z.int(),
      updated: z.int(),
      removed: z.int(),
      unchanged: z.int(),
      /** Entries that somebody had forgotten or replaced, and that stay so. */
      skipped: z.int(),
      warnings: z.array(issueSchema()),
    });
}

export type Manifest = z.infer<ReturnType<typeof manifestSchema>>;
export type InstalledPack = z.infer<ReturnType<typeof installedPackSchema>>;
export type PackChange = z.infer<ReturnType<typeof packChangeSchema>>;
