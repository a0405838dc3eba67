import * as z from "zod";
import type { Context } from "../../sdk/index.js";
import {
  asOfSchema,
  closedObject,
  hit,
  limitSchema,
  parseTimes,
  projectSchema,
  type searchOutput,
  withCorrections,
  wordSchema,
} from "../../sdk/index.js";
import type { CellQuery } from "./cell-query.js";
import { bestMatches } from "./rank.js";

export function projectFilterSchema() {
  return projectSchema.optional().describe("Only this project and global cells");
}

export function kindSchema() {
  return wordSchema.optional().describe("Only cells of this kind");
}

export function searchInput() {
  return closedObject({
    query: z.string().describe("Words, identifiers or a question"),
    limit: limitSchema(10),
    kind: kindSchema(),
    project: projectFilterSchema(),
    since: z.string().optional().describe("Only cells created from this time on"),
    until: z.string().optional().describe("Only cells created up to this time"),
    asOf: asOfSchema(),
    superseded: z.boolean().default(false).describe("Also list the replaced cells that match"),
  });
}

/** `read` turns the input's text into the query to rank by. */
export async function searchCells(
  input: z.output<ReturnType<typeof searchInput>>,
  context: Context,
  read: (asOf: number | undefined) => Promise<CellQuery>,
): Promise<z.output<ReturnType<typeof searchOutput>>> {
  const { kind, limit } = input;
  const { asOf, since, until } = await parseTimes(input, context.now());
  const query = await read(asOf);

  const results = context.read(
    (graph) =>
      withCorrections(graph, bestMatches(graph, query, { kind, since, until }, limit))
        .filter(({ id }) => input.superseded || graph.status(id) === "active")
        .slice(0, limit)
        .map(({ id, score, corrects }) => ({ ...hit(graph, id), score, corrects })),
    { asOf, project: input.project },
  );

  return { query: input.query, results };
}
