import type { Graph, Sql } from "../../plugins/sdk/index.js";
import { listPrograms } from "../program.js";
import { isForeign } from "../spec.js";
import { shortTitle } from "./bundle.js";
import { scrubRuns } from "./history.js";

/** Anything shorter would match by chance. */
const MIN_LENGTH = 4;
const MATCHED_LENGTH = 40;

/**
 * The cells of custom programs that quote a title or tag of these cells, which is all the text
 * that a program is shown. The built-in operations never copy any.
 */
export function derivedCopies(graph: Graph, cellIds: string[]): string[] {
  const quotes = cellIds
    .filter((id) => graph.has(id) && graph.status(id) !== "purged")
    .map((id) => graph.cell(id))
    .flatMap((cell) => [shortTitle(cell.title), ...Object.values(cell.tags).flat()])
    .filter((text) => text.length >= MIN_LENGTH)
    .map((text) => text.slice(0, MATCHED_LENGTH).toLowerCase());
  if (quotes.length === 0) return [];

  return graph.sql
    .all<{ id: string }>("SELECT id FROM cells_v1 WHERE actor GLOB 'program:*'")
    .map(({ id }) => graph.cell(id))
    .filter((cell) => /^program:(?:custom$|.*\/)/.test(cell.provenance.origin ?? ""))
    .filter((cell) =>
      quotes.some((quote) => `${cell.title}\n${cell.body}`.toLowerCase().includes(quote)),
    )
    .map((cell) => cell.id);
}

/** A custom program that saw a purged cell starts again from no state. */
function resetCustomState(graph: Graph, sql: Sql, cellId: string): void {
  const builtIn = listPrograms(graph)
    .filter(({ spec }) => !isForeign(spec))
    .map(({ id, version }) => `${id} ${version}`);

  sql.run(
    `UPDATE program_state SET state = 'null', revision = revision + 1
     WHERE program_id || ' ' || version NOT IN (SELECT value FROM json_each(:builtIn))
       AND (instr(seen, :cellId)
         OR program_id IN (SELECT program_id FROM program_runs WHERE instr(input, :cellId)))`,
    { cellId, builtIn: JSON.stringify(builtIn) },
  );
}

/** Clears the operational tables of a purged cell's text. */
export function eraseCopies(graph: Graph, sql: Sql, cellId: string): void {
  resetCustomState(graph, sql, cellId);
  scrubRuns(sql, cellId);
}
