import * as z from "zod";
import {
  type Contract,
  closedObject,
  defineSolver,
  plural,
} from "../../../../plugins/sdk/index.js";
import { brief } from "../../checks.js";
import {
  demandAtMost,
  demandInside,
  demandLength,
  demandOneOf,
  demandShape,
  denseMatrix,
  entryList,
  vector,
} from "../../fields.js";
import { anneal } from "./annealer/index.js";
import { enumerate } from "./enumerate.js";
import { BITS, energyOf, merged, type Qubo, SPINS, type Term, termsOf } from "./qubo.js";
import { verifyAssignment } from "./verify.js";

const EXACT_SIZE = 22;
const MAX_SIZE = 100_000;
const MAX_DENSE = 2000;

const modelFields = () => ({
  matrix: denseMatrix(MAX_DENSE).optional().describe("Square; both triangles count"),
  terms: entryList().optional().describe("[i, j, weight] from 0, in place of matrix"),
  size: z.int().min(1).max(MAX_SIZE).optional().describe("Default: what the terms name"),
  method: z
    .enum(["auto", "anneal"])
    .default("auto")
    .describe(`auto is exact up to ${EXACT_SIZE} variables`),
  sweeps: z.int().min(1).max(1_000_000).default(300),
  restarts: z.int().min(1).max(10_000).default(16),
});

type Model = Qubo & { method: "auto" | "anneal"; sweeps: number; restarts: number };

function modelOf(
  input: z.output<z.ZodObject<ReturnType<typeof modelFields>>>,
  fields?: number[],
): Model {
  const { matrix, terms: given, size: stated, ...schedule } = input;
  demandOneOf({ matrix, terms: given });

  const terms = given ?? [];
  const named = terms.reduce((most, [i, j]) => Math.max(most, i + 1, j + 1), 1);
  const size = stated ?? matrix?.length ?? fields?.length ?? named;

  demandAtMost(size, MAX_SIZE, "The number of variables");
  if (matrix) demandShape("matrix", matrix, size, size);
  if (fields) demandLength("fields", fields, size);
  demandInside("terms", terms, size, size);

  if (matrix) return { size, terms: termsOf(matrix, fields), ...schedule };

  const linear = fields?.map((weight, i): Term => [i, i, weight]) ?? [];

  return { size, terms: merged([...terms, ...linear]), ...schedule };
}

function contractOf({ size, method }: Model): Contract {
  return { kind: method === "auto" && size <= EXACT_SIZE ? "exact" : "heuristic" };
}

const isSmall = (model: Model): boolean => contractOf(model).kind === "exact";

/** Puts 2x − 1 for each spin, and drops the constant. */
function quboTerms(isingTerms: Term[]): Term[] {
  const terms = isingTerms.flatMap(([i, j, weight]): Term[] =>
    i === j
      ? [[i, i, 2 * weight]]
      : [
          [i, j, 4 * weight],
          [i, i, -2 * weight],
          [j, j, -2 * weight],
        ],
  );

  return merged(terms);
}

const shared = {
  version: "2",
  limit: "100,000 variables and 1,000,000 terms, or a matrix of 2,000 rows",
  verifiedBy: "the energy, and a second full search if exact",
  contracts: ["exact", "heuristic"],
  csv: { field: "matrix", shape: "matrix" },
  contract: contractOf,
  describe: ({ size }: Model, { energy }: { energy: number }) =>
    `energy ${brief(energy)} over ${plural(size, "variable")}`,
} as const;

export const qubo = defineSolver<Model, { x: number[]; energy: number }>({
  ...shared,
  name: "qubo",
  summary: "Minimise xᵀQx over variables that are 0 or 1",
  example: {
    matrix: [
      [-1, 2, 0],
      [0, -1, 2],
      [0, 0, -1],
    ],
  },
  input: () => closedObject(modelFields()).transform((input) => modelOf(input)),
  output: () => z.object({ x: z.array(z.number()), energy: z.number() }),
  async solve(model, options) {
    const x = isSmall(model) ? enumerate(model) : await anneal(model, BITS, model, options);

    return { status: "solved", result: { x, energy: energyOf(model.terms, x) } };
  },
  verify: (model, result, contract) => verifyAssignment(model, BITS, result, contract),
});

export const ising = defineSolver<Model, { spins: number[]; energy: number }>({
  ...shared,
  name: "ising",
  summary: "Minimise Σ Jᵢⱼsᵢsⱼ + Σ hᵢsᵢ over spins that are −1 or 1",
  example: { terms: [[0, 1, 1]], fields: [0.5, 0] },
  input: () =>
    closedObject({
      ...modelFields(),
      fields: vector(MAX_SIZE).optional().describe("h. A weight on the diagonal adds to it"),
    }).transform(({ fields, ...input }) => modelOf(input, fields)),
  output: () => z.object({ spins: z.array(z.number()), energy: z.number() }),
  async solve(model, options) {
    const spins = isSmall(model)
      ? enumerate({ ...model, terms: quboTerms(model.terms) }).map((x) => 2 * x - 1)
      : await anneal(model, SPINS, model, options);

    return { status: "solved", result: { spins, energy: energyOf(model.terms, spins) } };
  },
  verify: (model, { spins, energy }, contract) =>
    verifyAssignment(model, SPINS, { x: spins, energy }, contract),
});
