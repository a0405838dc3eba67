import * as z from "zod";
import { closedObject, defineOperation } from "../../sdk/index.js";
import { reportBlocks, reportSchema, runBenchmark } from "./benchmark.js";
import { qaBlocks, qaSchema } from "./qa/report.js";
import { qaInput, qaSettings } from "./qa/settings.js";

const BENCHMARK = {
  description: "It indexes in memory, and touches neither the store nor your own chats.",
  access: "read",
  storeAccess: () => "none" as const,
  permission: "read",
  local: true,
} as const;

function searchInput(official: string) {
  return {
    file: z.string().min(1).describe("The benchmark's JSON file"),
    official: z.boolean().default(false).describe(official),
    hybrid: z.boolean().default(false).describe("Fuse keywords with the embedding model"),
  };
}

export const locomo = defineOperation({
  name: "eval.locomo",
  summary: "Score chat search on a file of the LoCoMo benchmark, beside plain BM25",
  ...BENCHMARK,
  input: () => closedObject(searchInput("Changes nothing: it has one setting")),
  output: reportSchema,
  async run({ file, official, hybrid }, context) {
    const histories = (await import("./locomo.js")).locomoHistories(file, context.now());

    return {
      benchmark: "locomo",
      official,
      ...(await runBenchmark(histories, { hybrid }, context)),
    };
  },
  cli: { arguments: ["file"], examples: ["eval locomo locomo.json"] },
  view: reportBlocks,
});

export const longMemEval = defineOperation({
  name: "eval.longmemeval",
  summary:
    "Score chat search on a file of the LongMemEval benchmark, and a model's answers from it",
  ...BENCHMARK,
  description:
    `${BENCHMARK.description} With --qa, each reply is saved as it arrives, and the same ` +
    "command goes on from where it stopped.",
  input: () =>
    closedObject({
      ...searchInput("Index only the user's turns, and score the questions answered in those"),
      ...qaInput(),
    }),
  output: () => reportSchema().extend({ qa: qaSchema().optional() }),
  async run({ file, official, hybrid, ...request }, context) {
    const settings = qaSettings(request);
    const exam = settings && (await import("./qa/exam.js")).startExam(settings, context);
    const histories = (await import("./longmemeval.js")).longMemEvalHistories(file, official);
    const scores = await runBenchmark(histories, { hybrid, read: exam?.take }, context);

    return { benchmark: "longmemeval", official, ...scores, ...(exam && { qa: exam.report() }) };
  },
  failure: ({ qa }) => (qa && qa.unscored > 0 ? { code: "model_unavailable" } : undefined),
  cli: {
    arguments: ["file"],
    // So that Ctrl-C lets a reply that is on its way be saved.
    untilStopped: true,
    examples: [
      "eval longmemeval longmemeval.json --official",
      "eval longmemeval longmemeval.json --qa gpt-4o --judge gpt-4o --openai https://api.openai.com/v1 --key-env OPENAI_API_KEY",
    ],
  },
  view: (report) => [...reportBlocks(report), ...(report.qa ? qaBlocks(report.qa) : [])],
});
