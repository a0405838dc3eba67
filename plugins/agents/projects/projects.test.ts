import { describe, expect, test } from "vitest";
import { agentHome } from "../../../testing/agent-home.js";
import { testCli } from "../../../testing/cli.js";
import { openTestStore } from "../../../testing/store.js";
import { claudeChat } from "../../../testing/transcripts.js";

const FILE = ".agents/memory/projects.yaml";
const REMOTE = "example.com/acme/shop";

const SHOP = `# Mine
shop:
  name: The Shop
  status: Active
  words: [store]
  paths:
    - git@example.com:Acme/shop.git
    - /gone/old-shop
tools:
  from: shop
  paths: /gone/old-shop/tools
`;

const clone = (folder, remote) => ({
  [`${folder}/.git/config`]: `[remote "origin"]\n\turl = https://${remote}.git\n`,
});

async function setUp(files = {}) {
  const home = agentHome(files);
  const s = await openTestStore();

  async function chats(...places) {
    for (const [at, [cwd, timestamp]] of places.entries()) {
      const chat = claudeChat(`chat-${at}`, ["queue talk"], {
        cwd,
        ...(timestamp && { timestamp }),
      });
      for (const [name, text] of Object.entries(chat)) home.write(name, text);
    }

    await s.call("chats.index");
  }

  const notes = async (...projects) => {
    for (const project of projects) await s.cell({ title: `queue ${project}`, scope: { project } });
  };
  const covered = async (project, name = "search") =>
    (await s.call(name, { query: "queue", project })).results
      .map((cell) => cell.scope.project)
      .sort();

  return { ...s, home, chats, notes, covered };
}

describe("a listed project", () => {
  test("is covered by any of its names, and the longest folder wins", async () => {
    const s = await setUp({ [FILE]: SHOP });
    const own = ["/gone/old-shop", "/gone/old-shop/src", REMOTE, "shop"];
    await s.notes(...own, "/gone/old-shop/tools/x", "/gone/old-shop-2", "other");

    for (const name of ["shop", "the shop", "store", REMOTE, "/gone/old-shop/src"]) {
      expect(await s.covered(name), name).toEqual(own);
    }

    expect(await s.covered("tools")).toEqual(["/gone/old-shop/tools/x"]);
    expect(await s.covered("other")).toEqual(["other"]);
  });

  test("is one to packets, lists, facts and saved state", async () => {
    const s = await setUp({ [FILE]: SHOP });
    const [then, now] = [{ project: "/gone/old-shop" }, { project: REMOTE }];
    await s.notes(then.project);
    await s.call("fact.set", { subject: "team", predicate: "name", value: "Owls" }, then);
    await s.call("memory.save-state", { summary: "Half-way", ...then });

    expect((await s.call("compile", { task: "queue", ...now })).text).toContain("queue /gone");
    expect((await s.call("memory.list", now)).total).toBe(3);
    expect((await s.call("fact.get", { subject: "team", ...now })).facts).toHaveLength(1);
    expect((await s.call("memory.load-state", now)).state.body).toBe("Half-way");
  });

  test("has the chats in its folders, unless their remote is another's", async () => {
    const s = await setUp({
      ...clone("code/fork", "example.com/acme/fork"),
      ...clone("code/lib", "example.com/acme/lib"),
      ...clone("site", "example.com/acme/site"),
      [FILE]: "work:\n  paths: [~/code, ~/site]\nlib:\n  paths: [example.com/acme/lib]\n",
    });
    await s.chats(...["code/fork", "code/lib", "elsewhere"].map((name) => [s.home.path(name)]));
    await s.notes("example.com/acme/site");
    const ids = async (project) =>
      (await s.call("chats.list", { project })).chats.map(({ id }) => id);

    expect([await ids("work"), await ids("lib")]).toEqual([["chat-0"], ["chat-1"]]);
    expect(await s.covered("work")).toEqual(["example.com/acme/site"]);
  });

  test("widens no token's limit", async () => {
    const s = await setUp({ [FILE]: SHOP });
    await s.notes("shop", REMOTE);
    const limited = s.recall.asCaller({ actor: "bo", role: "reader", projects: ["shop"] });

    expect(
      (await limited.call("search", { query: "queue", project: "shop" })).results,
    ).toHaveLength(1);
  });
});

test("a cell filed under any name of a project is found under its others", async () => {
  const s = await setUp({ [FILE]: SHOP });
  await s.notes("The Shop", "shop", "store", "other");

  for (const name of ["shop", "store", REMOTE]) {
    expect(await s.covered(name)).toEqual(["The Shop", "shop", "store"]);
  }
});

