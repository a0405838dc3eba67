import type * as z from "zod";
import { closedObject, defineSolver } from "../../../../plugins/sdk/index.js";
import { judgeErrors, WRONG_SIZE } from "../../checks.js";
import {
  demandAtMost,
  demandInside,
  demandOneOf,
  demandShape,
  denseMatrix,
  type Entry,
  entriesOf,
  entryList,
  invalid,
} from "../../fields.js";
import { at } from "../../vectors.js";
import { readProgram } from "../linear/files/read.js";
import {
  demandModerate,
  type Problem,
  problemFields,
  problemOf,
  programOf,
  signOf,
} from "../linear/program.js";
import { dualOutput, dualResult, shared } from "../linear/solvers.js";
import { faultOf } from "../linear/verify.js";
import { merged } from "../quadratic/qubo.js";
import { Symmetric } from "./cholesky.js";
import { KKT, kktResidual, solveConvex } from "./solve.js";

const MAX_VARIABLES = 2000;
/** How far below 0 an eigenvalue of P, scaled to a unit diagonal, may be put down to rounding. */
const ROUNDING = 1e-10;

function isConvex(squares: Entry[], size: number): boolean {
  const roots = new Float64Array(size);
  for (const [i, j, value] of squares) if (i === j) roots[i] = Math.sqrt(value);
  if (roots.some(Number.isNaN)) return false;

  const scaled = new Symmetric(size);
  for (let i = 0; i < size; i++) scaled.add(i, i, 1 + ROUNDING);

  for (const [i, j, value] of squares) {
    if (i !== j) scaled.add(j, i, value / (at(roots, i) * at(roots, j)));
  }

  return scaled.factor();
}

const input = () =>
  closedObject({
    quadratic: denseMatrix(1000).optional().describe("P, which adds ½xᵀPx to objective·x"),
    quadraticEntries: entryList()
      .optional()
      .describe("[i, j, value] from 0, in place of quadratic. Both triangles count"),
    ...problemFields(),
  }).transform(({ quadratic, quadraticEntries, ...rest }): Problem => {
    const size = rest.objective.length;
    const field = quadratic ? "quadratic" : "quadraticEntries";

    demandAtMost(size, MAX_VARIABLES, "The number of variables");
    demandOneOf({ quadratic, quadraticEntries });
    if (quadratic) demandShape(field, quadratic, size, size);

    const given = quadraticEntries ?? entriesOf(quadratic ?? []);
    demandInside(field, given, size, size);

    const squares = merged(given).map(
      ([i, j, value]): Entry => [i, j, i === j ? value : value / 2],
    );
    demandModerate(
      field,
      squares.map(([, , value]) => value),
    );

    const constrained = rest.matrix ?? rest.entries;
    const problem = { ...problemOf(constrained ? rest : { ...rest, matrix: [] }, []), squares };

    if (!isConvex(programOf(problem).squares, size)) {
      const [needed, shape] =
        signOf(problem) > 0 ? ["positive", "convex"] : ["negative", "concave"];

      invalid(field, `is not ${needed} semidefinite, so the objective is not ${shape}`);
    }

    return problem;
  });

export const qp = defineSolver<Problem, z.output<ReturnType<typeof dualOutput>>>({
  ...shared,
  name: "qp",
  version: "1",
  summary: "A convex quadratic program",
  limit: "2,000 variables and 100,000 rows",
  verifiedBy: "feasibility, and the duals",
  contracts: ["tolerance"],
  csv: { field: "quadratic", shape: "matrix" },
  example: {
    quadratic: [
      [2, 0],
      [0, 2],
    ],
    objective: [-2, -5],
    matrix: [[1, 1]],
    rowUpper: 2,
  },
  readFile: (text) => readProgram(text, "qp"),
  input,
  output: dualOutput,
  contract: () => KKT,
  async solve(problem) {
    const answer = await solveConvex(programOf(problem));

    return answer.status === "solved"
      ? { ...answer, result: dualResult(problem, answer.result) }
      : answer;
  },
  verify(problem, result, contract) {
    if (result.duals.length !== problem.rowLower.length) return WRONG_SIZE;

    const duals = result.duals.map((dual) => signOf(problem) * dual);

    return (
      faultOf(problem, result) ??
      judgeErrors([kktResidual(programOf(problem), result.x, duals)], contract, "the duals")
    );
  },
});
