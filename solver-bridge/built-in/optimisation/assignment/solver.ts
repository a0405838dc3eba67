import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../../plugins/sdk/index.js";
import { brief } from "../../checks.js";
import { demandShape, denseMatrix } from "../../fields.js";
import { at, sum } from "../../vectors.js";
import { demandModerate } from "../linear/program.js";
import { FREE, match } from "./match.js";
import { transposed, verifyMatching } from "./verify.js";

const MAX_SIZE = 2000;

export const assignment = defineSolver({
  name: "assignment",
  version: "1",
  summary: "The cheapest way to give each row a column of its own",
  limit: "2,000 rows and 2,000 columns",
  verifiedBy: "the duals",
  contracts: ["exact"],
  csv: { field: "cost", shape: "matrix" },
  example: {
    cost: [
      [4, 1, 3],
      [2, 0, 5],
      [3, 2, 2],
    ],
  },
  input: () =>
    closedObject({
      cost: denseMatrix(MAX_SIZE).describe("Of each row in each column. It need not be square"),
      sense: z.enum(["minimize", "maximize"]).default("minimize"),
    }).transform((problem) => {
      const { cost } = problem;
      demandShape("cost", cost, cost.length, cost[0]?.length ?? 0);
      for (const row of cost) demandModerate("cost", row);

      return problem;
    }),
  output: () =>
    z.object({
      columns: z
        .array(z.int().min(0).nullable())
        .describe("Each row's column, from 0. null if the columns run out"),
      objective: z.number(),
    }),
  contract: () => ({ kind: "exact" }),
  solve({ cost, sense }) {
    const tall = cost.length > (cost[0]?.length ?? 0);
    const { columnOf, rowOf, prices } = match(
      tall ? transposed(cost) : cost,
      sense === "maximize" ? -1 : 1,
    );
    const columns = Array.from(tall ? rowOf : columnOf, (each) => (each === FREE ? null : each));
    const objective = sum(columns.map((j, i) => (j === null ? 0 : at(cost[i] ?? [], j))));

    return { status: "solved", result: { columns, objective }, certificate: Array.from(prices) };
  },
  verify: (problem, result, _, certificate) => verifyMatching(problem, result, certificate),
  describe: ({ cost }, { objective }) =>
    `objective ${brief(objective)} over ${plural(cost.length, "row")}`,
});
