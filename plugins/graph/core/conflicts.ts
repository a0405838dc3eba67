import * as z from "zod";
import {
  cellSchema,
  closedObject,
  defineOperation,
  type Graph,
  limitSchema,
  toned,
} from "../../sdk/index.js";

const conflictSchema = () =>
  cellSchema()
    .pick({ id: true, handle: true, title: true, actor: true, effectiveConfidence: true })
    .extend({ challengedBy: z.array(z.string()) });

/** The ids of active cells that are now contradicted or refuted, the latest challenged first. */
function* contestedCells(graph: Graph): Generator<string> {
  const { condition, params } = graph.where({ active: true });
  const rows = graph.sql.iterate<{ id: string }>(
    `SELECT id FROM (
       SELECT target, seq AS challenge FROM relations_v1 WHERE kind = 'contradicts' AND live = 1
       UNION ALL SELECT cell, seq FROM verdicts_v1 WHERE verdict = 'refuted'
     ) CROSS JOIN cells_v1 AS cells ON cells.id = target
     WHERE ${condition} GROUP BY id ORDER BY max(challenge) DESC`,
    params,
  );

  for (const { id } of rows) {
    if (graph.assess(id).challengers.some((voice) => voice.kind !== "concerns")) yield id;
  }
}

export const conflicts = defineOperation({
  name: "conflicts",
  summary: "List the active cells that are contradicted or refuted, the latest first",
  access: "read",
  permission: "read",
  remote: "projects",
  tool: { set: "graph" },
  input: () => closedObject({ limit: limitSchema(50) }),
  output: () => z.object({ conflicts: z.array(conflictSchema()), more: z.boolean() }),
  run: ({ limit }, context) =>
    context.read((graph) => {
      const found: z.infer<ReturnType<typeof conflictSchema>>[] = [];

      for (const id of contestedCells(graph)) {
        if (found.length === limit) return { conflicts: found, more: true };

        const { handle, title, actor, effectiveConfidence } = graph.cell(id);
        const challengedBy = graph
          .assess(id)
          .challengers.filter((voice) => voice.kind !== "concerns")
          .map((voice) => voice.check ?? voice.actor);

        found.push({ id, handle, title, actor, effectiveConfidence, challengedBy });
      }

      return { conflicts: found, more: false };
    }),
  cli: { examples: ["conflicts"] },
  view: (output) => [
    {
      columns: ["cell", "eff", "against", "title"],
      rows: output.conflicts.map((cell) => [
        cell.handle,
        cell.effectiveConfidence.toFixed(2),
        toned("warn", cell.challengedBy.join(", ")),
        cell.title,
      ]),
      empty: "Nothing is contradicted or refuted.",
    },
    ...(output.more
      ? [{ line: [toned("muted", "There are more: recall conflicts --limit N")] }]
      : []),
  ],
});
