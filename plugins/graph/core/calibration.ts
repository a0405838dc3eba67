import * as z from "zod";
import {
  type Calibration,
  calibrationSchema,
  closedObject,
  defineOperation,
  type Graph,
  NOT_INDEX_CELL,
  round,
} from "../../sdk/index.js";
import { READ } from "../declarations.js";

/** In points of a hundred, by which stated confidence may exceed the share that held. */
const TOLERANCE = 5;
/** Fewer claims than this say nothing about how an actor does when it is surest. */
const MIN_SUREST = 3;

interface BinRow {
  actor: string;
  tenth: number;
  count: number;
  stated: number;
  provenWrong: number;
  wrong: number;
  squaredError: number;
}

function sumOf(bins: BinRow[], column: Exclude<keyof BinRow, "actor">): number {
  return bins.reduce((total, bin) => total + bin[column], 0);
}

function scoreOf(bins: BinRow[]): { count: number; isOver: boolean; figures: string } {
  const count = sumOf(bins, "count");
  const said = Math.round((100 * sumOf(bins, "stated")) / count);
  const right = Math.round(100 * (1 - sumOf(bins, "wrong") / count));

  return { count, isOver: said - right > TOLERANCE, figures: `said ${said}%, right ${right}%` };
}

/** Many modest notes that nobody tested must not hide a few sure claims that failed. */
function judgementOf(bins: BinRow[]): Pick<Calibration, "overConfident" | "summary"> {
  const whole = scoreOf(bins);
  const surest = bins
    .map((_, from) => scoreOf(bins.slice(from)))
    .find(({ count, isOver }) => isOver && count >= MIN_SUREST);

  if (whole.isOver) return { overConfident: true, summary: `over-confident: ${whole.figures}` };

  return surest
    ? { overConfident: true, summary: `over-confident when surest: ${surest.figures}` }
    : { overConfident: false, summary: `not over-confident: ${whole.figures}` };
}

function recordOf(actor: string, bins: BinRow[], trust: number): Calibration {
  const cells = sumOf(bins, "count");

  return {
    actor,
    cells,
    provenWrong: sumOf(bins, "provenWrong"),
    meanStated: round(sumOf(bins, "stated") / cells),
    trust,
    brier: round(sumOf(bins, "squaredError") / cells),
    ...judgementOf(bins),
    resolved: cells,
    bins: bins.map(({ tenth, count, stated, wrong }) => ({
      from: tenth / 10,
      to: (tenth + 1) / 10,
      count,
      stated: round(stated / count),
      observed: round(1 - wrong / count),
    })),
  };
}

/** The cells with a standing refutation, also those that their authors have since ended. */
function refutedCells(graph: Graph): string[] {
  return graph.sql
    .all<{ cell: string }>("SELECT DISTINCT cell FROM verdicts_v1 WHERE verdict = 'refuted'")
    .map(({ cell }) => cell)
    .filter((id) => graph.checks(id).some((each) => each.conclusion()?.verdict === "refuted"));
}

/** Every actor's record at present. A cell's outcome is 0 while it is proven wrong or refuted. */
export function calibrations(graph: Graph): Calibration[] {
  const byActor = new Map<string, BinRow[]>();
  const rows = graph.sql.all<BinRow>(
    `WITH outcomes AS (
       SELECT actor, stated, wrong AS proven,
              wrong OR id IN (SELECT value FROM json_each(:refuted)) AS missed
       FROM cells_v1 AS cells WHERE status <> 'rolled_back' AND ${NOT_INDEX_CELL}
         AND (:limit IS NULL OR project IN (SELECT value FROM json_each(:limit))))
     SELECT actor, min(9, CAST(round(stated * 10, 6) AS INTEGER)) AS tenth, count(*) AS count,
            sum(stated) AS stated, sum(proven) AS provenWrong, sum(missed) AS wrong,
            sum((stated - 1 + missed) * (stated - 1 + missed)) AS squaredError
     FROM outcomes GROUP BY actor, tenth ORDER BY actor, tenth`,
    {
      limit: graph.limit ? JSON.stringify(graph.limit) : null,
      refuted: JSON.stringify(refutedCells(graph)),
    },
  );

  for (const row of rows) byActor.set(row.actor, [...(byActor.get(row.actor) ?? []), row]);

  return Array.from(byActor, ([actor, bins]) => recordOf(actor, bins, graph.trust(actor)));
}

export const calibration = defineOperation({
  name: "calibration",
  summary: "Show each actor's trust, Brier score and reliability",
  ...READ,
  input: () => closedObject({}),
  output: () => z.object({ actors: z.array(calibrationSchema()) }),
  run: (_, context) => ({ actors: context.read(calibrations) }),
  cli: { examples: ["calibration"] },
  view: ({ actors }) => [
    {
      columns: ["actor", "cells", "proven wrong", "mean stated", "trust", "brier", "record"],
      rows: actors.map((a) => [
        a.actor,
        a.cells,
        a.provenWrong,
        a.meanStated,
        a.trust,
        a.brier,
        a.summary,
      ]),
      empty: "Nobody has written anything yet.",
    },
    { text: "" },
    {
      columns: ["actor", "confidence", "cells", "mean stated", "held up"],
      rows: actors.flatMap(({ actor, bins }) =>
        bins.map((b) => [actor, `${b.from} to ${b.to}`, b.count, b.stated, b.observed]),
      ),
    },
  ],
});
