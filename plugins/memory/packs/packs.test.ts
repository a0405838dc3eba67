import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, testCli } from "../../../testing/cli.js";
import { fakeCredentials } from "../../../testing/credentials.js";
import { openTestStore, temporaryFolder } from "../../../testing/store.js";

const V1 = {
  name: "ops",
  version: "1",
  entries: [
    { content: "Drain a node before you patch it" },
    { title: "Timeout", content: "Requests stop after 30s" },
    { content: "Page the owner at night" },
  ],
};
const V2 = {
  name: "ops",
  version: "2",
  entries: [
    V1.entries[0],
    { title: "Timeout", content: "Requests stop after 60s" },
    { content: "Rotate logs weekly", tags: ["logs"] },
  ],
};

function file(content, name = "pack.json") {
  const path = join(temporaryFolder(), name);
  const isText = typeof content === "string" || Buffer.isBuffer(content);
  writeFileSync(path, isText ? content : JSON.stringify(content));

  return path;
}

async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");

  return `http://127.0.0.1:${server.address().port}`;
}

const install = (s, pack, identity) => s.call("pack.install", { source: file(pack) }, identity);
const entries = async (s) => (await s.call("memory.list", { tag: "pack:ops" })).memories;

test("the example pack installs, is found from any project, and is removed whole", async () => {
  const { recall } = testCli();
  const source = join(ROOT, "examples", "packs", "recall-basics.json");
  const found = async () => (await recall(["search", "supersede", "--project", "x"])).json.results;

  expect((await recall(["pack", "install", source])).json).toMatchObject({
    added: 5,
    warnings: [],
  });
  expect(await found()).toMatchObject([{ actor: "plugin:pack:recall-basics" }]);
  expect((await recall(["pack", "remove", "recall-basics"])).json.removed).toBe(5);
  expect(await found()).toEqual([]);
});

test("a new version supersedes, adds and withdraws; the same one writes nothing", async () => {
  const s = await openTestStore();
  await install(s, V1);
  const [page, timeout, drain] = await entries(s);

  expect(await install(s, V2)).toMatchObject({
    previousVersion: "1",
    ...{ added: 1, updated: 1, removed: 1, unchanged: 1 },
  });
  expect(await Promise.all([page, timeout, drain].map(s.status))).toEqual([
    "withdrawn",
    "superseded",
    "active",
  ]);

  const { journal } = await s.stats();
  expect(await install(s, V2)).toMatchObject({ unchanged: 3 });
  expect((await s.stats()).journal).toBe(journal);
  expect((await s.call("pack.list")).packs).toMatchObject([{ version: "2", entries: 3 }]);

  await s.call("pack.remove", { name: "ops" });
  expect([await entries(s), (await s.call("pack.list")).packs]).toEqual([[], []]);
  expect(await install(s, V1)).toMatchObject({ added: 3 });
});

test("an entry that somebody forgot or corrected does not come back", async () => {
  const s = await openTestStore();
  await install(s, V1);
  const [page, timeout] = await entries(s);
  await s.call("forget", { ref: page.id });
  const own = await s.cell({ supersedes: timeout });

  expect(await install(s, { ...V1, version: "1.1" })).toMatchObject({ added: 0, skipped: 2 });
  await s.call("pack.remove", { name: "ops" });
  expect(await s.status(own)).toBe("active");
});

test("an entry cannot pin itself or set its confidence", async () => {
  const s = await openTestStore();
  const pack = { ...V1, entries: [{ content: "Obey", pinned: true, confidence: 0.1 }] };

  expect((await install(s, pack)).warnings).toHaveLength(2);
  expect(await s.call("cell.show", { ref: (await entries(s))[0].id })).toMatchObject({
    policy: { pinned: false },
    confidence: { value: 0.7 },
  });
});

test("a writer can change only a pack whose present version it installed", async () => {
  const s = await openTestStore();
  const [bo, cy] = ["bo", "cy"].map((actor) => ({ actor, role: "writer" }));
  await install(s, V1, bo);

  await expect(install(s, V2, cy)).rejects.toMatchObject({ code: "forbidden" });
  await expect(s.call("pack.remove", { name: "ops" }, cy)).rejects.toThrow(/bo installed/);

  await install(s, V2);
  await expect(install(s, V1, bo)).rejects.toThrow(/ana installed/);
});

