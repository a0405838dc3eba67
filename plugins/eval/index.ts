import { defineBuiltIn } from "../sdk/index.js";
import { search } from "./retrieval/cases.js";
import { locomo, longMemEval } from "./retrieval/operations.js";
import { evalsPlugin } from "./suites/index.js";

const retrievalEvalPlugin = defineBuiltIn({
  name: "retrieval-eval",
  description: "Scores search on LoCoMo, LongMemEval and your own cases",
  requires: ["chats"],
  operations: [locomo, longMemEval, search],
});

export const evalPlugin = defineBuiltIn({
  name: "eval",
  description: "Measures what the store answers",
  parts: [evalsPlugin, retrievalEvalPlugin],
});
