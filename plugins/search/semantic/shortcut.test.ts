import {
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentHome } from "../../../testing/agent-home.js";
import { startEmbeddingServer } from "../../../testing/embedding-server.js";
import { openTestStore } from "../../../testing/store.js";
import { cellSource, modelNeighbours } from "./cells.js";

const CELLS = 2000;
const model = "ollama:toy";

/** Vectors that are not of length 1, and lie all around. */
function vectorOf(number) {
  const floats = Float32Array.from(
    { length: 16 },
    (_, at) => 9 * Math.sin(number * (at + 1) ** 1.5),
  );

  return new Uint8Array(floats.buffer);
}

async function setUp() {
  agentHome();
  const [server, s] = [await startEmbeddingServer(), await openTestStore()];
  const context = await s.context();
  const source = cellSource(context);

  async function add(count, kindOf = () => "observation") {
    const proposal = Array.from({ length: count }, (_, at) => ({
      intent: { kind: kindOf(at) },
      content: { title: `note ${crypto.randomUUID()}` },
    }));

    await s.call("admit", { proposal });
    const keys = source.next(model, 0, count).map(({ key }) => key);
    await source.save(
      model,
      keys.map((key) => ({ key, vector: vectorOf(key) })),
    );

    return keys;
  }

  /** The ten cells that lie nearest to a vector. */
  function nearest(number, filter = {}) {
    const near = modelNeighbours({ model, vector: vectorOf(number), minSimilarity: 0 }, context);

    return context.read((graph) => near.find(graph, filter, 10));
  }

  await s.call("embedder.set", { model: "toy", ollama: server.url });
  const keys = await add(CELLS, (at) => (at % 400 === 0 ? "risk" : "observation"));
  const folder = `${s.db}-vectors`;
  const files = () => readdirSync(folder).filter((name) => name !== ".gitignore");

  return { ...s, context, keys, add, nearest, folder, files };
}

test("a large store's index gives what a scan gives, with a narrow filter and for newer cells too", async () => {
  const s = await setUp();
  const answers = () =>
    [0.5, 7.3, 41.9].flatMap((at) => [s.nearest(at), s.nearest(at, { kind: "risk" })]);
  const scanned = answers();

  expect((await s.call("doctor")).checks.find(({ name }) => name === "model").remedy).toContain(
    "embed",
  );
  await s.call("embed");
  const [first] = s.files();

  expect(scanned[0]).toHaveLength(10);
  expect(answers()).toEqual(scanned);

  const [newer] = await s.add(1);
  expect(s.nearest(newer)[0].seq).toBe(newer);
  await s.call("embed");
  expect(s.files()).toEqual([first]);

  const [later] = await s.add(CELLS);
  await s.call("embed");
  expect(s.files()).toHaveLength(1);
  expect(s.files()).not.toEqual([first]);
  for (const seq of [s.keys[5], newer, later]) expect(s.nearest(seq)[0].seq).toBe(seq);

  // Only a scan would notice a vector that was changed behind the index's back.
  await s.context.transaction(({ sql }) =>
    sql.run("UPDATE semantic_vectors SET vector = ? WHERE seq = ?", vectorOf(0.5), s.keys[5]),
  );
  expect(s.nearest(0.5)[0].seq).not.toBe(s.keys[5]);
});

test("a damaged index is passed over and made again, also if it was in use", async () => {
  const s = await setUp();
  await s.call("embed");

  for (const damage of [
    (path) => truncateSync(path, 5000),
    (path) => {
      const bytes = readFileSync(path);
      writeFileSync(path, bytes.fill(0x7f, bytes.length / 2));
      utimesSync(path, 1, 1);
    },
    (path) => rmSync(path),
  ]) {
    const [file] = s.files();
    expect(s.nearest(s.keys[3])[0].seq).toBe(s.keys[3]);

    damage(join(s.folder, file));
    expect(s.nearest(s.keys[3])[0].seq).toBe(s.keys[3]);

    await s.call("embed");
    expect(s.files()).toHaveLength(1);
    expect(s.files()).not.toEqual([file]);
  }
});

test("a purge erases the index, also one that is being built", async () => {
  const s = await setUp();
  const purge = (seq) => s.call("purge", { refs: [s.nearest(seq)[0].id], apply: true });
  await s.add(2);
  await s.call("embed");

  await purge(s.keys[3]);
  expect(s.files()).toEqual([]);
  expect(s.nearest(s.keys[3])[0].seq).not.toBe(s.keys[3]);

  let purged;
  await cellSource(s.context).index.update(model, new AbortController().signal, () => {
    purged ??= purge(s.keys[4]);
  });
  await purged;
  expect(s.files()).toEqual([]);

  await s.call("embed");
  expect(s.files()).toHaveLength(1);
});
