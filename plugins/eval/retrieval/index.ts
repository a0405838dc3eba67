import * as z from "zod";
import {
  type Block,
  closedObject,
  defineOperation,
  definePlugin,
  PLUGIN_API_VERSION,
  plural,
  toned,
  VERSION,
} from "../../sdk/index.js";
import type { Metrics } from "./metrics.js";
import { type BenchmarkReport, benchmarkSchema, casesReportSchema, casesSchema } from "./shapes.js";

const SHOWN = ["any@1", "any@5", "all@5", "any@10", "all@10", "ndcg@10"];

function table(rows: { name: string; questions: number; metrics: Metrics }[]): Block {
  return {
    columns: ["", "questions", ...SHOWN],
    rows: rows.map(({ name, questions, metrics }) => [
      name,
      questions,
      ...SHOWN.map((metric) => metrics[metric]?.toFixed(3)),
    ]),
  };
}

function benchmarkBlocks(report: BenchmarkReport): Block[] {
  const { questions, metrics, baseline, model, dropped } = report;

  return [
    table([
      { name: model ? `Recall with ${model}` : "Recall", questions, metrics },
      { name: "plain BM25", questions, metrics: baseline },
    ]),
    { text: "" },
    table(report.groups),
    { line: [toned("muted", `The benchmark's rules leave out ${plural(dropped, "question")}.`)] },
  ];
}

function benchmark<const Name extends "locomo" | "longmemeval">(
  name: Name,
  about: { title: string; official: string },
) {
  return defineOperation({
    name: `eval.${name}`,
    summary: `Score chat search on a file of the ${about.title} benchmark, beside plain BM25`,
    description: "It indexes in memory, and touches neither the store nor your own chats.",
    access: "read",
    storeAccess: () => "none",
    permission: "read",
    local: true,
    input: () =>
      closedObject({
        file: z.string().min(1).describe("The benchmark's JSON file"),
        official: z.boolean().default(false).describe(about.official),
        hybrid: z.boolean().default(false).describe("Fuse keywords with the embedding model"),
      }),
    output: benchmarkSchema,
    async run({ file, official, hybrid }, context) {
      const { runBenchmark } = await import("./benchmark.js");
      const histories =
        name === "locomo"
          ? (await import("./locomo.js")).locomoHistories(file, context.now())
          : (await import("./longmemeval.js")).longMemEvalHistories(file, official);

      return { benchmark: name, official, ...(await runBenchmark(histories, hybrid, context)) };
    },
    cli: { arguments: ["file"], examples: [`eval ${name} ${name}.json`] },
    view: benchmarkBlocks,
  });
}

const search = defineOperation({
  name: "eval.search",
  summary: "Score search on your own questions and their paraphrases",
  description: "A case is {query, expect, paraphrases?, project?}. It expects cells or chats.",
  access: "read",
  permission: "read",
  local: true,
  input: () =>
    closedObject({
      cases: casesSchema().describe("The cases, as an array or JSON Lines"),
      semantic: z.boolean().default(false).describe("Find cells with `semantic`, not `search`"),
    }),
  output: casesReportSchema,
  run: async (input, context) => (await import("./cases.js")).scoreCases(input, context),
  cli: { document: "cases", examples: ["eval search --json cases.json"] },
  view: ({ groups, misses, ...all }) => [
    table([{ name: "all", ...all }, ...groups]),
    ...misses.map(({ query, missing }) => ({
      line: [toned("warn", "missed:"), query, toned("muted", missing.join(" "))],
    })),
  ],
});

export const retrievalEvalPlugin = definePlugin({
  name: "retrieval-eval",
  version: VERSION,
  apiVersion: PLUGIN_API_VERSION,
  description: "Scores search on LoCoMo, LongMemEval and your own cases",
  requires: ["chats"],
  operations: [
    benchmark("locomo", { title: "LoCoMo", official: "Changes nothing: it has one setting" }),
    benchmark("longmemeval", { title: "LongMemEval", official: "Index only the user's turns" }),
    search,
  ],
});
