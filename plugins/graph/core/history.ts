import * as z from "zod";
import {
  type Change,
  cellSchema,
  changes,
  closedObject,
  defineOperation,
  firstOf,
  type Graph,
  type Hit,
  hit,
  hitSchema,
  hitTable,
  limitSchema,
  parseTimes,
  refSchema,
  shortId,
  toIso,
  toned,
} from "../../sdk/index.js";
import { projectField, READ } from "../declarations.js";

/** Every version that a correction links to this one, forwards or backwards. */
function versions(graph: Graph, id: string): Set<string> {
  const later = new Set([id]);
  const earlier = new Set([id]);

  for (const cell of later) {
    for (const source of graph.incoming(cell, "supersedes")) later.add(source);
    for (const source of graph.incoming(cell, "contradicts")) later.add(source);
  }

  for (const cell of earlier) {
    for (const { kind, target } of graph.outgoing(cell)) {
      if (kind === "supersedes" || kind === "contradicts") earlier.add(target);
    }
  }

  return new Set([...earlier, ...later]);
}

/** A correction that was itself refuted, or only hinted at, has not taken the old version's place. */
function currentOf(graph: Graph, lineage: Hit[]): string | null {
  const [current] = lineage
    .filter(({ status }) => status === "active")
    .map(({ id }) => graph.assess(id))
    .reverse()
    .sort((a, b) => Number(a.broken) - Number(b.broken) || b.effective - a.effective);

  return current?.id ?? null;
}

export const history = defineOperation({
  name: "history",
  summary: "Show a cell's earlier and later versions, oldest first",
  ...READ,
  input: () => closedObject({ ref: refSchema.describe("Any version of the cell") }),
  output: () =>
    z.object({
      id: z.string(),
      /** The active version that is believed most, and of equals the newest. */
      current: z.string().nullable(),
      lineage: z.array(hitSchema()),
      events: z.array(
        z.object({
          at: z.string(),
          actor: z.string(),
          action: z.string(),
          cellId: z.string(),
          journalId: z.string(),
          reason: z.string().optional(),
          rolledBackBy: z.string().optional(),
        }),
      ),
    }),
  run: ({ ref }, context) =>
    context.read((graph) => {
      const id = graph.resolve(ref, "ref");
      const entries = [...versions(graph, id)]
        .flatMap((cellId) => graph.entriesAbout(cellId).map((entry) => ({ cellId, entry })))
        .sort((a, b) => a.entry.seq - b.entry.seq);

      const lineage = entries
        .filter(({ entry }) => entry.action === "cell")
        .map(({ cellId }) => hit(graph, cellId));

      const events = entries.map(({ cellId, entry }) => ({
        at: toIso(entry.at),
        actor: entry.actor,
        action: entry.action === "cell" ? "admit" : entry.action,
        cellId,
        journalId: entry.id,
        reason:
          entry.action === "withdraw" || entry.action === "rollback"
            ? entry.content?.reason
            : undefined,
        rolledBackBy: graph.rolledBackBy(entry.id),
      }));

      return { id, current: currentOf(graph, lineage), lineage, events };
    }),
  cli: { arguments: ["ref"], examples: ["history 6eba1114"] },
  view: ({ lineage, events }) => [
    hitTable(lineage, ""),
    { text: "" },
    {
      columns: ["entry", "when", "actor", "action", "cell", "reason"],
      rows: events.map((e) => [
        shortId(e.journalId),
        e.at,
        e.actor,
        e.rolledBackBy ? toned("muted", `${e.action} (rolled back)`) : e.action,
        shortId(e.cellId),
        e.reason,
      ]),
    },
  ],
});

export const diff = defineOperation({
  name: "diff",
  summary: "List what was added, updated and retracted since a time",
  ...READ,
  input: () =>
    closedObject({
      since: z.string().describe("Such as 2026-03-01, 36h or friday"),
      until: z.string().optional().describe("The end of the period (default: now)"),
      project: projectField(),
      limit: limitSchema(1000),
    }),
  output() {
    const cells = z.array(cellSchema().extend({ changedBy: z.string(), changedAt: z.string() }));

    return z.object({ added: cells, updated: cells, retracted: cells, truncated: z.boolean() });
  },
  async run({ project, limit, ...times }, context) {
    const { since = 0, until } = await parseTimes(times, context.now());
    const found = context.read((graph) => firstOf(changes(graph, { since, until }), limit + 1), {
      project,
    });

    const cellsThatWere = (wanted: Change["change"]) =>
      found
        .slice(0, limit)
        .flatMap(({ change, cell, ...who }) => (change === wanted ? { ...cell, ...who } : []));

    return {
      added: cellsThatWere("added"),
      updated: cellsThatWere("updated"),
      retracted: cellsThatWere("retracted"),
      truncated: found.length > limit,
    };
  },
  cli: { examples: ["diff --since friday"] },
  view: ({ truncated, ...groups }) => [
    {
      columns: ["change", "when", "by", "cell", "title"],
      rows: Object.entries(groups).flatMap(([change, cells]) =>
        cells.map((cell) => [change, cell.changedAt, cell.changedBy, cell.handle, cell.title]),
      ),
      empty: "Nothing changed.",
    },
    ...(truncated ? [{ line: [toned("warn", "There is more. Raise --limit to see it.")] }] : []),
  ],
});
