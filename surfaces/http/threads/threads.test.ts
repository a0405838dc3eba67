import { existsSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "../../../schemas/index.js";
import { agentHome } from "../../../testing/agent-home.js";
import { ROOT, testCli } from "../../../testing/cli.js";
import { modelFolder } from "../../../testing/local-model.js";
import { writeFiles } from "../../../testing/releases.js";
import { startServer } from "../../../testing/server.js";
import { temporaryFolder } from "../../../testing/store.js";
import { Backlog } from "../backlog.js";
import { serve } from "../index.js";

const MANIFEST = {
  name: "stall",
  version: "1.0.0",
  apiVersion: 1,
  tier: "trusted",
  main: "index.js",
};

/** Operations that keep their thread busy until a file appears, and one that ends it. */
const PLUGIN = `
  import { existsSync, writeFileSync } from "node:fs";
  import * as z from "${pathToFileURL(join(ROOT, "node_modules", "zod", "index.js"))}";

  function stall(file) {
    writeFileSync(file + ".begun", "");
    while (!existsSync(file)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);

    return {};
  }

  const operation = (name, access, run) => ({
    name, access, run, summary: name, permission: "read",
    input: () => z.object({ file: z.string().optional() }), output: () => z.object({}),
  });

  export default ({
    name: "stall", version: "1.0.0", apiVersion: 1,
    operations: [
      operation("stall.write", "write", ({ file }, context) => context.transaction(() => stall(file))),
      operation("stall.read", "read", ({ file }) => stall(file)),
      operation("stall.crash", "write", () => process.exit(3)),
    ],
  });`;

async function stallable() {
  const { recall, db, folder } = testCli();
  const source = temporaryFolder();
  writeFiles(source, { "recall-plugin.json": MANIFEST, "index.js": PLUGIN });
  expect((await recall(["plugin", "add", source, "--trusted"])).stderr).toBe("");

  const { token } = (await recall(["token", "create", "ana", "--role", "admin"])).json;
  const server = await serve({ db, port: 0, background: "none" });
  const headers = { authorization: `Bearer ${token}` };
  const released = [];

  onTestFinished(() => {
    for (const file of released) writeFileSync(file, "");

    return server.close().catch(() => undefined);
  });

  async function post(route, input = {}) {
    const init = { method: "POST", headers, body: JSON.stringify(input) };
    const response = await fetch(`${server.url}/v1/${route}`, init);

    return { status: response.status, ...(await response.json()) };
  }

  /** Resolves once the thread is stuck, with a function that frees it. */
  async function stall(access) {
    const file = join(folder, `free-${released.length}`);
    const answer = post(`stall/${access}`, { file });

    released.push(file);
    await vi.waitUntil(() => existsSync(`${file}.begun`), { timeout: 20_000 });

    return () => writeFileSync(file, "") ?? answer;
  }

  return { server, headers, post, stall };
}

test("reads are answered while a write and another read keep their threads busy", async () => {
  const s = await stallable();
  const found = async () => (await s.post("search", { query: "canary" })).results.length;

  const free = [await s.stall("write"), await s.stall("read")];
  const waiting = s.post("remember", { text: "The canary is healthy" });

  expect(await found()).toBe(0);
  expect((await fetch(`${s.server.url}/healthz`)).status).toBe(200);

  await Promise.all(free.map((each) => each()));
  expect(await waiting).toMatchObject({ status: 200, accepted: true });
  expect(await found()).toBe(1);
});

test("a thread that dies fails its requests, and stops the server", async () => {
  const s = await stallable();
  const stopped = expect(s.server.done).rejects.toThrow("A thread of the server ended");

  expect(await s.post("stall/crash")).toMatchObject({
    error: { code: "server_unavailable", retryable: true },
  });
  await stopped;
});

test("large bodies past the server's room are refused at once, and small ones are still taken", async () => {
  const s = await stallable();
  const large = { proposal: [], padding: "x".repeat(100_000) };

  const uploads = [];

  // One that meets the probe below is refused in its place, and starts again.
  function startUpload() {
    const upload = request(`${s.server.url}/v1/admit`, { method: "POST", headers: s.headers });

    upload.on("error", () => undefined).on("response", startUpload);
    upload.write(" ".repeat(LIMITS.bodyBytes - 1));
    uploads.push(upload);
  }

  const endUploads = () => uploads.map((upload) => upload.destroy());
  onTestFinished(endUploads);
  startUpload();
  startUpload();

  await expect
    .poll(async () => (await s.post("admit", large)).error, { timeout: 20_000 })
    .toMatchObject({ code: "rate_limited", retryable: true });
  expect((await s.post("remember", { text: "A small note" })).status).toBe(200);

  endUploads();
  await expect
    .poll(async () => (await s.post("admit", large)).error.code, { timeout: 20_000 })
    .toBe("invalid_input");
});

test("past the limit of waiting writes, a write is refused and a read is not", async () => {
  const backlog = new Backlog();
  let finish;
  const held = new Promise((resolve) => {
    finish = resolve;
  });
  const waiting = Array.from({ length: LIMITS.waitingRequests }, () =>
    backlog.queued("write", () => held),
  );
  const ask = (access) => backlog.queued(access, async () => "done");

  await expect(ask("write")).rejects.toMatchObject({ code: "rate_limited", retryable: true });
  expect(await ask("read")).toBe("done");

  finish();
  await Promise.all(waiting);
  expect(await ask("write")).toBe("done");
});

test("the writer and the readers share one local model", async () => {
  agentHome();
  const s = await startServer();
  await s.call("embedder.local", { dir: modelFolder() });
  const token = await s.token("ana");

  await s.post(token, "remember", { text: "We switched the package manager to pnpm" });
  const searches = [1, 2, 3, 4].map(() =>
    s.post(token, "search", { query: "how do I install dependencies" }),
  );

  for (const { json } of await Promise.all(searches))
    expect(json.results[0].title).toContain("pnpm");
});
