import * as z from "zod";
import { closedObject, lazy } from "../sdk/index.js";

export const SETTINGS_FILE = "recall.lattice.json";

export const FINDING_KINDS = [
  "cycle",
  "broken-import",
  "broken-use",
  "reachable-stub",
  "cyclic-hotspot",
  "stub",
  "hotspot",
  "dead-code",
] as const;

export type FindingKind = (typeof FINDING_KINDS)[number];

const patterns = () => z.array(z.string().trim().min(1, "must not be empty")).default([]);

/** What a repository may say about itself. None of it names a command. */
export const settingsSchema = lazy(() =>
  closedObject({
    $schema: z.string().optional(),
    exclude: patterns(),
    entries: patterns(),
    sinks: patterns(),
    cycles: z.enum(["eager", "all"]).default("eager"),
    failOn: z
      .array(z.enum(FINDING_KINDS).exclude(["hotspot", "cyclic-hotspot"]))
      .default(["cycle", "broken-import", "broken-use", "reachable-stub"]),
  }),
);

export type Settings = z.infer<ReturnType<typeof settingsSchema>>;
