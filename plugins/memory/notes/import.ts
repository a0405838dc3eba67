import {
  type Context,
  type Graph,
  type Issue,
  uuidSchema,
  type WriteInput,
} from "../../sdk/index.js";
import { ignoredKeys, type Portable, portableShape } from "./fields.js";
import { demandAccepted, type Note, projectOf, proposalOf, Redaction } from "./note.js";
import { activeTwins, textDigest, twinIds } from "./twins.js";
import { addUses } from "./uses.js";

const MAX_WARNINGS = 20;

type OnDuplicate = "skip" | "bump" | "replace";

export interface Imported {
  imported: number;
  skipped: number;
  bumped: number;
  replaced: number;
  held: number;
  redacted: string[];
  warnings: Issue[];
}

type Step =
  | { action: "skipped" }
  | { action: "bumped"; id: string }
  | { action: "imported" | "replaced"; write: WriteInput };

/** Decides what becomes of each row of one import. */
class ImportPlan {
  readonly #graph: Graph;
  readonly #onDuplicate: OnDuplicate;
  readonly #texts = new Set<string>();
  readonly #ids = new Set<string>();

  constructor(graph: Graph, onDuplicate: OnDuplicate) {
    this.#graph = graph;
    this.#onDuplicate = onDuplicate;
  }

  step(note: Note, sentId: unknown): Step {
    const graph = this.#graph;
    const proposal = proposalOf(note);
    const text = `${textDigest(proposal.content)} ${note.project}`;
    if (this.#texts.has(text)) return { action: "skipped" };
    this.#texts.add(text);

    const id = uuidSchema.safeParse(sentId).data;
    const [twin] = activeTwins(graph, proposal.content, note.project);
    const original = id !== undefined && graph.has(id) ? graph.cell(id) : undefined;
    const same = original?.status === "active" && original.scope.project === note.project;
    const duplicate = twin ?? (same ? original : undefined);

    if (duplicate) {
      if (this.#onDuplicate === "bump") return { action: "bumped", id: duplicate.id };
      if (this.#onDuplicate === "skip" || !this.#claim(duplicate.id)) return { action: "skipped" };

      const scope = { project: duplicate.scope.project };
      const evidence = { supersedes: [duplicate.id] };

      return {
        action: "replaced",
        write: { type: "cell", proposal: { ...proposal, scope, evidence } },
      };
    }

    // An old file must not bring back what has been forgotten, replaced or purged since.
    const earlier = [
      ...twinIds(graph, proposal.content, note.project),
      ...(original ? [original.id] : []),
    ];
    if (earlier.some((known) => !["active", "rolled_back"].includes(graph.status(known)))) {
      return { action: "skipped" };
    }

    const keepsId = id !== undefined && graph.entriesAbout(id).length === 0 && this.#claim(id);

    return {
      action: "imported",
      write: { type: "cell", proposal: { ...proposal, id: keepsId ? id : undefined } },
    };
  }

  /** False if an earlier row has already used the id. */
  #claim(id: string): boolean {
    const free = !this.#ids.has(id);
    this.#ids.add(id);

    return free;
  }
}

export async function importMemories(
  request: { memories: Portable[]; onDuplicate: OnDuplicate; project?: string },
  context: Context,
): Promise<Imported> {
  const redaction = await Redaction.start();
  const notes = request.memories.map(({ id, ...row }) => {
    const project = projectOf(context, request.project ?? row.project);

    return { id, note: redaction.note({ ...row, project, origin: "import" }) };
  });

  const steps = context.read((graph) => {
    const plan = new ImportPlan(graph, request.onDuplicate);

    return notes.map(({ id, note }) => plan.step(note, id));
  });
  const writes = steps.flatMap((step, row) => ("write" in step ? [{ ...step, row }] : []));
  const prepared = await context.prepare(writes.map(({ write }) => write));

  const outcomes = await context.transaction(({ sql, commit }) => {
    const committed = commit(prepared);
    demandAccepted(committed, (at) => `memories.${writes[at]?.row}`);

    for (const step of steps) if (step.action === "bumped") addUses(sql, step.id, 1);

    return committed;
  });

  const counts = { imported: 0, skipped: 0, bumped: 0, replaced: 0, held: 0 };
  for (const step of steps) if (!("write" in step)) counts[step.action] += 1;

  for (const [at, { action }] of writes.entries()) {
    const { held, duplicateOf } = outcomes[at] ?? {};
    counts[held ? "held" : duplicateOf ? "skipped" : action] += 1;
  }

  const warnings = [
    ...redaction.warnings,
    ...ignoredKeys(request.memories, portableShape()),
    ...outcomes.flatMap((outcome) => outcome.warnings),
  ];

  return { ...counts, redacted: redaction.rules, warnings: warnings.slice(0, MAX_WARNINGS) };
}
