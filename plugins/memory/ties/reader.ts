import {
  type Bearing,
  type CheckoutReport,
  type Context,
  type Finding,
  type Graph,
  inert,
  lazy,
  type TieReader,
} from "../../sdk/index.js";
import { answererIn, SOURCES_OF } from "./check.js";
import { type CodeTie, originOf, parsePlace, parseTie, placeText } from "./tie.js";

/** The share of its score that a stale note keeps. */
const STALE_WEIGHT = 0.5;
const LABEL_LENGTH = 120;
const MAX_ABOUT = 100;

/** Part of a line's tag, which it must not close. */
function label(text: string): string {
  return inert(text, LABEL_LENGTH).replaceAll("[", "(").replaceAll("]", ")");
}

function withFolders(path: string): string[] {
  return path.split("/").map((_, at, names) => names.slice(0, at + 1).join("/"));
}

function pathOf({ path, lines, symbol }: CodeTie, now: string | undefined): string {
  return now && (lines ?? symbol) ? parsePlace(now).path : (now ?? path);
}

/** A remote caller without a report has no checkout: the server's own folder is nothing to it. */
export function tieReader(context: Context, report: CheckoutReport | undefined): TieReader {
  const questions = new Set<string>();
  const findings = new Map(Object.entries(report?.findings ?? {}));
  const answer = report || context.caller.remote ? undefined : answererIn(context.cwd);

  const projects = lazy(() => {
    const own = answer ? context.locate(context.cwd).project : report?.project;

    return own === undefined ? [] : context.projectNames(own);
  });
  const origins = lazy(() => projects().map(originOf));

  function ask(question: string): Finding {
    const finding = findings.get(question) ?? answer?.(question);

    if (finding) findings.set(question, finding);
    else if (report) questions.add(question);

    return finding ?? {};
  }

  /** Another repository may well have a file or a branch of the same name. */
  function tiesOf(graph: Graph, id: string) {
    const rows = graph.sql.all<{ tie: string; project: string }>(
      "SELECT tie, project FROM cells_v1 CROSS JOIN memory_ties USING (seq) WHERE id = ?",
      id,
    );

    return rows.flatMap(({ tie: key, project }) => {
      const tie = parseTie(key);
      const isHere = projects().includes(project) || origins().includes(tie?.origin ?? "");

      return tie ? [{ tie, isHere, ...(isHere ? ask(key) : {}) }] : [];
    });
  }

  function bearing(graph: Graph, id: string): Bearing {
    const ties = graph.sees(id) ? tiesOf(graph, id) : [];
    const reason = ties.find((each) => each.stale)?.stale;
    const stale = reason && label(reason);

    const branches = ties.flatMap(({ tie, merged, stale }) =>
      "branch" in tie && !merged && !stale ? `branch:${label(tie.branch)}` : [],
    );
    const [place] = ties.flatMap(({ tie, now }) =>
      "path" in tie && (now ?? tie.lines ?? tie.symbol)
        ? `about:${label(now ?? placeText(tie))}`
        : [],
    );

    return {
      weight: ties.some(({ hidden }) => hidden) ? 0 : stale ? STALE_WEIGHT : 1,
      stale,
      merged: ties.some(({ merged }) => merged),
      notes: [...branches, ...(stale ? [`stale: ${stale}`] : place ? [place] : [])],
    };
  }

  function about(graph: Graph, path: string): string[] {
    const places = withFolders(path);
    const { condition, params } = graph.where({ active: true });

    const tiedTo = (paths: string[]) =>
      graph.sql.all<{ id: string }>(
        `SELECT DISTINCT id, seq FROM memory_ties CROSS JOIN cells_v1 AS cells USING (seq)
         WHERE path IN (SELECT value FROM json_each(:paths)) AND ${condition}
         ORDER BY seq DESC LIMIT ${MAX_ABOUT}`,
        { ...params, paths: JSON.stringify(paths) },
      );
    const rows = [...tiedTo(places), ...tiedTo(ask(SOURCES_OF + path).paths ?? [])];

    return [...new Set(rows.map(({ id }) => id))].filter(
      (id) =>
        graph.sees(id) &&
        tiesOf(graph, id).some(
          ({ tie, isHere, now }) => isHere && "path" in tie && places.includes(pathOf(tie, now)),
        ),
    );
  }

  return { bearing, about, questions };
}
