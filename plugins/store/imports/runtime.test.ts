import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openImportStore } from "../../../testing/imports.js";
import { temporaryFolder } from "../../../testing/store.js";

const id = (number) => `${String(number).padStart(8, "0")}-0000-4000-8000-000000000000`;
const day = (number) => new Date(Date.UTC(2025, 0, number)).toISOString();
const json = JSON.stringify;

function node(number, { status = "active", title = `Claim ${number}`, ...data } = {}) {
  return {
    id: id(number),
    kind: "decision",
    title,
    body: "Why",
    summary: null,
    scope_json: json({ project: "shop", tenant: "local" }),
    tags_json: json({ topics: ["cache"] }),
    data_json: json({ confidence: { value: 0.7 }, policy: { expires_at: null }, ...data }),
    provenance_json: json({ origin: "llm", verification: "checked" }),
    status,
    created_at: day(number),
  };
}

const relation = (from, kind, to) => ({ kind, source_id: id(from), target_id: id(to) });
const author = (number, name) => ({
  node_id: id(number),
  proposal_json: json({ actor: { kind: "llm", id: name } }),
});
const bundle = (number, ...members) => ({
  id: id(number),
  kind: "bundle",
  title: "Release",
  members_json: json(members.map((each) => ({ nodeId: id(each), role: "claim", ordinal: 0 }))),
  metadata_json: "{}",
  created_at: day(20),
});
const archive = (tables) => ({ tables, schemaVersion: "recall.export.v1" });

test("cells keep their ids, authors, dates, edges and ends, with what stood on them", async () => {
  const { s, load } = await openImportStore("runtime");
  const file = archive({
    hyperedge_programs: [
      { id: id(30), hyperedge_id: id(20), spec_json: json({ operation: "score" }), enabled: 0 },
    ],
    graph_relations: [relation(2, "contradicts", 1), relation(4, "contradicts", 3)],
    graph_nodes: [
      node(5, { status: "archived" }),
      node(4, { intent: { operation: "supersede" } }),
      node(3, { status: "superseded" }),
      node(2, { evidence: { contradicts: [`recall://cell/shop/a/b/${id(1)}`] } }),
      node(1, { status: " Active" }),
    ],
    write_proposals: [author(1, "ana"), author(2, "bo"), author(4, "program:watch")],
    hyperedges: [bundle(20, 1, 4)],
    program_runs: [{ id: id(40) }],
    dag_overlays: [
      {
        id: id(50),
        title: "Order",
        node_ids_json: json([id(1), id(2)]),
        edges_json: json([{ from: id(1), to: id(2), label: null }]),
      },
    ],
  });
  const show = (number) => s.call("cell.show", { ref: id(number) });

  const dry = await load(file, false);
  expect(await load(file)).toEqual({ ...dry, applied: true });
  expect(dry).toMatchObject({
    counts: { added: 8, skipped: 0 },
    warnings: [{ row: "program_runs" }],
  });

  expect(await show(1)).toMatchObject({
    actor: "ana",
    createdAt: day(1),
    scope: { project: "shop" },
    tags: { topics: ["cache"] },
    effectiveConfidence: 0.337,
  });
  expect(await show(3)).toMatchObject({ status: "superseded", supersededBy: id(4) });
  expect(await show(4)).toMatchObject({ actor: "import:program:watch", status: "active" });
  expect(await show(5)).toMatchObject({ actor: "import:runtime", status: "withdrawn" });
  expect((await s.call("program.list")).programs).toMatchObject([
    { id: id(30), hyperedgeId: id(20), enabled: false },
  ]);
  expect((await s.call("dag.analyze", { ref: id(50) })).topologicalOrder).toEqual([id(1), id(2)]);

  const { journal } = await s.stats();
  expect(await load(file)).toMatchObject({ counts: { unchanged: 8 }, warnings: dry.warnings });
  expect((await s.stats()).journal).toBe(journal);
});

test("cells that contradict each other both do, as does an edge from a later archive", async () => {
  const { s, load } = await openImportStore("runtime");
  const tables = {
    graph_nodes: [node(1), node(2), node(3)],
    graph_relations: [relation(1, "contradicts", 2), relation(2, "contradicts", 1)],
    write_proposals: [author(1, "ana"), author(2, "bo")],
  };
  const effective = () => Promise.all([1, 2, 3].map((each) => s.effective({ id: id(each) })));

  await load(archive(tables));
  expect(await effective()).toEqual([0.337, 0.337, 0.7]);

  tables.graph_relations.push(relation(1, "supports", 3));
  await load(archive(tables));
  expect(await effective()).toEqual([0.337, 0.337, 0.791]);
});

test("a refused node costs its neighbours an edge, and a bundle that held it is left out", async () => {
  const { s, load } = await openImportStore("runtime");
  const file = archive({
    graph_nodes: [
      node(1, { policy: { sensitivity: "secret" } }),
      node(2, { evidence: { depends_on: [id(1)] } }),
      { ...node(3), data_json: "{" },
    ],
    graph_relations: [relation(3, "supports", 2), relation(2, "mentions", 1)],
    hyperedges: [bundle(20, 1, 2)],
  });

  const dry = await load(file, false);
  expect(await load(file)).toEqual({ ...dry, applied: true });
  expect(dry.skipped.map(({ row }) => row.replace(/ \(.*/, "")).sort()).toEqual([
    "graph_nodes 1",
    "graph_nodes 3",
    "graph_relations 1",
    "graph_relations 2",
    "hyperedges 1",
  ]);
  expect(dry.warnings).toMatchObject([{ row: `graph_nodes 2 (${id(2)})` }]);
  expect(await s.stats()).toMatchObject({ nodes: 1, hyperedges: 0 });
});

test("a chain that is longer than a batch and dated backwards keeps every link", async () => {
  const { s, load } = await openImportStore("runtime");
  const graph_nodes = Array.from({ length: 2100 }, (_, at) =>
    node(at + 1, { evidence: { supersedes: at < 2099 ? [id(at + 2)] : [] } }),
  );

  expect(await load(archive({ graph_nodes }))).toMatchObject({ warnings: [], skipped: [] });
  expect(await s.stats()).toMatchObject({ nodes: 2100, active: 1 });
});

test("plain `import` knows such an archive, and is a dry run for it", async () => {
  const { s } = await openImportStore("runtime");
  const file = join(temporaryFolder(), "old.json");
  writeFileSync(file, JSON.stringify(archive({ graph_nodes: [node(1)] }), null, 2));

  expect(await s.call("import", { file })).toMatchObject({ applied: false, counts: { added: 1 } });
  await s.call("import", { file, apply: true });
  expect((await s.stats()).nodes).toBe(1);
});

test("another format is refused whole", async () => {
  const { s, load } = await openImportStore("runtime");

  for (const file of [{ tables: { graph_nodes: [node(1)] }, schemaVersion: "v2" }, [node(1)]]) {
    await expect(load(file)).rejects.toThrow("not a recall.export.v1 archive");
  }

  expect((await s.stats()).journal).toBe(0);
});

test("a program's id cannot be used again to start its state afresh", async () => {
  const { s } = await openImportStore("runtime");
  const { id: taken, hyperedgeId: edge, spec } = await s.program([await s.cell()]);

  await expect(s.call("program.add", { id: taken, edge, spec })).rejects.toMatchObject({
    code: "id_conflict",
  });
});
