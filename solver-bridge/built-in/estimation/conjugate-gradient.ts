import * as z from "zod";
import {
  closedObject,
  defineSolver,
  plural,
  type SolverAnswer,
} from "../../../plugins/sdk/index.js";
import { brief, judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import {
  demandInside,
  demandOneOf,
  demandShape,
  denseMatrix,
  type Entry,
  entriesOf,
  entryList,
  invalid,
  list,
  MAX_VALUES,
  mismatch,
  summed,
  vector,
} from "../fields.js";
import { addAt, at, dot, largest, norm } from "../vectors.js";

const ASYMMETRY = 1e-10;

function demandSymmetric(field: string, entries: Entry[]): void {
  const mirrored = entries.map(([i, j, value]): Entry => [j, i, -value]);
  const slack = ASYMMETRY * largest(entries.map(([, , value]) => value));
  const odd = summed([...entries, ...mirrored]).find(([, , gap]) => Math.abs(gap) > slack);

  if (odd) invalid(field, `must be symmetric, and is not at row ${odd[0]}, column ${odd[1]}`);
}

const stencilSchema = () =>
  closedObject({
    grid: list(z.int().min(1), 3).describe("The points along each axis; the first runs fastest"),
    center: z.number(),
    neighbor: z.number().describe("The weight of each adjacent point. Beyond the grid is 0"),
  });

const problemSchema = () =>
  closedObject({
    rhs: vector().describe("b"),
    matrix: denseMatrix(1000).optional(),
    entries: entryList().optional().describe("[row, column, value] from 0, in both triangles"),
    stencil: stencilSchema().optional().describe("An operator on a grid, which is never stored"),
    tolerance: z.number().min(1e-14).max(0.1).default(1e-8).describe("Of |b − Ax| / |b|"),
    maxIterations: z.int().min(1).max(MAX_VALUES).default(10_000),
  }).transform(({ matrix, entries: given, ...problem }) => {
    const { rhs, stencil } = problem;
    const size = rhs.length;
    const points = stencil?.grid.reduce((product, each) => product * each) ?? size;

    demandOneOf({ matrix, entries: given, stencil });
    if (matrix) demandShape("matrix", matrix, size, size);
    if (given) demandInside("entries", given, size, size);
    if (points !== size) mismatch("stencil.grid", `has ${points} points, and needs ${size}`);

    const entries = summed(given ?? entriesOf(matrix ?? []));
    demandSymmetric(matrix ? "matrix" : "entries", entries);

    return { ...problem, entries };
  });

type Problem = z.output<ReturnType<typeof problemSchema>>;

/** All that the solver knows of the operator. */
function multiply({ entries, stencil }: Problem, x: Float64Array, product: Float64Array): void {
  for (let i = 0; i < x.length; i++) product[i] = (stencil?.center ?? 0) * at(x, i);
  for (const [i, j, value] of entries) addAt(product, i, value * at(x, j));
  if (!stencil) return;

  let stride = 1;

  for (const points of stencil.grid) {
    const block = stride * points;

    for (let start = 0; start < x.length; start += block) {
      for (let i = start + stride; i < start + block; i++) {
        addAt(product, i, stencil.neighbor * at(x, i - stride));
        addAt(product, i - stride, stencil.neighbor * at(x, i));
      }
    }

    stride = block;
  }
}

function solve(problem: Problem): SolverAnswer<{ x: number[]; iterations: number }> {
  const scale = norm(problem.rhs) || 1;
  const b = Float64Array.from(problem.rhs, (value) => value / scale);
  const x = new Float64Array(b.length);
  const product = new Float64Array(b.length);
  // Half the tolerance leaves room for the verifier's own rounding.
  const goal = (problem.tolerance / 2) ** 2;
  let iterations = 0;

  // The updated residual drifts from the true one, so each round starts from the true one.
  for (;;) {
    multiply(problem, x, product);

    const residual = b.map((value, i) => value - at(product, i));
    const direction = residual.slice();
    let squares = dot(residual, residual);

    if (squares <= goal) {
      return { status: "solved", result: { x: Array.from(x, (each) => each * scale), iterations } };
    }

    if (iterations >= problem.maxIterations) {
      const steps = plural(iterations, "iteration");
      const detail = `the relative residual is ${brief(Math.sqrt(squares))} after ${steps}`;

      return { status: "not_converged", detail };
    }

    do {
      multiply(problem, direction, product);

      const curvature = dot(direction, product);
      if (!(curvature > 0)) {
        return { status: "not_converged", detail: "the operator is not positive definite" };
      }

      const [step, before] = [squares / curvature, squares];

      for (let i = 0; i < x.length; i++) {
        addAt(x, i, step * at(direction, i));
        addAt(residual, i, -step * at(product, i));
      }

      squares = dot(residual, residual);

      for (let i = 0; i < x.length; i++) {
        direction[i] = at(residual, i) + (squares / before) * at(direction, i);
      }

      iterations += 1;
    } while (squares > goal && iterations < problem.maxIterations);
  }
}

/** Row by row, from each point's coordinates, so that it shares nothing with `multiply`. */
function residualOf({ rhs, entries, stencil }: Problem, x: number[]): Float64Array {
  const residual = Float64Array.from(rhs, (value, row) => {
    if (!stencil) return value;

    let [around, stride] = [0, 1];

    for (const points of stencil.grid) {
      const coordinate = Math.floor(row / stride) % points;
      if (coordinate > 0) around += at(x, row - stride);
      if (coordinate < points - 1) around += at(x, row + stride);
      stride *= points;
    }

    return value - stencil.center * at(x, row) - stencil.neighbor * around;
  });

  for (const [row, column, value] of entries) addAt(residual, row, -value * at(x, column));

  return residual;
}

export const conjugateGradient = defineSolver({
  name: "conjugate-gradient",
  version: "1",
  summary: "Solve Ax = b for a symmetric positive definite operator, by products alone",
  contracts: ["tolerance"],
  limit: "1,000,000 unknowns or entries; 1,000 dense rows",
  verifiedBy: "substitution",
  csv: { field: "matrix", shape: "matrix" },
  example: { stencil: { grid: [3], center: 2, neighbor: -1 }, rhs: [1, 0, 1] },
  input: problemSchema,
  output: () => z.object({ x: z.array(z.number()), iterations: z.int().optional() }),
  contract: ({ tolerance }) => ({
    kind: "tolerance",
    bound: tolerance,
    measure: "relative residual",
  }),
  solve,
  verify(problem, { x }: { x: number[] }, contract) {
    if (x.length !== problem.rhs.length) return WRONG_SIZE;

    const error = relative(norm(residualOf(problem, x)), norm(problem.rhs));

    return judgeErrors([error], contract, "substitution");
  },
  describe: ({ rhs }) => `${plural(rhs.length, "unknown")} solved for`,
});
