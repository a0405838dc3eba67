import * as z from "zod";
import {
  type Block,
  clip,
  type Entry,
  type Graph,
  shortId,
  toIso,
  toned,
} from "../../sdk/index.js";
import { describeEntry } from "./views.js";

const SUMMARY_LENGTH = 120;

export const entryRowSchema = () =>
  z.object({
    id: z.string(),
    actor: z.string(),
    action: z.string(),
    targetId: z.string(),
    createdAt: z.string(),
    summary: z.string(),
    rolledBackBy: z.string().optional(),
  });

export type EntryRow = z.infer<ReturnType<typeof entryRowSchema>>;

export function toEntryRow(graph: Graph, entry: Entry): EntryRow {
  return {
    id: entry.id,
    actor: entry.actor,
    action: entry.action === "record" ? entry.data.family : entry.action,
    targetId: entry.targetId,
    createdAt: toIso(entry.at),
    summary: clip(describeEntry(graph, entry), SUMMARY_LENGTH),
    rolledBackBy: graph.rolledBackBy(entry.id),
  };
}

export function entryTable(rows: EntryRow[], empty: string): Block {
  return {
    columns: ["entry", "when", "actor", "action", "subject"],
    rows: rows.map((row) => [
      shortId(row.id),
      row.createdAt,
      row.actor,
      row.rolledBackBy ? toned("muted", `${row.action} (rolled back)`) : row.action,
      row.summary,
    ]),
    empty,
  };
}
