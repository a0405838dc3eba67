import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openRecall } from "../../../surfaces/library/index.js";
import { testRepository } from "../../../testing/repository.js";
import { startServer } from "../../../testing/server.js";
import { bytesOnDisk, openTestStore, temporaryFolder } from "../../../testing/store.js";
import { withCheckoutAnswers } from "./service.js";

const TOTAL = "export function total(items) {\n  return items.reduce(addCents, 0);\n}\n";
const CART = `const RATE = 19;\n\n${TOTAL}`;

function shop() {
  const repo = testRepository();
  const path = (name) => join(repo.dir, name);

  mkdirSync(path("src"));
  repo.commit({ files: { "src/cart.ts": CART, ".gitignore": "*.log\n" } });

  return { ...repo, path, write: (name, text) => writeFileSync(path(name), text) };
}

async function setUp() {
  const repo = shop();
  const s = await openTestStore({ cwd: repo.dir });

  return {
    ...s,
    repo,
    remember: (content, more) => s.call("memory.remember", { content, ...more }),
    line: async (query) => (await s.call("memory.recall", { query })).text,
  };
}

test("changed code makes a note stale and lowers its rank in every read, but not its confidence", async () => {
  const { repo, remember, call, line } = await setUp();
  const plain = (await remember("Totals are shown with two decimals on the invoice page")).node;
  const tied = (await remember("Totals", { about: ["src/cart.ts#total"] })).node;
  const order = async () => (await call("search", { query: "totals" })).results.map(({ id }) => id);

  expect(await order()).toEqual([tied.id, plain.id]);
  expect(await line("totals")).toContain("about:src/cart.ts#total");

  repo.write("src/cart.ts", CART.replace("addCents", "addEuros"));
  const stale = "src/cart.ts#total changed";

  expect(await order()).toEqual([plain.id, tied.id]);
  expect(await line("totals")).toMatch(/eff:0.7 .*stale: src\/cart.ts#total changed/);
  expect((await call("memory.search", { query: "totals" })).results[1].stale).toBe(stale);
  expect((await call("compile", { task: "totals" })).sections.stale_or_low_trust).toEqual([
    expect.stringContaining(`stale: ${stale}`),
  ]);

  // Saying it again ties it to the code as it now is.
  await remember("Totals", { about: ["src/cart.ts#total"] });
  expect((await call("compile", { task: "totals" })).sections.relevant_memory[0]).not.toContain(
    "stale",
  );

  repo.write("src/cart.ts", "const RATE = 19;\n");
  expect(await line("totals")).toContain("stale: src/cart.ts#total is gone");
});

test("code that moves and files that are renamed are followed, committed or not", async () => {
  const { repo, remember, line } = await setUp();
  await remember("Alpha", { about: ["src/cart.ts:3-5"] });
  await remember("Beta", { about: [repo.path("src/cart.ts#total")] });
  await remember("Gamma", { about: ["./src/cart.ts"] });
  const places = async () =>
    (await line("alpha beta gamma")).match(/about:\S+|stale: .*?(?:gone|changed)/g).sort();

  repo.write("src/cart.ts", `// Cart\n${CART}`.replaceAll("\n", "\r\n"));
  expect(await places()).toEqual(["about:src/cart.ts#total", "about:src/cart.ts:4-6"]);

  repo.write("src/cart.ts", CART);
  renameSync(repo.path("src/cart.ts"), repo.path("src/bag.ts"));
  const inBag = ["about:src/bag.ts", "about:src/bag.ts#total", "about:src/bag.ts:3-5"];
  expect(await places()).toEqual(inBag);

  repo.git("add", "--all");
  expect(await places()).toEqual(inBag);

  repo.commit();
  repo.git("mv", "src/bag.ts", "src/basket.ts");
  repo.commit();
  repo.commit({ files: { "src/basket.ts": "const RATE = 19;\n", "src/sum.ts": TOTAL } });
  expect(await places()).toEqual([
    "about:src/basket.ts",
    "about:src/sum.ts#total",
    "about:src/sum.ts:1-3",
  ]);

  rmSync(repo.path("src"), { recursive: true });
  expect(await places()).toEqual(Array(3).fill("stale: src/cart.ts is gone"));
});

test("a file that a note or its sources name is tied unasked, and is stale only when gone", async () => {
  const { repo, remember, cell, line, call } = await setUp();
  repo.write("run.log", "ignored");

  const said = await remember(
    "Rounding is in (`src/cart.ts:4`), not src/none.ts, run.log or Node.js.",
  );
  const cited = await cell({
    title: "Rounding is half up",
    evidence: { source_refs: ["src/cart.ts"] },
  });
  const global = await remember("Rounding lives in src/cart.ts everywhere", { project: "global" });

  expect(said.node.tags.about).toEqual([expect.stringMatching(/^src\/cart.ts @/)]);
  expect([cited.tags.about, global.node.tags.about]).toEqual([said.node.tags.about, undefined]);

  repo.write("src/cart.ts", "rewritten");
  expect(await line("rounding")).not.toContain("stale");

  rmSync(repo.path("src/cart.ts"));
  expect((await line("rounding")).match(/stale: src\/cart.ts is gone/g)).toHaveLength(2);
  expect((await call("memory.recall", { query: "rounding", asOf: "now" })).text).not.toContain(
    "stale",
  );
});

test("a symbol on the first line of a file with a byte order mark is seen whole", async () => {
  const { repo, remember, line } = await setUp();
  const code = (value) => `\uFEFFfunc Pay() int {\r\n\treturn ${value}\r\n}\r\n`;
  repo.write("pay.go", code(1));
  await remember("Alpha", { about: ["pay.go#Pay"] });

  repo.write("pay.go", code(2));
  expect(await line("alpha")).toContain("stale: pay.go#Pay changed");
});

test("code that changed is not mistaken for a copy of it elsewhere", async () => {
  const { repo, remember, line } = await setUp();
  const pool = (size) => `pool_size: ${size}\nstatement_timeout: 30s\n`;
  const timeouts = (second) => `a:\n  timeout: 30\nb:\n  timeout: ${second}\n`;
  repo.commit({
    files: { "prod.yml": pool(20), "staging.yml": pool(20), "jobs.yml": timeouts(30) },
  });
  await remember("Alpha", { about: ["prod.yml:1-2"] });
  await remember("Beta", { about: ["jobs.yml:4"] });
  await remember("Gamma", { about: ["src/cart.ts#total"] });

  repo.write("jobs.yml", `# Jobs\n${timeouts(30)}`);
  expect(await line("beta")).toContain("about:jobs.yml:5");

  repo.write("prod.yml", pool(50));
  repo.write("jobs.yml", timeouts(99));
  repo.write("src/cart.ts.orig", CART);
  repo.write("src/cart.ts", CART.replace("addCents", "addEuros"));
  const changed = async () => (await line("alpha beta gamma")).match(/stale: \S+ changed/g);

  expect(await changed()).toHaveLength(3);
  repo.git("commit", "--all", "-m", "Tune");
  expect(await changed()).toHaveLength(3);
});

test.each(["C#.md", "C#/Pay.cs", "release notes.md", "@types/a.d.ts", "(auth)/[id].tsx"])(
  "a file named %s is tied, asked or not",
  async (name) => {
    const { repo, remember, cell, call, line } = await setUp();
    mkdirSync(dirname(repo.path(name)), { recursive: true });
    repo.write(name, "text");

    await remember("Alpha", { about: [name] });
    await remember(`Beta is in \`${name}\`.`);
    await cell({ title: "Gamma", evidence: { source_refs: [name] } });

    expect(await line("alpha beta gamma")).not.toContain("stale");
    expect(
      (await call("context", { agent: "claude", dir: repo.dir, edit: [name] })).cells,
    ).toHaveLength(3);
  },
);

test("another repository's files say nothing of a tie", async () => {
  const { db, remember } = await setUp();
  await remember("Totals are in cents", { about: ["src/cart.ts"], project: "global" });
  const other = await openTestStore({ db, cwd: testRepository().dir });

  expect((await other.call("memory.recall", { query: "totals" })).text).toMatch(
    /^(?!.*stale).*cents/,
  );
});

test("a place that is not there is refused by its cause, and no tie leads out of the checkout", async () => {
  const { repo, remember, cell, line } = await setUp();
  const outside = temporaryFolder();
  writeFileSync(join(outside, "cart.ts"), CART);
  symlinkSync(outside, repo.path("link"), "junction");

  for (const [about, cause] of [
    ["src/none.ts", "is not in this checkout"],
    [join(outside, "cart.ts"), "is not in this checkout"],
    ["link/cart.ts:1", "is not in this checkout"],
    [".git/config", "is not in this checkout"],
    ["src/cart.ts:4-90", "has no code at lines 4 to 90"],
    ["src/cart.ts:5-3", "has no code at lines 5 to 3"],
    ["src/cart.ts#sum", "no definition of sum"],
  ]) {
    await expect(remember("Totals", { about: [about] })).rejects.toThrow(cause);
  }

  await cell({ title: "Linked", tags: { about: ["link/cart.ts#total @"] } });
  await cell({ title: "Climbing", tags: { about: ["../cart.ts#total @", "billing"] } });

  expect(await line("linked")).toContain("stale: link/cart.ts is gone");
  expect(await line("climbing")).not.toMatch(/stale|about/);
});

test("a purge erases a tie, and a rebuild keeps the others", async () => {
  const { repo, remember, call, db, context, line } = await setUp();
  repo.write("quokka.ts", TOTAL);
  const { node } = await remember("Secret", { about: ["quokka.ts#total"] });
  await remember("Kept", { about: ["src/cart.ts:1"] });

  await call("purge", { refs: [node.id], apply: true });
  expect(bytesOnDisk(db)).not.toContain("quokka");

  await (await context()).transaction(({ rebuild }) => rebuild());
  expect(await line("kept")).toContain("about:src/cart.ts:1");
});

test("each branch has its own state, and falls back on the project's", async () => {
  const { repo, call, db } = await setUp();
  const folder = join(temporaryFolder(), "hotfix");
  repo.git("worktree", "add", "-b", "hotfix", folder);
  const hotfix = await openTestStore({ db, cwd: folder });
  const load = async (on) => (await on("memory.load-state")).state.body;
  const start = async (on, dir) =>
    (await on("context", { agent: "claude", dir })).text.match(/Work on \w+/g);

  await call("memory.save-state", { summary: "Work on main" });
  expect(await load(hotfix.call)).toBe("Work on main");

  await hotfix.call("memory.save-state", { summary: "Work on hotfix" });
  expect([await load(call), await load(hotfix.call)]).toEqual(["Work on main", "Work on hotfix"]);
  expect(await start(call, repo.dir)).toEqual(["Work on main"]);
  expect(await start(hotfix.call, folder)).toEqual(["Work on hotfix"]);

  const loose = join(temporaryFolder(), "loose");
  repo.git("worktree", "add", "--detach", loose);
  const detached = await openTestStore({ db, cwd: loose });

  await detached.call("memory.save-state", { summary: "Work on nothing" });
  expect([await load(call), await load(detached.call)]).toEqual([
    "Work on main",
    "Work on nothing",
  ]);
  expect(await start(detached.call, loose)).toEqual(["Work on nothing"]);

  // A rebase that stops leaves its branch detached.
  expect(() => repo.git("-C", folder, "rebase", "--root", "--exec", "false")).toThrow();
  expect(await load(hotfix.call)).toBe("Work on hotfix");
  repo.git("-C", folder, "rebase", "--abort");
});

test("a note for a branch is offered only there until that is merged", async () => {
  const { repo, remember, line, call } = await setUp();
  repo.git("switch", "-c", "retry");
  const { node } = await remember("Payments retry thrice", { branch: "retry", pin: true });

  expect(await line("payments")).toContain("branch:retry");
  await expect(remember("No", { branch: "retry", supersedes: [node.id] })).rejects.toThrow(
    "a branch",
  );
  await expect(remember("No", { branch: "retyr" })).rejects.toThrow("has no branch retyr");

  // It has no commit yet, which is not a merge.
  repo.git("switch", "main");
  expect(await line("payments")).toBe("No memory matches.");

  repo.git("switch", "retry");
  repo.commit({ files: { "b.txt": "b" } });
  await remember("Refunds retry twice", { branch: "retry" });
  repo.git("switch", "main");
  expect((await call("compile", { task: "refunds" })).cells).toEqual([]);

  repo.git("merge", "retry");
  expect(await line("payments")).toMatch(/^(?!.*branch).*thrice/);

  repo.git("branch", "-d", "retry");
  expect(await line("refunds")).toMatch(/^(?!.*branch).*twice/);
});

test("a branch's newer note does not outdate the older one elsewhere", async () => {
  const { repo, remember, line } = await setUp();
  await remember("The queue depth limit is 40");
  repo.git("switch", "-c", "deep");
  await remember("The queue depth limit is 80", { branch: "deep" });
  expect(await line("queue")).toMatch(/is 80.*is 40.*see newer/s);

  repo.git("switch", "main");
  expect(await line("queue")).toMatch(/^- [^\n]* is 40 (?!.*newer)[^\n]*$/);
});

test("other branches' notes crowd out no newer note, and are not offered for settling", async () => {
  const { repo, remember, line, call } = await setUp();
  await remember("The queue depth limit is 40");
  await remember("The queue depth limit was raised to 60 for imports");

  for (const branch of ["a", "b"]) {
    repo.git("branch", branch);
    await remember(`The queue depth limit is 8${branch.charCodeAt(0)}`, { branch });
  }

  expect(await line("queue")).toMatch(/to 60.*is 40.*see newer/s);
  expect((await call("unsettled")).pairs).toHaveLength(1);
  expect((await call("context", { agent: "claude", dir: repo.dir })).text).toMatch(
    /unsettled:\n- newer: .*to 60/,
  );
});

test("a branch's note ends or contradicts no other branch's until it is merged", async () => {
  const { repo, remember, call, status } = await setUp();
  const older = (await remember("The queue depth limit is 40")).node;
  repo.git("switch", "-c", "deep");
  repo.commit({ files: { "b.txt": "b" } });
  const newer = (await remember("The queue depth limit is 80", { branch: "deep" })).node;
  const again = (await remember("The queue is 80 deep at most")).node;
  const settle = (as, { id } = newer, other = older) => call("settle", { id, other: other.id, as });

  for (const pair of [["replaces"], ["contradicts"], ["duplicate", again, newer]]) {
    await expect(settle(...pair)).rejects.toThrow("is only for the branch deep");
  }

  repo.git("switch", "main");
  repo.git("merge", "deep");
  await settle("replaces");
  expect(await status(older)).toBe("superseded");
});

test("with the store on a server, each reader's own checkout decides", async () => {
  const server = await startServer();
  const token = await server.token("bo");
  const [mine, theirs] = [shop(), shop()];

  async function open({ dir, git }) {
    git("remote", "add", "origin", "https://example.com/acme/shop.git");
    const recall = await openRecall({ server: server.url, token, cwd: dir });
    onTestFinished(() => recall.close());

    return recall;
  }

  const [me, them] = [await open(mine), await open(theirs)];
  const read = (recall) => recall.call("memory.recall", { query: "totals" });

  await me.call("remember", { text: "Totals are in cents", about: ["src/cart.ts#total"] });
  theirs.write("src/cart.ts", CART.replace("addCents", "addEuros"));

  const fresh = await read(me);
  expect([fresh.text.includes("stale"), fresh.checkoutQuestions]).toEqual([false, undefined]);
  expect((await read(them)).text).toContain("stale: src/cart.ts#total changed");

  // A second request is made only where the checkout has something to say.
  async function requestsFrom({ dir }) {
    const send = vi.fn(async (name, input) => (await server.post(token, name, input)).json);
    const checkout = { project: me.caller.project, findings: {} };
    await withCheckoutAnswers(send, dir)("memory.recall", { query: "totals", checkout });

    return send.mock.calls.length;
  }

  expect([await requestsFrom(mine), await requestsFrom(theirs)]).toEqual([1, 2]);

  mine.git("mv", "src/cart.ts", "src/bag.ts");
  mine.commit();
  expect(
    (await me.call("context", { agent: "claude", dir: mine.dir, edit: ["src/bag.ts"] })).text,
  ).toContain("about:src/bag.ts#total");

  // A caller without a checkout can tie a note, and is told nothing of the server's files.
  const about = (place) =>
    server.post(token, "remember", { text: "Totals round up", about: [place] });
  expect((await about("src/none.ts")).json.node.tags.about).toEqual(["src/none.ts @"]);
  expect((await about("../x")).json.error.message).toContain("leads out of the repository");
  expect((await server.post(token, "memory.recall", { query: "totals" })).text).not.toContain(
    "stale",
  );
});
