import * as z from "zod";
import {
  closedObject,
  defineOperation,
  type Graph,
  isPinned,
  issueBlocks,
  issueSchema,
  LIMITS,
  NOT_INDEX_CELL,
  type ProposalInput,
  READ,
  uuidSchema,
  WRITE,
  wordSchema,
} from "../../sdk/index.js";
import { demandAccepted, remarksOn, tally } from "../batch.js";
import { STATE_KIND } from "../declarations.js";
import { FACT_KIND } from "../facts/fact.js";
import {
  ignoredKeys,
  listUnder,
  offsetField,
  type Portable,
  portableShape,
  projectField,
  rowSchema,
  scopeField,
} from "./fields.js";
import { type Note, projectOf, proposalOf, redactedSchema, startRedaction } from "./note.js";
import { typeOf } from "./note-type.js";
import { activeTwins, textDigest, twinIds } from "./twins.js";
import { addUses } from "./uses.js";

const MAX_WARNINGS = 20;

type OnDuplicate = "skip" | "bump" | "replace";

type Step =
  | { action: "skipped" }
  | { action: "bumped"; id: string }
  | { action: "imported" | "replaced"; proposal: ProposalInput };

function portable(graph: Graph, id: string): Portable {
  const cell = graph.cell(id);

  return {
    id: cell.id,
    content: cell.body.trim() ? cell.body : cell.title,
    title: cell.title,
    type: wordSchema.safeParse(typeOf(cell.kind, cell.tags)).data,
    kind: cell.kind,
    tags: cell.tags.topics?.filter((tag) => tag.trim()) ?? [],
    project: cell.scope.project,
    importance: cell.importance,
    // Its challengers do not travel with it, so what they took off must.
    confidence: Math.min(cell.confidence.value, cell.effectiveConfidence),
    pinned: isPinned(graph, cell),
    allowBackgroundUse: cell.policy.allow_background_use,
    createdAt: cell.createdAt,
    expiresAt: cell.policy.expires_at,
  };
}

export const exportAll = defineOperation({
  name: "memory.export",
  summary: "Export the active notes, without their links or history",
  ...READ,
  tool: { name: "export_memories", set: "manage", whole: true },
  input: () =>
    closedObject({
      project: scopeField(),
      limit: z.int().min(1).optional().describe("The most to return (default: all)"),
      offset: offsetField(),
    }),
  output: () => z.object({ total: z.int(), memories: z.array(z.object(portableShape())) }),
  /** Facts, states and programs' findings are left out: as plain notes nothing would replace them. */
  run({ project, offset, limit = Infinity }, context) {
    return context.read(
      (graph) => {
        const { condition, params } = graph.where({ active: true });
        const rows = graph.sql.all<{ id: string }>(
          `SELECT id FROM cells_v1 AS cells
           WHERE ${condition} AND kind NOT IN (:fact, :state) AND actor NOT LIKE 'program:%'
             AND ${NOT_INDEX_CELL}
           ORDER BY seq`,
          { ...params, fact: FACT_KIND, state: STATE_KIND },
        );
        const page = rows.slice(offset, offset + limit);

        return { total: rows.length, memories: page.map(({ id }) => portable(graph, id)) };
      },
      { project },
    );
  },
  cli: { examples: ["memory export > memories.json"] },
});

