// A query that is no words, but a cell's handle, the start of its id, or a commit.
import { CHECKED_CELLS, type Context, type Graph, MIN_PREFIX, parseRef } from "../../sdk/index.js";

const ID = RegExp(`^[\\da-f][\\da-f-]{${MIN_PREFIX - 1},63}$`);
const MAX_NAMED = 1000;
/** The lengths to which people and tools cut a commit's id. */
const COMMIT_LENGTHS = [7, 8, 9, 10, 12, 64];

export interface Named {
  cells: string[];
  /** How a note that mentions it may have spelt it. */
  spellings: string;
}

function cellsStartingWith(graph: Graph, prefix: string, kind = ""): string[] {
  return graph.sql
    .all<{ id: string }>(
      `SELECT id FROM cells_v1 WHERE id >= :prefix AND id < :prefix || '~' AND :kind IN ('', 'cell', kind)
       LIMIT ${MAX_NAMED}`,
      { prefix, kind },
    )
    .map(({ id }) => id);
}

/** Undefined where the query names nothing, and is to be searched for as words. */
export async function namedBy(
  query: string,
  context: Context,
  asOf?: number,
): Promise<Named | undefined> {
  const { idPrefix, kind } = parseRef(query);
  if (/\s/.test(query.trim()) || !ID.test(idPrefix)) return undefined;

  const [checkedCells] = kind === undefined ? await context.extensions(CHECKED_CELLS) : [];

  return context.read(
    (graph) => {
      const { commits = [], cells: checked = [] } = checkedCells?.(graph, idPrefix) ?? {};
      const cells = [...new Set([...cellsStartingWith(graph, idPrefix, kind), ...checked])]
        .filter((id) => graph.has(id))
        .slice(0, MAX_NAMED);
      const forms = [idPrefix, ...commits].flatMap((id) =>
        COMMIT_LENGTHS.map((length) => id.slice(0, length)),
      );

      return cells.length + commits.length > 0
        ? { cells, spellings: [...new Set(forms)].join(" ") }
        : undefined;
    },
    { asOf },
  );
}
