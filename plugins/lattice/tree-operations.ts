import * as z from "zod";
import { closedObject, defineOperation, labelSchema, refSchema } from "../sdk/index.js";
import { codebaseName, diagramField, languagesField } from "./fields.js";
import { moduleSchema, snapshotSchema } from "./model.js";
import { ingestedSchema, summarySchema, verificationSchema } from "./results.js";
import { settingsSchema } from "./settings.js";
import { ingestedBlocks, orDiagram, verificationBlocks } from "./views.js";

const store = () => import("./store/save.js");

const dirField = () => z.string().min(1).default(".").describe("The root of the code");

export const ingest = defineOperation({
  name: "lattice.ingest",
  summary: "Read a codebase into the graph, through its language servers",
  description: "It reads only what has changed. If it fails, the last graph stays whole.",
  access: "write",
  permission: "write",
  local: true,
  input: () =>
    closedObject({
      dir: dirField(),
      codebase: codebaseName().optional().describe("Its name (default: its repository and folder)"),
      full: z.boolean().default(false).describe("Read every file again"),
      languages: languagesField(),
    }),
  output: ingestedSchema,
  run: async (input, context) => (await import("./ingest.js")).ingest(context, input),
  cli: { arguments: ["dir"], untilStopped: true, examples: ["lattice ingest ."] },
  view: ingestedBlocks,
});

export const verify = defineOperation({
  name: "lattice.verify",
  summary: "Find the structural regressions since a commit, and post a verdict",
  description: "It compares the working tree with where it parted from --ref. Exit 0: verified.",
  access: "write",
  storeAccess: ({ post }) => (post === false ? "none" : "write"),
  permission: "read",
  local: true,
  input: () =>
    closedObject({
      ref: labelSchema(255).describe("The commit, branch or tag that the change started from"),
      dir: dirField(),
      cell: z.array(refSchema).default([]).describe("A cell that the verdict bears on"),
      check: labelSchema(200).default("lattice").describe("The name that a gate requires"),
      post: z.boolean().default(true).describe("Post no verdict"),
      languages: languagesField(),
      diagram: diagramField(),
    }),
  output: verificationSchema,
  run: async (input, context) => (await import("./verify.js")).verify(context, input),
  failure: ({ verdict }) => (verdict === "verified" ? undefined : { code: "not_verified" }),
  cli: { untilStopped: true, examples: ["lattice verify --ref main --cell 6eba1114"] },
  view: orDiagram(verificationBlocks),
});

export const remove = defineOperation({
  name: "lattice.remove",
  summary: "Withdraw a codebase's cells, hyperedges and findings",
  access: "write",
  permission: "admin",
  input: () => closedObject({ codebase: codebaseName().describe("Its name, or the end of it") }),
  output: () => z.object({ removed: z.string() }),
  run: async ({ codebase }, context) => (await store()).remove(context, codebase),
  cli: { arguments: ["codebase"], examples: ["lattice remove shop"] },
  view: ({ removed }) => [{ line: ["Removed", removed] }],
});

export const snapshot = defineOperation({
  name: "lattice.snapshot",
  summary: "Give the stored modules of a codebase",
  access: "read",
  permission: "read",
  remote: "projects",
  internal: true,
  input: () => closedObject({ name: codebaseName() }),
  output: snapshotSchema,
  run: async ({ name }, context) => (await store()).snapshot(context, name),
});

export const save = defineOperation({
  name: "lattice.save",
  summary: "Store what an ingest found on the caller's machine",
  access: "write",
  permission: "write",
  remote: "projects",
  internal: true,
  input: () =>
    closedObject({
      name: codebaseName(),
      prefix: z.string(),
      settings: settingsSchema(),
      basedOn: z.string().optional(),
      changed: z.array(moduleSchema()),
      removed: z.array(z.string()),
    }),
  output: summarySchema,
  run: async (update, context) => (await store()).save(context, update),
});
