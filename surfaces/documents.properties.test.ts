import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, misshapen, outcomeOf } from "../testing/properties.js";
import { openTestStore, temporaryFolder } from "../testing/store.js";

/** Operations that take a document of the user's, each with a sound input for two cells. */
const INPUTS = {
  "dag.add": (from, to) => ({
    overlay: {
      title: "Order",
      nodeIds: [from, to],
      edges: [{ from, to, label: "then", weight: 1 }],
      metadata: { owner: "ana" },
    },
  }),
  "eval.run": () => ({
    suite: {
      name: "smoke",
      cases: [
        { name: "finds", kind: "search", query: "cache", expectContains: ["cache"], minResults: 1 },
        { name: "lists", kind: "subgraph", filter: { topics: ["cache"] } },
      ],
    },
  }),
  "eval.search": (id) => ({ cases: [{ query: "cache", paraphrases: ["ttl"], expect: [id] }] }),
  "acp.send": () => ({
    request: { toAgent: "bo", action: "search", channel: "ops", payload: { query: "cache" } },
  }),
  "fact.declare": () => ({
    predicates: { replicas: { cardinality: "single", value_type: "number", description: "Pods" } },
  }),
  "memory.import": () => ({
    memories: [{ content: "The cache is warm", type: "context", tags: ["cache"], importance: 0.5 }],
  }),
};

test.each(Object.keys(INPUTS))(
  "%s takes anything odd in any place, or refuses it and stores nothing",
  async (operation) => {
    const s = await openTestStore();
    const cells = [await s.cell({ title: "cache" }), await s.cell()];
    const sound = INPUTS[operation](...cells.map(({ id }) => id));
    const journal = async () => (await s.call("changes")).position;

    await s.call(operation, sound);

    await forAll(
      { input: misshapen(fc.constant(sound)) },
      async ({ input }) => {
        const before = await journal();
        const { refusal } = await outcomeOf(() => s.call(operation, input));

        if (refusal) expect(await journal()).toBe(before);
      },
      40,
    );

    // What was accepted must be whole: it replays to the same tables, and another store takes it.
    const [file, copy] = [join(temporaryFolder(), "archive.jsonl"), await openTestStore()];
    await s.call("export", { file });

    expect(await s.call("repair")).toMatchObject({ ok: true, drifted: [] });
    expect(await copy.call("import", { file })).toMatchObject({ added: await journal() });
  },
);