/** Decides what becomes of each row of one import, in their order. */
function planner(graph: Graph, onDuplicate: OnDuplicate): (note: Note, sentId: unknown) => Step {
  const used = new Set<string>();

  /** False if an earlier row has already had this text or id. */
  function claim(key: string): boolean {
    const free = !used.has(key);
    used.add(key);

    return free;
  }

  return (note, sentId) => {
    const proposal = proposalOf(note);
    if (!claim(`${textDigest(proposal.content)} ${note.project}`)) return { action: "skipped" };

    const id = uuidSchema.safeParse(sentId).data;
    const [twin] = activeTwins(graph, proposal.content, note.project);
    const original = id !== undefined && graph.has(id) ? graph.cell(id) : undefined;
    const same = original?.status === "active" && original.scope.project === note.project;
    const duplicate = twin ?? (same ? original : undefined);

    if (duplicate) {
      if (onDuplicate === "bump") return { action: "bumped", id: duplicate.id };
      if (onDuplicate === "skip" || !claim(duplicate.id)) return { action: "skipped" };

      const scope = { project: duplicate.scope.project };
      const evidence = { supersedes: [duplicate.id] };

      return { action: "replaced", proposal: { ...proposal, scope, evidence } };
    }

    // An old file must not bring back what has been forgotten, replaced or purged since.
    const earlier = twinIds(graph, proposal.content, note.project).concat(original?.id ?? []);
    if (earlier.some((known) => !["active", "rolled_back"].includes(graph.status(known)))) {
      return { action: "skipped" };
    }

    const keepsId = id !== undefined && graph.entriesAbout(id).length === 0 && claim(id);

    return { action: "imported", proposal: { ...proposal, id: keepsId ? id : undefined } };
  };
}

export const importAll = defineOperation({
  name: "memory.import",
  summary: "Import notes under your own name, all or none",
  ...WRITE,
  tool: {
    name: "import_memories",
    set: "manage",
    destructive: true,
    arguments: { onDuplicate: "on_duplicate" },
  },
  input: () =>
    closedObject({
      memories: z
        .preprocess(
          listUnder("memories"),
          z.array(rowSchema(portableShape())).max(LIMITS.batchRows),
        )
        .describe("An export, or a list of {content, type, title, tags, project, importance}"),
      onDuplicate: z
        .enum(["skip", "bump", "replace"])
        .default("skip")
        .describe("Leave a known note, count a use of it, or supersede it"),
      project: projectField("Put them all in this project"),
    }),
  output: () =>
    redactedSchema().extend({
      imported: z.int(),
      skipped: z.int(),
      bumped: z.int(),
      replaced: z.int(),
      held: z.int(),
      warnings: z.array(issueSchema()),
    }),
  async run(request, context) {
    const redaction = await startRedaction();
    const notes = request.memories.map(({ id, ...row }) => {
      const project = projectOf(context, request.project ?? row.project);

      return { id, note: redaction.note({ ...row, project, origin: "import" }) };
    });

    const steps = context.read((graph) => {
      const plan = planner(graph, request.onDuplicate);

      return notes.map(({ id, note }) => plan(note, id));
    });
    const writes = steps.flatMap((step, row) => ("proposal" in step ? [{ ...step, row }] : []));
    const prepared = await context.prepare(
      writes.map(({ proposal }) => ({ type: "cell", proposal })),
    );

    const outcomes = await context.transaction(({ sql, commit }) => {
      const committed = commit(prepared);
      demandAccepted(committed, (at) => `memories.${writes[at]?.row}`);

      for (const step of steps) if (step.action === "bumped") addUses(sql, step.id, 1);

      return committed;
    });

    const counts = { imported: 0, skipped: 0, bumped: 0, replaced: 0, held: 0 };
    for (const step of steps) if (!("proposal" in step)) counts[step.action] += 1;

    for (const [at, { action }] of writes.entries()) {
      const { held, duplicateOf } = outcomes[at] ?? {};
      counts[held ? "held" : duplicateOf ? "skipped" : action] += 1;
    }

    const warnings = [
      ...ignoredKeys(request.memories, portableShape()),
      ...remarksOn(outcomes).warnings,
    ];
    const result = redaction.addedTo({ ...counts, warnings });

    return { ...result, warnings: result.warnings.slice(0, MAX_WARNINGS) };
  },
  cli: { document: "memories", examples: ["memory import --json memories.json"] },
  view: ({ redacted: _, warnings, ...counts }) => [
    { line: [tally(counts) || "There was nothing to import."] },
    ...issueBlocks("warning", warnings),
  ],
});
