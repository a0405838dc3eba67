import { defineOperation } from "../../plugins/sdk/index.js";
import { postedSchema } from "../verdict.js";
import { postedBlocks } from "../views.js";
import { compareInput } from "./input.js";

export const compare = defineOperation({
  name: "checker.compare",
  summary: "Judge a canary's latencies or error counts against a baseline's",
  description:
    "Run it again as the files grow: the chance of a wrong verdict stays at most 5%. " +
    "It exits 0 once the verdict is recorded, whatever the verdict.",
  access: "write",
  permission: "verdict",
  local: true,
  input: compareInput,
  output: postedSchema,
  run: async (input, context) => (await import("./post.js")).postComparison(input, context),
  cli: {
    arguments: ["check"],
    examples: [
      "checker compare canary --baseline old.csv --candidate new.csv --margin 10%",
      "checker compare canary --baseline old-errors.csv --candidate new-errors.csv --margin +0.002",
    ],
  },
  view: postedBlocks,
});