test("a file as people save it is the same, and a broken one is named without stopping reads", async () => {
  const s = await setUp({ [FILE]: `\ufeff${SHOP.replaceAll("\n", "\r\n")}\r\nno:\r\n` });
  await s.notes("shop", REMOTE);

  expect(await s.covered("shop")).toEqual([REMOTE, "shop"]);

  s.home.write(FILE, SHOP.replaceAll("\n", "\r"));

  expect(await s.covered("shop")).toEqual([REMOTE, "shop"]);

  s.home.write(FILE, "shop:\n\tpaths: [");

  expect(await s.covered("shop")).toEqual(["shop"]);
  expect(s.notices).toEqual([expect.stringMatching(/projects\.yaml is not valid: .*line 2/)]);
  await expect(s.call("projects")).rejects.toThrow("is not valid");

  s.home.write(FILE, "shop:\n  status: asleep\n");

  await expect(s.call("projects.suggest")).rejects.toThrow("shop.status");
});

test("lanes count chats and cells over time, with a project under the one that it came from", async () => {
  const s = await setUp({ [FILE]: SHOP });
  await s.chats(
    ["/gone/old-shop", "2026-02-28T12:00:00Z"],
    ["/gone/old-shop/tools", "2026-03-03T12:00:00Z"],
    ["/gone/misc", "2026-03-01T12:00:00Z"],
  );
  await s.notes(REMOTE, "global");

  expect(await s.call("projects")).toMatchObject({
    stepDays: 1,
    projects: [
      { id: "shop", status: "active", chats: 1, cells: 1, activity: [1, 0, 0, 0, 1] },
      { id: "tools", from: "shop", activity: [0, 0, 0, 1, 0] },
      { id: "/gone/misc", listed: false, activity: [0, 1, 0, 0, 0] },
    ],
  });
  expect((await s.call("projects", { since: "2d" })).projects).toHaveLength(2);
  expect(await s.call("projects.show", { name: "store" })).toMatchObject({
    successors: ["tools"],
    chatsByAgent: { claude: 1 },
    places: [{ cwd: "/gone/old-shop" }, { project: REMOTE, cells: 1 }],
  });
});

test("a search by project takes the end of a name, and refuses one that it does not know", async () => {
  const s = await setUp();
  await s.notes(REMOTE, "example.com/acme/api", "example.com/other/api");

  expect(await s.covered("shop", "projects.search")).toEqual([REMOTE]);
  await expect(s.covered("api", "projects.search")).rejects.toMatchObject({
    code: "ambiguous_ref",
  });
  await expect(s.covered("nope", "projects.search")).rejects.toMatchObject({ code: "not_found" });
});

describe("suggest", () => {
  test("groups clones, worktrees and moved folders, and a second run adds nothing", async () => {
    const s = await setUp({
      ...clone("a/shop", REMOTE),
      ...clone("b/second", REMOTE),
      ...clone("c/shop", "example.com/other/shop"),
      "notes/todo.txt": "",
    });
    const at = (name) => [s.home.path(name)];
    await s.chats(
      ...["a/shop", "b/second", "c/shop", "notes", "."].map(at),
      ["/gone/notes"],
      ["/gone/notes/drafts"],
      ["/gone/thesis", "2025-01-01T12:00:00Z"],
    );

    expect((await s.call("projects.suggest", { dryRun: true })).added).toHaveLength(4);
    expect(s.home.has(FILE)).toBe(false);

    const { added } = await s.call("projects.suggest");

    expect(added.toSorted((a, b) => a.id.localeCompare(b.id))).toEqual([
      {
        id: "notes",
        status: "active",
        paths: [...at("notes"), "/gone/notes", "/gone/notes/drafts"],
      },
      { id: "other-shop", status: "active", paths: ["example.com/other/shop"] },
      { id: "shop", status: "active", paths: [REMOTE] },
      { id: "thesis", status: "paused", paths: ["/gone/thesis"] },
    ]);
    expect((await s.call("chats.list", { project: "notes" })).chats).toHaveLength(3);
    expect(await s.call("projects.suggest")).toMatchObject({ written: false, added: [] });
  });

  test("only appends, in the file's line endings, and leaves alone one that it cannot extend", async () => {
    const mine = `\ufeff${SHOP.trimEnd().replaceAll("\n", "\r\n")}`;
    const s = await setUp({ [FILE]: mine });
    await s.chats(["/gone/x/shop"], ["/gone/new"]);

    expect((await s.call("projects.suggest")).hints).toEqual([
      { id: "shop", path: "/gone/x/shop" },
    ]);
    expect(s.home.read(FILE)).toBe(
      `${mine}\r\n\r\nnew:\r\n  status: active\r\n  paths:\r\n    - /gone/new\r\n`,
    );

    s.home.write(FILE, "{a: {}}");

    await expect(s.call("projects.suggest")).rejects.toThrow("nothing can follow it");
    expect(s.home.read(FILE)).toBe("{a: {}}");
  });
});

test("the CLI reads the file, and draws the lanes", async () => {
  const cli = testCli();
  agentHome({ [FILE]: SHOP }, cli.folder);
  await cli.recall(["remember", "The queue is slow", "--project", "/gone/old-shop"]);

  expect((await cli.recall(["search", "queue", "--project", "shop"])).json.results).toHaveLength(1);
  expect((await cli.recall(["projects", "--format", "text"])).stdout).toMatch(
    /shop +active +0 +1 +│█│\n↳ tools/,
  );
});
