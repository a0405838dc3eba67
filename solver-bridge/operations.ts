import * as z from "zod";
import {
  CONTRACT_KINDS,
  closedObject,
  csvTargetSchema,
  defineOperation,
  MAX_SOLVE_MS,
  solverNameSchema,
} from "../plugins/sdk/index.js";
import { runResultSchema } from "./outcome.js";
import { listBlocks, runBlocks, showBlocks } from "./views.js";

const catalogue = () => import("./catalogue.js");
const registration = () => import("./external/register.js");

const solverName = () => solverNameSchema().describe("The solver's name");

const listingSchema = () =>
  z.object({
    name: z.string(),
    version: z.string(),
    summary: z.string(),
    contracts: z.array(z.enum(CONTRACT_KINDS)),
    external: z.boolean(),
  });

export type Listing = z.infer<ReturnType<typeof listingSchema>>;

const detailsSchema = () =>
  listingSchema().extend({
    /** JSON Schemas. */
    input: z.record(z.string(), z.unknown()),
    output: z.record(z.string(), z.unknown()),
    csv: csvTargetSchema().optional(),
    example: z.unknown().optional(),
  });

export type Details = z.infer<ReturnType<typeof detailsSchema>>;

export const list = defineOperation({
  name: "solver.list",
  summary: "List the solvers and their contracts",
  access: "read",
  permission: "read",
  remote: "projects",
  input: () => closedObject({}),
  output: () => z.object({ solvers: z.array(listingSchema()) }),
  run: async (_, context) => ({ solvers: await (await catalogue()).listSolvers(context) }),
  cli: { examples: ["solver list"] },
  view: ({ solvers }) => listBlocks(solvers),
});

export const show = defineOperation({
  name: "solver.show",
  summary: "Show a solver's input and output schemas, with an example",
  access: "read",
  permission: "read",
  remote: "projects",
  input: () => closedObject({ name: solverName() }),
  output: detailsSchema,
  async run({ name }, context) {
    const entry = await (await catalogue()).findSolver(context, name);

    return { ...entry.listing, ...entry.shapes() };
  },
  cli: { arguments: ["name"], examples: ["solver show qubo"] },
  view: showBlocks,
});

const runInput = () =>
  closedObject({
    name: solverName(),
    input: z.unknown().optional().describe("The problem, as `solver show` describes it"),
    csv: z
      .string()
      .optional()
      .describe("CSV for the problem's main field: the text, or on the command line a file"),
    column: z
      .array(z.string().trim().min(1))
      .default([])
      .describe("A column of the CSV to read, by name or by number from 1"),
    header: z.boolean().default(false).describe("The CSV's first row names its columns"),
    decimal: z.enum(["point", "comma"]).optional().describe("The CSV's decimal mark"),
    derive: z.boolean().default(false).describe("Admit the verified result as a claim"),
    fresh: z.boolean().default(false).describe("Solve it even if a claim holds the answer"),
    seed: z
      .int()
      .min(0)
      .max(2 ** 31 - 1)
      .default(1)
      .describe("Seeds a solver that uses chance"),
    timeoutMs: z
      .int()
      .min(1)
      .max(MAX_SOLVE_MS)
      .optional()
      .describe("The deadline of the whole run (default: 60000, or an external solver's own)"),
  });

export type RunInput = z.output<ReturnType<typeof runInput>>;

export const run = defineOperation({
  name: "solver.run",
  summary: "Solve a problem and verify the result",
  description: "It exits 0 only for a verified result, and writes nothing unless it derives.",
  access: "write",
  storeAccess: ({ derive }) => (derive ? "write" : "read"),
  permission: "read",
  remote: "projects",
  input: runInput,
  output: runResultSchema,
  run: async (input, context) => (await import("./run.js")).runSolver(context, input),
  failure: ({ issues }) => issues[0],
  cli: {
    arguments: ["name"],
    document: "input",
    complete: async (input) => (await import("./csv/file.js")).withCsvText(input),
    examples: [
      "solver run qubo --json problem.json --derive",
      "solver run fir --json taps.json --csv readings.csv --column volts",
    ],
  },
  view: runBlocks,
});

export const add = defineOperation({
  name: "solver.add",
  summary: "Register a program as a solver",
  description: "It will run with your rights for any caller on this machine who may write.",
  access: "write",
  permission: "admin",
  local: true,
  input: () =>
    closedObject({
      manifest: z.unknown().nonoptional().describe("Its recall.solver.v1 manifest"),
      dir: z.string().min(1).default(".").describe("The folder that its commands run in"),
      replace: z.boolean().default(false).describe("Replace the external solver of that name"),
    }),
  output: listingSchema,
  run: async (input, context) => (await registration()).register(context, input),
  cli: { document: "manifest", examples: ["solver add --json solver.json"] },
  view: (listing) => listBlocks([listing]),
});

export const remove = defineOperation({
  name: "solver.remove",
  summary: "Remove an external solver, and keep its claims",
  access: "write",
  permission: "admin",
  local: true,
  input: () => closedObject({ name: solverName() }),
  output: () => z.object({ removed: z.string() }),
  async run({ name }, context) {
    (await registration()).unregister(context, name);

    return { removed: name };
  },
  cli: { arguments: ["name"], examples: ["solver remove qubo-c"] },
  view: ({ removed }) => [{ line: ["Removed", removed] }],
});
