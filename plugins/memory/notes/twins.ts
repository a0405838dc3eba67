import {
  type Cell,
  claimText,
  digestOf,
  GLOBAL_PROJECT,
  type Graph,
  normalized,
} from "../../sdk/index.js";

interface Text {
  title?: string;
  body?: string;
}

/** Equal for texts that differ only in case, spacing or a closing full stop. */
export function textDigest({ title = "", body = "" }: Text): string {
  const text = normalized(claimText({ title: title.trim(), body })).toLowerCase();

  return digestOf(text.replace(/\s+/g, " ").replace(/\.$/, ""));
}

/** The cells that a project sees with this text, newest first. Some may have ended. */
export function twinIds(graph: Graph, text: Text, project: string): string[] {
  return graph.sql
    .all<{ id: string }>(
      `SELECT id FROM memory_notes CROSS JOIN cells_v1 AS cells USING (seq)
       WHERE digest = ? AND project IN (?, ?) ORDER BY seq DESC`,
      ...[textDigest(text), project, GLOBAL_PROJECT],
    )
    .map((row) => row.id)
    .filter((id) => graph.sees(id));
}

export function activeTwins(graph: Graph, text: Text, project: string): Cell[] {
  return twinIds(graph, text, project)
    .filter((id) => graph.status(id) === "active")
    .map((id) => graph.cell(id));
}

/** Each set of active cells in one project that have one text, oldest first. */
export function twinGroups(graph: Graph): string[][] {
  const { condition, params } = graph.where({ active: true });

  return graph.sql
    .all<{ ids: string }>(
      `SELECT json_group_array(id ORDER BY seq) AS ids
       FROM memory_notes CROSS JOIN cells_v1 AS cells USING (seq)
       WHERE digest IN (SELECT digest FROM memory_notes GROUP BY digest HAVING count(*) > 1)
         AND ${condition}
       GROUP BY digest, project HAVING count(*) > 1 ORDER BY max(seq) DESC`,
      params,
    )
    .map((row) => JSON.parse(row.ids));
}
