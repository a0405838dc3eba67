import * as z from "zod";
import {
  COPY_FINDERS,
  type Context,
  closedObject,
  defineOperation,
  failIfAny,
  type Graph,
  isChallenge,
  issueBlocks,
  issueSchema,
  RecallError,
  refSchema,
  resolvePurge,
  shortId,
  toned,
  type WriteInput,
} from "../../sdk/index.js";
import { toEntryRow } from "./entry-rows.js";
import { clearRemnants, holdsText, spanOf } from "./remnants.js";

async function erase(context: Context, writes: WriteInput[]): Promise<void> {
  const outcomes = await context.admit(writes).catch((error) => {
    const [cause] = RecallError.from(error).issues;
    const message = `Nothing was purged, and the text is still there. ${cause.message}`;

    throw new RecallError({ ...cause, message });
  });

  failIfAny(outcomes.flatMap((outcome) => outcome.issues));
  failIfAny(outcomes.flatMap((outcome) => (outcome.held ? outcome.warnings : [])));
}

function titleOf(graph: Graph, id: string): string {
  const first = graph.entriesAbout(id).find(({ action }) => action !== "purge");
  if (!first) return "(never admitted)";

  return first.content ? toEntryRow(graph, first).summary : "(purged)";
}

export const purge = defineOperation({
  name: "purge",
  summary: "Erase the text of cells, hyperedges or verdicts for good",
  description:
    "Ids, actors, numbers and edges stay. A cell stops counting; a hyperedge or a verdict goes on. " +
    "Without --apply it only lists them. It rewrites the store's file and its replica. " +
    "It cannot reach archives or backups, and names the backups.",
  access: "write",
  permission: "admin",
  input: () =>
    closedObject({
      refs: z.array(refSchema).min(1).describe("The cells, hyperedges, verdicts or reviews"),
      apply: z.boolean().default(false).describe("Erase them"),
    }),
  output: () =>
    z.object({
      applied: z.boolean(),
      cells: z.array(z.object({ id: z.string(), title: z.string() })),
      /** False while the file, its WAL or its replica may still hold the text. */
      erasedFromDisk: z.boolean(),
      /** Why they may, after `apply`. */
      problem: issueSchema().optional(),
      /** Made by `recall backup` or an upgrade, and still holding the text. */
      backups: z.array(z.string()),
      /** What a replica's bucket may keep by itself. */
      beyondReach: z.array(z.string()),
    }),
  async run({ refs, apply }, context) {
    const named = context.read((graph) => refs.map((ref) => resolvePurge(graph, ref)));
    const copies = (await context.extensions(COPY_FINDERS)).flatMap((find) => find(named));
    const ids = [...new Set([...named, ...copies])];

    const writes = context.read((graph) =>
      ids.map((ref): WriteInput => {
        // A copy that speaks against another cell keeps doing so, or a purge could open a gate.
        const stands = !named.includes(ref) && graph.outgoing(ref).some(isChallenge);

        return { type: "purge", ref, ...(stands ? { stands } : {}) };
      }),
    );
    if (apply) await erase(context, writes);

    const cells = context.read((graph) => ids.map((id) => ({ id, title: titleOf(graph, id) })));
    const spans = context.read((graph) => ids.map((id) => spanOf(graph, id)));
    const { problem, beyondReach = [] } = apply ? await clearRemnants(context, named, spans) : {};
    const backups = context.store
      .backups()
      .filter((backup) => holdsText(spans, backup))
      .map(({ path }) => path);

    return {
      applied: apply,
      cells,
      erasedFromDisk: apply && !problem,
      problem,
      backups,
      beyondReach,
    };
  },
  failure: (output) => output.problem,
  cli: { arguments: ["refs"], examples: ["purge 6eba1114", "purge 6eba1114 --apply"] },
  view: ({ applied, cells, problem, backups, beyondReach }) => [
    ...cells.map(({ id, title }) => ({
      line: applied
        ? [problem ? toned("warn", "Partly purged") : toned("good", "Purged"), shortId(id)]
        : ["Would purge", shortId(id), title],
    })),
    ...backups.map((path) => ({ line: [toned("warn", "This backup holds the text:"), path] })),
    ...beyondReach.map((place) => ({ line: [toned("warn", "Beyond its reach:"), place] })),
    ...(applied ? [] : [{ line: ["Add --apply to erase. This cannot be undone."] }]),
    ...issueBlocks("error", problem ? [problem] : []),
  ],
});
