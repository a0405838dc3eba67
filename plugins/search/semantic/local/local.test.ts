import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { agentHome } from "../../../../testing/agent-home.js";
import { testCli } from "../../../../testing/cli.js";
import { modelFolder } from "../../../../testing/local-model.js";
import { bytesOnDisk, openTestStore, temporaryFolder } from "../../../../testing/store.js";
import { claudeChat } from "../../../../testing/transcripts.js";
import { DEFAULT_MODEL } from "../settings.js";
import { loadRuntime } from "./runtime.js";

const MODELS = ".recall/embedder/models";
const MONEY = "Money is kept as whole cents, never as floats";
const ASKED = "how should prices be represented in the billing table?";
const OTHERS = ["The office plant needs water on Mondays", "Releases are tagged by hand"];

async function setUp(files) {
  const home = agentHome(files);
  const s = await openTestStore({ lockTimeoutMs: 100 });
  const money = await s.cell({ title: MONEY });

  for (const title of OTHERS) await s.cell({ title });

  return {
    ...s,
    home,
    money,
    use: (rest) => s.call("embedder.local", { dir: modelFolder(), ...rest }),
    best: async (query) => (await s.call("search", { query })).results[0]?.title,
    hook: async (prompt) => (await s.call("context", { agent: "claude", prompt })).text,
    doctor: async () => (await s.call("doctor")).checks.find(({ name }) => name === "model"),
    rows: async () =>
      (await s.context()).read(({ sql }) => sql.all("SELECT * FROM semantic_vectors")),
  };
}

