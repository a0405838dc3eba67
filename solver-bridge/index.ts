import * as z from "zod";
import {
  CSV_BYTES,
  closedObject,
  contribute,
  defineBuiltIn,
  defineOperation,
  READ,
  readText,
  SOLVERS,
  STORE_FOLDERS,
} from "../plugins/sdk/index.js";
import { detailsSchema, listingSchema, runInput, runResultSchema, solverName } from "./shapes.js";
import { listBlocks, runBlocks, showBlocks } from "./views.js";

const catalogue = () => import("./catalogue.js");
const plotFile = () => import("./plot/file.js");

/** On the command line `--csv` names a file. The operation gets its text, and so reads no file. */
async function withCsvText(input: Record<string, unknown>): Promise<Record<string, unknown>> {
  const options = { name: "The CSV", field: "csv", maxBytes: CSV_BYTES };

  return typeof input.csv === "string"
    ? { ...input, csv: await readText(input.csv, options) }
    : input;
}

/** And so does `--file`. */
async function withFileText(input: Record<string, unknown>): Promise<Record<string, unknown>> {
  const options = { name: "The file", field: "file", maxBytes: CSV_BYTES };

  return typeof input.file === "string"
    ? { ...input, file: await readText(input.file, options) }
    : input;
}

const list = defineOperation({
  name: "solver.list",
  summary: "List the solvers and their contracts",
  ...READ,
  input: () => closedObject({}),
  output: () => z.object({ solvers: z.array(listingSchema()) }),
  run: async (_, context) => ({ solvers: await (await catalogue()).listSolvers(context) }),
  cli: { examples: ["solver list"] },
  view: ({ solvers }) => listBlocks(solvers),
});

const show = defineOperation({
  name: "solver.show",
  summary: "Show a solver's input and output schemas, with an example",
  ...READ,
  input: () => closedObject({ name: solverName() }),
  output: detailsSchema,
  async run({ name }, context) {
    const entry = await (await catalogue()).findSolver(context, name);

    return { ...entry.listing, ...entry.shapes() };
  },
  cli: { arguments: ["name"], examples: ["solver show qubo"] },
  view: showBlocks,
});

const run = defineOperation({
  name: "solver.run",
  summary: "Solve a problem and verify the result",
  description: "It exits 0 only for a verified result, and writes nothing unless it derives.",
  access: "write",
  storeAccess: ({ derive }) => (derive ? "write" : "read"),
  permission: "read",
  remote: "projects",
  tool: { openWorld: true, whole: true },
  input: runInput,
  output: runResultSchema,
  run: async (input, context) => (await import("./run.js")).runSolver(context, input),
  failure: ({ issues }) => issues[0],
  cli: {
    arguments: ["name"],
    document: "input",
    complete: async (input) =>
      (await plotFile()).askForPlot(await withFileText(await withCsvText(input))),
    finish: async (result, typed) => (await plotFile()).savePlot(result, typed),
    examples: [
      "solver run qubo --json problem.json --derive",
      "solver run mip --file plan.mps",
      "solver run fir --json taps.json --csv readings.csv --column volts",
      "solver run change-points --csv latency.csv --plot changes.svg",
    ],
  },
  view: runBlocks,
});

const add = defineOperation({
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
  run: async (input, context) => (await import("./external/register.js")).register(context, input),
  cli: { document: "manifest", examples: ["solver add --json solver.json"] },
  view: (listing) => listBlocks([listing]),
});

const remove = defineOperation({
  name: "solver.remove",
  summary: "Remove an external solver, and keep its claims",
  access: "write",
  permission: "admin",
  local: true,
  input: () => closedObject({ name: solverName() }),
  output: () => z.object({ removed: z.string() }),
  async run({ name }, context) {
    (await import("./external/registry.js")).deleteRegistration(context.store.path, name);

    return { removed: name };
  },
  cli: { arguments: ["name"], examples: ["solver remove qubo-c"] },
  view: ({ removed }) => [{ line: ["Removed", removed] }],
});

export const solverPlugin = defineBuiltIn({
  name: "solver",
  description: "Computed results as evidence, each checked by an independent verifier",
  requires: ["firewall"],
  operations: [list, show, run, add, remove],
  contributions: [
    contribute(SOLVERS, async () => (await import("./threads.js")).builtInSolvers()),
    contribute(STORE_FOLDERS, async () => ({
      name: (await import("./external/registry.js")).FOLDER,
    })),
  ],
});
