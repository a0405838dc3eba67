import * as z from "zod";
import {
  admitBlocks,
  admitResult,
  admitResultSchema,
  type Context,
  cellSchema,
  closedObject,
  defineOperation,
  digestOf,
  fail,
  type Graph,
  labelSchema,
  READ,
  sideBranch,
  trustTag,
  WRITE,
} from "../../sdk/index.js";
import { PLUGIN, STATE_KIND } from "../declarations.js";
import { branchTag } from "../ties/tie.js";
import { projectField, textField } from "./fields.js";
import { projectOf, proposalOf, redactedSchema, startRedaction } from "./note.js";

/** A project's name may be longer than a slot's. */
function slotOf(project: string, branch: string | undefined): string {
  return `state/${digestOf(branch === undefined ? project : [project, branch])}`;
}

function holderOf(graph: Graph, project: string, branch?: string): string | undefined {
  return graph.slotHolder(PLUGIN, slotOf(project, branch));
}

const placeFields = () => ({
  project: projectField("Default: this project"),
  branch: labelSchema(255).optional().describe("A git branch other than the default one"),
});

/** The default branch, and a main checkout that is on none, have the project's own state. */
async function onBranch(input: Record<string, unknown>, context: Context) {
  const isOwn = (input.project ?? context.caller.project) === context.caller.project;

  return isOwn ? { branch: sideBranch(context.cwd), ...input } : input;
}

export const saveState = defineOperation({
  name: "memory.save-state",
  summary: "Save where the work stands on this branch",
  ...WRITE,
  tool: { name: "save_state", set: "core" },
  input: () =>
    closedObject({
      summary: textField().describe("What is done, what is next, and what is in the way"),
      ...placeFields(),
    }),
  output: () => admitResultSchema().and(redactedSchema()),
  fromCheckout: onBranch,
  async run(request, context) {
    const { branch } = request;
    const project = projectOf(context, request.project);
    const redaction = await startRedaction();
    const ties = branch === undefined ? undefined : { branch: [branchTag({ branch })] };
    const note = redaction.note({ content: request.summary, kind: STATE_KIND, project, ties });
    const previous = context.read((graph) => holderOf(graph, project, branch));

    const [outcome = fail("internal", "A write had no outcome.")] = await context.admit(
      [{ type: "cell", proposal: { ...proposalOf(note), slot: slotOf(project, branch) } }],
      { slotScope: "plugin" },
    );

    // A state resembles the one that it replaces, and that is no news.
    const warnings = outcome.warnings.filter(
      ({ cellId }) => outcome.held || cellId === undefined || cellId !== previous,
    );

    return redaction.addedTo(context.read((graph) => admitResult(graph, { ...outcome, warnings })));
  },
  failure: (output) => output.issues[0],
  cli: {
    arguments: ["summary"],
    withoutFlag: ["branch"],
    examples: ['memory save-state "Parser done; next, its tests"'],
  },
  view: admitBlocks,
});

export const loadState = defineOperation({
  name: "memory.load-state",
  summary: "Read the last state of this branch, or the project's",
  ...READ,
  tool: { name: "load_state", set: "core" },
  input: () => closedObject(placeFields()),
  output: () =>
    z.object({ project: z.string(), state: cellSchema().nullable(), trust: z.string().optional() }),
  fromCheckout: onBranch,
  run(request, context) {
    const project = projectOf(context, request.project);

    return context.read((graph) => {
      // The project may have been worked on under several names, such as that of a moved folder.
      const latest = (branch: string | undefined) =>
        context
          .projectNames(project)
          .flatMap((name) => holderOf(graph, name, branch) ?? [])
          .map((id) => graph.cell(id))
          .sort((a, b) => Date.parse(b.admittedAt) - Date.parse(a.admittedAt))[0];
      const state = [...new Set([request.branch, undefined])]
        .map(latest)
        .find((cell) => cell?.status === "active");

      return state
        ? { project, state, trust: trustTag(state, graph.assess(state.id), [], { dated: false }) }
        : { project, state: null };
    });
  },
  cli: { withoutFlag: ["branch"], examples: ["memory load-state"] },
  view({ project, state, trust }) {
    if (!state) return [{ line: ["No state is saved for", project] }];

    // Quoted, so that no line of it can pass for Recall's own.
    const quoted = state.body.trim().replace(/^/gm, "> ");

    return [{ line: [`Saved at ${state.createdAt}`, trust] }, { text: quoted }];
  },
});