/** A stand-in for the hub, with the real model. `hub.weights` may answer in its own way. */
async function startHub() {
  const folder = modelFolder();
  const hub = { requests: [] };
  const server = createServer((request, response) => {
    hub.requests.push(request);

    const isWeights = request.url.endsWith(".onnx");
    const file = readFileSync(join(folder, isWeights ? "model.onnx" : basename(request.url)));

    response.setHeader("content-length", file.length);
    if (isWeights && hub.weights) hub.weights(response, file);
    else response.end(file);
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${server.address().port}/`);
  vi.stubEnv("HF_HUB_OFFLINE", "");

  return hub;
}

test("every way of reading finds a note by its meaning, with no command and no worker", async () => {
  const s = await setUp(claudeChat("c1", ["My puppy barks all night"]));
  await s.call("chats.index");

  expect([await s.best(ASKED), await s.hook(ASKED)]).toEqual([undefined, ""]);
  expect((await s.doctor()).remedy).toContain("recall embedder local");
  await s.use();

  expect(await s.hook(ASKED)).toContain(MONEY);
  expect(await s.best(ASKED)).toBe(MONEY);
  expect(JSON.stringify(await s.call("compile", { task: ASKED }))).toContain(MONEY);
  expect(JSON.stringify(await s.call("memory.recall", { query: ASKED }))).toContain(MONEY);
  expect((await s.call("chats.search", { query: "noisy dog" })).results).toHaveLength(1);

  await s.cell({ title: "Sessions expire after 30 idle days" });
  expect(await s.best("when is somebody logged out?")).toMatch(/^Sessions/);
  expect(await s.doctor()).toMatchObject({
    status: "ok",
    detail: expect.stringContaining("up to date"),
  });
  expect(s.notices.filter((notice) => /embed|keywords/.test(notice))).toEqual([]);
});

test("the hook stays silent off topic, and an identifier outranks a note that is merely like it", async () => {
  const s = await setUp();
  await s.use();
  await s.cell({ title: "See ticket OPS-4822" });
  await s.cell({
    title: "The vendor wants a signed form before any refund, as agreed in OPS-4821",
  });

  for (const prompt of ["thanks, go on", "explain quicksort with a diagram", "why is the sky blue"])
    expect(await s.hook(prompt)).toBe("");
  expect(await s.best("OPS-4821")).toMatch(/^The vendor/);
});

test("the model runs outside the write lock, never on a withheld note, and a writer delays no read", async () => {
  const s = await setUp();
  await s.use();

  const other = new Database(s.db, { timeout: 0 });
  onTestFinished(() => other.close());

  const { prototype } = loadRuntime().InferenceSession;
  const { run } = prototype;
  const runs = vi.spyOn(prototype, "run").mockImplementation(function (feeds) {
    other.exec("BEGIN IMMEDIATE; ROLLBACK");

    return run.call(this, feeds);
  });

  await s.cell({ title: "The merger closes in May", policy: { allow_background_use: false } });
  runs.mockClear();
  await s.call("embed", { rebuild: true });
  expect(await s.best("merger")).toMatch(/^The merger/);
  // The trial, three notes and the query.
  expect(runs).toHaveBeenCalledTimes(5);
  expect(await s.hook("when does the merger close in May?")).not.toContain("merger");

  runs.mockRestore();
  await s.call("embedder.remove");
  await s.cell({ title: "Invoices go out nightly" });
  await s.use();
  other.exec("BEGIN IMMEDIATE");

  expect([await s.best(ASKED), await s.best("invoices")]).toEqual([
    MONEY,
    "Invoices go out nightly",
  ]);
  expect(s.notices.at(-1)).toContain("found only by their words");
});

test("a changed model's vectors are never compared with the old ones, and a purge erases both", async () => {
  const s = await setUp();
  const dir = temporaryFolder();
  cpSync(modelFolder(), dir, { recursive: true });

  const first = await s.use({ dir });
  await s.best(ASKED);

  // The same name and size, and other vectors.
  const tokenizer = JSON.parse(readFileSync(join(dir, "tokenizer.json"), "utf8"));
  const { vocab } = tokenizer.model;
  [vocab.money, vocab.plant] = [vocab.plant, vocab.money];
  writeFileSync(join(dir, "tokenizer.json"), JSON.stringify(tokenizer));

  const second = await s.use({ dir });
  expect(second.model).not.toBe(first.model);
  expect(readdirSync(s.home.path(MODELS))).toHaveLength(1);
  await s.best(ASKED);

  const rows = await s.rows();
  const erased = rows.filter(({ seq }) => seq === Math.min(...rows.map((row) => row.seq)));
  const onDisk = () =>
    erased.map(({ vector }) => bytesOnDisk(s.db).includes(vector.toString("latin1")));

  expect(erased.map(({ model }) => model)).toEqual([first.model, second.model]);
  expect(erased[0].vector).not.toEqual(erased[1].vector);
  expect(onDisk()).toEqual([true, true]);

  await s.call("purge", { refs: [s.money.id], apply: true });
  expect(await s.best(ASKED)).not.toBe(MONEY);
  expect(onDisk()).toEqual([false, false]);
  expect(await s.rows()).toHaveLength(4);
});

test("after a large import a read embeds only the newest, and says what is left", async () => {
  const s = await setUp();
  // Each is a single token, and so is quick to embed.
  const proposal = Array.from({ length: 25 }, (_, at) => ({
    content: { title: `filler ${at}`, body: "z".repeat(2000) },
  }));

  await s.call("admit", { proposal });
  await s.cell({ title: "Sessions expire after 30 idle days" });
  await s.use();

  expect(await s.best("when is somebody logged out?")).toMatch(/^Sessions/);
  expect(s.notices.at(-1)).toContain("recall embed");
  expect((await s.doctor()).detail).toContain("9 of the cells");
  expect(await s.best(ASKED)).toBe(MONEY);
});

describe("the download", () => {
  test("is of the pinned revision, shows progress, sends the token, and is not repeated", async () => {
    const s = await setUp();
    const hub = await startHub();
    vi.stubEnv("HF_TOKEN", "mine");

    await s.call("embedder.local");
    await s.call("embedder.local");

    expect(hub.requests).toHaveLength(3);
    expect(hub.requests[2]).toMatchObject({
      url: `/${DEFAULT_MODEL.model}/resolve/${DEFAULT_MODEL.revision}/onnx/model_quantized.onnx`,
      headers: { authorization: "Bearer mine" },
    });
    expect(s.notices[0]).toMatch(/of 23 MB/);
    expect(await s.best(ASKED)).toBe(MONEY);

    await s.call("embedder.remove");
    expect(readdirSync(s.home.path(MODELS))).toEqual([]);
  });

  test("is spared by the hub's own cache, even offline", async () => {
    const s = await setUp();
    const snapshot = `models--Xenova--all-MiniLM-L6-v2/snapshots/${DEFAULT_MODEL.revision}`;

    await expect(s.call("embedder.local")).rejects.toThrow("HF_HUB_OFFLINE is set");
    cpSync(modelFolder(), s.home.path(`.cache/huggingface/hub/${snapshot}`), { recursive: true });

    expect((await s.call("embedder.local")).model).toContain(DEFAULT_MODEL.model);
  });

  const zeros = (response, file) => response.end(Buffer.alloc(file.length));

  test.each([
    ["the connection failed", (response) => response.write("x", () => response.destroy())],
    ["silent for 2 s", (response) => response.write("x")],
    ["HTTP 503", (response) => response.writeHead(503).end()],
    ["has no onnx/", (response) => response.writeHead(404).end()],
    ["not the published ones", zeros],
    ["did not run", zeros, "acme/other"],
  ])("that breaks (%s) sets nothing and leaves no file", async (cause, weights, model) => {
    const s = await setUp();
    Object.assign(await startHub(), { weights });
    if (cause.includes("silent")) vi.stubEnv("HF_HUB_DOWNLOAD_TIMEOUT", "2");

    await expect(s.call("embedder.local", { model })).rejects.toThrow(cause);

    expect((await s.call("embedder.show")).model).toBeNull();
    expect(s.home.has(MODELS) ? readdirSync(s.home.path(MODELS)) : []).toEqual([]);
    expect(await s.best("cents")).toBe(MONEY);
  });
});

test("a name or folder that is no model is refused, and the model in use stays", async () => {
  const s = await setUp();
  const { model } = await s.use();
  const dir = temporaryFolder();

  await expect(s.call("embedder.local", { model: "../x" })).rejects.toThrow("not the name");
  await expect(s.use({ dir })).rejects.toThrow("holds no model");

  cpSync(modelFolder(), dir, { recursive: true });
  truncateSync(join(dir, "model.onnx"), 1000);
  await expect(s.use({ dir })).rejects.toThrow("did not run");

  expect((await s.call("embedder.show")).model).toBe(model);
  expect(readdirSync(s.home.path(MODELS))).toEqual([DEFAULT_MODEL.digest]);
});

test("install sets the model up unless told not to, and damaged files leave words and a remedy", async () => {
  const { folder, recall } = testCli();
  const home = agentHome({ ".cursor/mcp.json": "" }, folder);

  expect(await recall(["install"])).toMatchObject({
    code: 0,
    json: { model: { error: { code: "model_unavailable" } } },
  });

  const hub = await startHub();
  for (const flag of ["--no-model", "--dry-run"])
    expect((await recall(["install", flag])).code).toBe(0);
  expect(hub.requests).toEqual([]);
  expect((await recall(["install"])).json.model.name).toContain(DEFAULT_MODEL.model);

  truncateSync(home.path(`${MODELS}/${DEFAULT_MODEL.digest}/model.onnx`), 1000);
  expect((await recall(["install"], { env: { HF_HUB_OFFLINE: "1" } })).json.model).toMatchObject({
    error: { code: "model_unavailable" },
  });
  expect((await recall(["remember", MONEY])).code).toBe(0);

  expect(await recall(["search", "cents"])).toMatchObject({
    json: { results: [{ title: MONEY }] },
    stderr: expect.stringContaining("Run `recall embedder local` again"),
  });
  expect((await recall(["doctor"])).json.checks).toContainEqual(
    expect.objectContaining({ name: "model", status: "warn" }),
  );

  await recall(["install"]);
  await recall(["install"]);
  expect(hub.requests).toHaveLength(6);
  expect((await recall(["search", ASKED])).json.results[0].title).toBe(MONEY);
});
