import type * as z from "zod";
import { type Context, parseQuery, plural, type searchOutput } from "../../sdk/index.js";
import type { QueryReader } from "../words/find.js";
import { searchCells, type searchInput } from "../words/search.js";
import { cellSource, modelNeighbours, unembedded } from "./cells.js";
import { tryQueryVector } from "./embedder.js";
import { hashedNeighbours } from "./hashed.js";

interface Basis {
  /** What was fused with the keywords. */
  vectors: "model" | "hashed" | "none";
  model?: string;
}

export async function semanticSearch(
  input: z.output<ReturnType<typeof searchInput>>,
  context: Context,
): Promise<z.output<ReturnType<typeof searchOutput>> & Basis> {
  let basis: Basis = { vectors: "none" };

  const read: QueryReader = async (text, asOf) => {
    const query = await parseQuery(text, asOf ?? context.now());
    if (query.terms.length === 0) return query;

    const vector = await tryQueryVector(text, cellSource(context), context);
    if (vector === null) return query;

    basis = vector ? { vectors: "model", model: vector.model } : { vectors: "hashed" };
    if (!vector) return { ...query, neighbours: hashedNeighbours(query.terms) };

    const behind = context.read((graph) => unembedded(graph, vector.model), {
      asOf,
      project: input.project,
    });

    if (behind > 0) {
      context.notice(
        `Only keywords can find ${plural(behind, "cell")} until \`recall embed\` runs.`,
      );
    }

    return { ...query, neighbours: modelNeighbours(vector) };
  };

  return { ...(await searchCells(input, context, read)), ...basis };
}
