import * as z from "zod";
import { type Block, round } from "../../sdk/index.js";

const CUTOFFS = [1, 3, 5, 10];

/** No metric looks further down a list than this. */
export const DEPTH = 10;

const SHOWN = ["any@1", "any@5", "all@5", "ndcg@5", "any@10", "all@10", "ndcg@10"];

export type Metrics = Record<string, number>;

export const metricsSchema = () => z.record(z.string(), z.number());

export const scoresSchema = () => z.object({ questions: z.int(), metrics: metricsSchema() });

/** As LongMemEval computes it: the first two places both count in full. */
function discounted(relevant: boolean[]): number {
  return relevant.reduce((sum, is, at) => sum + (is ? 1 / Math.max(1, Math.log2(at + 1)) : 0), 0);
}

/** How well one ranking holds the items that it should. */
export function measure(ranking: readonly string[], gold: ReadonlySet<string>): Metrics {
  const relevant = ranking
    .slice(0, DEPTH)
    .map((id, at) => gold.has(id) && ranking.indexOf(id) === at);

  const metrics = CUTOFFS.flatMap((k) => {
    const top = relevant.slice(0, k);
    const found = top.filter(Boolean).length;
    const ideal = Array.from({ length: Math.min(k, gold.size) }, () => true);

    return Object.entries({
      [`any@${k}`]: Number(found > 0),
      [`all@${k}`]: Number(found === gold.size),
      [`recall@${k}`]: found / gold.size,
      [`ndcg@${k}`]: discounted(top) / discounted(ideal),
    });
  });
  const first = relevant.indexOf(true);

  return { ...Object.fromEntries(metrics), mrr: first < 0 ? 0 : 1 / (first + 1) };
}

export function scoresOf(measured: readonly Metrics[]): { questions: number; metrics: Metrics } {
  const meanOf = (name: string): number =>
    round(measured.reduce((sum, each) => sum + (each[name] ?? 0), 0) / measured.length, 4);
  const names = Object.keys(measured[0] ?? {});

  return {
    questions: measured.length,
    metrics: Object.fromEntries(names.map((name) => [name, meanOf(name)])),
  };
}

export function table(rows: { name: string; questions: number; metrics: Metrics }[]): Block {
  return {
    columns: ["", "questions", ...SHOWN],
    rows: rows.map(({ name, questions, metrics }) => [
      name,
      questions,
      ...SHOWN.map((metric) => metrics[metric]?.toFixed(3)),
    ]),
  };
}