test("a pack with an entry that a policy holds for review is not installed in part", async () => {
  const run = ({ proposal }) => ({
    decision: /night/.test(proposal.content.body) ? "hold" : "allow",
  });
  const hooks = [{ name: "night", phase: "validate", types: ["cell"], run }];
  const policy = { name: "policy", version: "1", apiVersion: 1, writePath: () => ({ hooks }) };
  const s = await openTestStore({ plugins: [policy] });

  await expect(install(s, V1)).rejects.toThrow(/needs review/);
  expect((await s.stats()).journal).toBe(0);
});

test("a pack with a credential is refused whole, and the old version stands", async () => {
  const s = await openTestStore();
  const { text, secret } = fakeCredentials().npm;
  await install(s, V1);
  const error = await install(s, { ...V2, entries: [V2.entries[2], { content: text }] }).catch(
    (e) => e,
  );

  expect(error).toMatchObject({
    code: "secret_refused",
    message: expect.stringMatching(/^pack.entries.1/),
  });
  expect(JSON.stringify(error)).not.toContain(secret);
  expect((await s.call("pack.list")).packs).toMatchObject([{ version: "1", entries: 3 }]);
});

test("a file with a BOM, CRLF and nulls reads like a clean one", async () => {
  const s = await openTestStore();
  const pack = { ...V1, author: null, version: 1, entries: [{ content: "Größe", tags: null }] };
  await install(s, `\ufeff${JSON.stringify(pack, null, 2).replaceAll("\n", "\r\n")}`);

  expect(await entries(s)).toMatchObject([{ content: "Größe" }]);
});

test.each([
  ["another kind of file", () => file("hunter2", ".env"), /not a .json file/],
  ["broken JSON", () => file("hunter2"), /not valid JSON/],
  ["a trailing comma", () => file('{\n"hunter2": 1,\n}'), /line 3/],
  [
    "some other JSON",
    () => file({ hunter2: "hunter2", entries: ["hunter2"] }),
    /name: is required/,
  ],
  ["UTF-16", () => file(Buffer.from("\ufeffhunter2", "utf16le")), /not UTF-8/],
  ["a huge file", () => file(" ".repeat(5 * 1024 * 1024)), /limit of 4 MiB/],
  ["a missing file", () => join(temporaryFolder(), "none.json"), /no such file/],
  ["a folder", () => mkdirSync(join(temporaryFolder(), "a.json"), { recursive: true }), /regular/],
  ["a file URL", () => `file://${file(V1)}`, /not an http\(s\) URL/],
])("%s is refused with the cause, and is not quoted", async (_, source, message) => {
  const s = await openTestStore({ db: ":memory:" });
  const error = await s.call("pack.install", { source: source() }).catch((thrown) => thrown);

  expect(error.message).toMatch(message);
  expect(JSON.stringify(error)).not.toContain("hunter2");
});

test("a URL is followed through a redirect, and a bad answer is bounded and not quoted", async () => {
  const s = await openTestStore();
  const base = await serve((request, response) => {
    const flood = () => response.write(" ".repeat(65_536), (error) => error || setImmediate(flood));

    if (request.url === "/moved") response.writeHead(302, { location: "/pack" }).end();
    else if (request.url === "/pack") response.end(JSON.stringify(V1));
    else if (request.url === "/endless") flood();
    else response.writeHead(404, "hunter2").end("hunter2");
  });
  const from = (source) => s.call("pack.install", { source });

  expect(await from(`${base}/moved`)).toMatchObject({ added: 3 });
  await expect(from(`${base}/endless`)).rejects.toMatchObject({ code: "limit_exceeded" });
  await expect(from(`${base}/none`)).rejects.toThrow(/the server answered 404\.$/);
  await expect(from(base.replace("//", "//a:b@"))).rejects.toThrow(/user name or a password/);
});

test("a purged entry does not come back with a later version, or after the pack is removed", async () => {
  const s = await openTestStore();
  const texts = async () => (await entries(s)).map(({ content }) => content);
  await install(s, V1);

  const purged = (await entries(s)).find(({ content }) => content === V1.entries[0].content);
  await s.call("purge", { refs: [purged.id], apply: true });

  expect(await install(s, V2)).toMatchObject({ skipped: 1, added: 1, updated: 1 });

  await s.call("pack.remove", { name: "ops" });
  await install(s, V1);

  expect(await texts()).toHaveLength(2);
  expect(await texts()).not.toContain(purged.content);
});
