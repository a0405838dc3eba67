// Generated from the registry, so that an operation is covered from the day it is added.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { defineOperation, definePlugin } from "../../plugins/sdk/index.js";
import { ROLES } from "../../schemas/index.js";
import { startServer } from "../../testing/server.js";
import { temporaryFolder } from "../../testing/store.js";

/** Stated here again, so that the test does not take the server's word for it. */
const PERMITS = {
  reader: ["read"],
  writer: ["read", "write"],
  checker: ["read", "write", "verdict"],
  worker: ["read", "run"],
  admin: ["read", "write", "verdict", "run", "review", "admin"],
};

/** It is in no input of these tests, so it can come only from the other project's records. */
const HIDDEN = "zebrafish";

const newcomer = definePlugin({
  name: "newcomer",
  version: "1",
  apiVersion: 1,
  operations: [
    defineOperation({
      name: "newcomer.peek",
      summary: "Says nothing of remote callers",
      access: "read",
      permission: "read",
      input: () => z.object({}),
      output: () => z.object({}),
      run: () => ({}),
    }),
  ],
});

async function setUp() {
  const s = await startServer({ plugins: [newcomer], rateLimit: 1e6 });

  return { ...s, operations: s.recall.operations.filter(({ plugin }) => plugin !== "probe") };
}

/** No object passes any schema, so an operation that is open answers 400 and does nothing. */
async function statuses({ operations, post }, token) {
  const found = {};
  for (const { name } of operations) found[name] = (await post(token, name, "no object")).status;

  return found;
}

function expected({ operations }, isOpen) {
  return Object.fromEntries(operations.map((each) => [each.name, isOpen(each) ? 400 : 403]));
}

test("no operation answers without a token", async () => {
  const s = await setUp();

  // Past 200 failures an address is told to slow down, which is no way in either.
  for (const status of Object.values(await statuses(s))) expect([401, 429]).toContain(status);
});

test.each(ROLES)("a %s reaches what is declared for it, and nothing else", async (role) => {
  const s = await setUp();
  const permitted = ({ permission, local, remote }) =>
    PERMITS[role].includes(permission) && !local && remote !== "never";

  expect(await statuses(s, await s.token("kim", role))).toEqual(
    expected(s, (each) => permitted(each) && (each.remote !== undefined || role === "admin")),
  );

  if (role === "worker") return;

  expect(await statuses(s, await s.token("kim", role, { project: ["ours"] }))).toEqual(
    expected(s, (each) => permitted(each) && each.remote === "projects"),
  );
});

test("an operation that says nothing is closed to all but an admin with no limit", async () => {
  const { post, token } = await setUp();
  const statusAs = async (...grant) =>
    (await post(await token("kim", ...grant), "newcomer.peek")).status;

  expect(await statusAs("checker")).toBe(403);
  expect(await statusAs("admin", { project: ["ours"] })).toBe(403);
  expect(await statusAs("admin")).toBe(200);
});

test("a writer cannot administer, and nobody reaches the server's files, commands or secrets", async () => {
  const { operations, request, token } = await setUp();
  const offeredTo = async (role) =>
    (await request(await token("kim", role), "/session")).json.operations;

  const forAdmins = /^(purge|import|export|plugin\.|token\.|alert\.(add|remove|test|silence$))/;
  expect((await offeredTo("writer")).filter((name) => forAdmins.test(name))).toEqual([]);

  const offered = await offeredTo("admin");
  const paths = ["file", "files", "dir", "root", "path", "out", "command", "db", "password"];
  // The next test shows that this one is never taken for a path.
  const isText = (name, key) => name === "solver.run" && key === "file";
  const risky = operations.filter(
    ({ name, input }) =>
      /^(secrets|plugin|chats)\./.test(name) ||
      paths.some((key) => key in input().shape && !isText(name, key)),
  );

  expect(risky.length).toBeGreaterThan(10);
  expect(risky.map(({ name }) => name).filter((name) => offered.includes(name))).toEqual([]);
});

test("a solver's `file` is the text of a problem, and no path on the server is read", async () => {
  const { request, token } = await setUp();
  const admin = await token("kim", "admin");
  const [path, text] = [
    join(temporaryFolder(), "a.lp"),
    "Minimize\n x\nSubject To\n x >= 2\nEnd\n",
  ];
  const run = async (file) =>
    (
      await request(admin, "/v1/solver/run", {
        method: "POST",
        body: JSON.stringify({ name: "lp", file }),
      })
    ).json;
  writeFileSync(path, text);

  expect((await run(text)).result.objective).toBe(2);
  expect((await run(path)).error.code).toBe("invalid_input");
});

describe("a token that is limited to one project", () => {
  function codebase(name, file) {
    const empty = { symbols: [], imports: [], links: [], bindings: [], outsideCalls: [] };
    const module = { ...empty, language: "typescript", digest: "" };
    const changed = [
      { ...module, file, brokenImports: [] },
      { ...module, file: "main.ts", brokenImports: [{ specifier: `./${file}x`, line: 1 }] },
    ];

    return { name, prefix: "", settings: {}, changed, removed: [] };
  }

  /** One of everything in a project, with `word` in all its text. */
  async function fill(s, project, word) {
    const call = (name, input) => s.call(name, input, { project, actor: `${project}-dev` });
    const note = (text, more) =>
      call("remember", { text: `${text} ${word}`, tag: [word], ...more });

    const old = await note("The queue depth limit is 40");
    const { node, journalId } = await note("The queue depth limit is 80", {
      supersedes: [old.node.id],
      pin: true,
    });
    const members = [{ nodeId: node.id }];
    const edge = await call("hyperedge.add", { edge: { kind: "bundle", title: word, members } });
    const spec = { operation: "gate", name: `${word}-gate` };
    const program = await call("program.add", { edge: edge.id, spec });
    const held = await call("admit", {
      proposal: { content: { title: `Held ${word}` }, policy: { requires_review: true } },
    });

    await call("fact.set", { subject: "team", predicate: "name", value: word });
    await call("memory.save-state", { summary: `Queue work ${word}` });
    await call("checker.report", {
      check: word,
      verdict: "verified",
      cell: [node.id],
      commit: "a".repeat(40),
    });

    const [gate, commit] = [`${project}-release`, "a".repeat(40)];
    const policy = { checks: { unit: {}, [word]: {} }, gates: { [gate]: {} } };

    await call("release.set", { policy });
    await call("checker.report", { check: "unit", verdict: "refuted", reason: word, commit });
    await call("release.reject", { gate, commit, reason: word });
    await call("release.override", { gate, commit, reason: word });
    await call("release.record", { program: gate, commit });

    const overlay = await call("dag.add", {
      overlay: { title: word, edges: [{ from: old.node.id, to: node.id, label: word }] },
    });
    const follower = await note(`It follows from [[${node.id}]]`);
    await call("lattice.save", codebase("app", `${word}.ts`));

    return { project, gate, note, node, journalId, edge, program, held, overlay, follower };
  }

  /** Two projects, where theirs also disputes ours and bundles it. */
  async function twoProjects() {
    const s = await setUp();
    const [ours, theirs] = [await fill(s, "ours", "plain"), await fill(s, "theirs", HIDDEN)];
    const claim = await ours.note("The queue is drained hourly");
    const members = [{ nodeId: ours.node.id }, { nodeId: theirs.node.id }];

    await theirs.note(`The queue depth limit is in [[${ours.node.id}]]`);
    await ours.note(`See [[${theirs.node.id}]]`);
    await theirs.note("The queue has no limit", { contradicts: [ours.node.id] });
    await theirs.note("The queue is drained daily", { supersedes: [claim.node.id] });
    await s.call("hyperedge.add", { edge: { kind: "bundle", title: HIDDEN, members } });

    for (const side of [ours, theirs]) {
      side.run = (await s.call("program.run", { program: side.program.id, derive: true })).run;
    }

    return { s, ours, theirs, claim };
  }

  /** A value for each input name, aimed at one project's things. */
  function samples(side, { name }) {
    const { node, edge, program } = side;
    const text = "The queue depth limit is 80";
    const proposal = { content: { title: text }, evidence: { concerns: [node.id] } };
    const byFamily = {
      hyperedge: {
        ref: edge.id,
        edge: { kind: "set", title: "Set", members: [{ nodeId: node.id }] },
      },
      dag: {
        ref: side.overlay.id,
        overlay: { title: "Plan", nodeIds: [node.id], edges: [] },
        derive: true,
      },
      lattice: { ...codebase("app", "new.ts"), codebase: "app", target: "main.ts", sink: ["eval"] },
      checker: {
        isAdrift: true,
        surroundings: { inRepository: true, trackedBranchExists: true, ancestors: [] },
      },
      program: { ref: program.id },
      release: {
        ...{ gate: side.gate, gates: [side.gate], program: side.gate, reason: "Because" },
        policy: { checks: { unit: {} }, gates: { "ours-release": {} } },
      },
      context: { agent: "claude" },
      review: { id: side.held.reviewId },
      rollback: { id: side.journalId },
      settle: { other: side.follower.node.id, as: "both" },
      solver: { name: "qubo", input: { matrix: [[-1]] }, derive: true },
    };

    return {
      ...{ ref: node.id, id: node.id, cell: [node.id], cells: [], member: node.id },
      ...{ edge: edge.id, program: program.id, run: side.run.id, changes: { title: "Mine" } },
      ...{ query: "queue", task: "queue", objective: "queue", prompt: "queue depth limit" },
      ...{ text, content: text, summary: text, proposal, memories: [{ content: text }] },
      ...{ subject: "team", predicate: "name", value: "Kim's", since: "1d", after: 0, all: true },
      ...{
        check: "unit",
        verdict: "refuted",
        commit: "a".repeat(40),
        spec: { operation: "score" },
      },
      messages: [{ role: "user", content: `We decided that ${text}` }],
      ...byFamily[name.split(".")[0]],
    };
  }

  /** Inputs that exclude each other, or that would narrow a listing down to nothing. */
  const UNSET = {
    "memory.remember": ["subject", "predicate", "value"],
    "memory.recall": ["subject", "predicate"],
    "memory.forget": ["query", "subject", "predicate", "value"],
    "rollback.apply": ["since"],
    "rollback.list": ["after"],
    "program.add": ["id"],
    "program.test": ["spec"],
    "program.backtest": ["spec"],
    "checker.ledger": ["check", "verdict", "cell"],
  };

  function inputFor(side, operation) {
    const entries = Object.entries(samples(side, operation)).filter(
      ([key]) => key in operation.input().shape && !UNSET[operation.name]?.includes(key),
    );

    return Object.fromEntries(entries);
  }

  test("no operation shows or changes anything of another project", async () => {
    const { s, ours, theirs } = await twoProjects();
    const token = await s.token("kim", "admin", { project: ["ours"] });
    const open = s.operations.filter(({ remote, local }) => remote === "projects" && !local);
    const theirState = () =>
      Promise.all([
        s.call("cell.show", { ref: theirs.node.id }),
        s.call("program.show", { program: theirs.program.id }),
        s.call("hyperedge.show", { ref: theirs.edge.id }),
        s.call("review.show", { id: theirs.held.reviewId }),
        s.call("fact.get", { subject: "team", project: "theirs" }),
        s.call("memory.load-state", { project: "theirs" }),
      ]);
    const before = await theirState();

    // Reads first, while all that they could show is still there.
    for (const operation of open.toSorted((a, b) => a.access.localeCompare(b.access))) {
      for (const side of [theirs, ours]) {
        const { name } = operation;
        const input = inputFor(side, operation);
        const { text, json, headers } = await s.post(token, name, input);

        expect(`${text} ${headers.get("recall-notices")}`, name).not.toContain(HIDDEN);
        expect(json.error?.code ?? "", `${name} needs samples: ${text}`).not.toMatch(
          /invalid_input|usage|internal/,
        );

        if (!("project" in operation.input().shape) || name === "subgraph") continue;

        const named = await s.post(token, name, { ...input, project: "theirs" });
        expect(named.status, `${name} in their project`).toBe(403);
      }
    }

    expect(await theirState()).toEqual(before);
  });

  test("counts, the stream and MCP keep to it, and the numbers are the same for all", async () => {
    const { s, ours, theirs } = await twoProjects();
    const token = await s.token("kim", "writer", { project: ["ours"] });
    const ask = async (name, input) => (await s.post(token, name, input)).json;

    const { stats } = await ask("status");
    await theirs.note("One more");
    expect((await ask("status")).stats).toEqual(stats);
    expect((await ask("memory.stats")).byProject).toEqual({ ours: expect.any(Number) });

    expect((await ask("explain", { ref: ours.node.id })).effective).toBe(
      await s.effective(ours.node),
    );
    expect(await ask("gate", { program: ours.program.id })).toMatchObject({ status: "fail" });

    // That another project has a cell is itself not told.
    const missing = await ask("cell.show", { ref: "f".repeat(8) });
    const { error } = await ask("cell.show", { ref: theirs.node.id.slice(0, 8) });
    expect(error.message.replace(theirs.node.id.slice(0, 8), "ffffffff")).toBe(
      missing.error.message,
    );

    await ours.note("The last word");
    const stream = await fetch(`${s.url}/stream?after=0`, { headers: s.bearer(token) });
    let heard = "";

    for await (const text of stream.body.pipeThrough(new TextDecoderStream())) {
      heard += text;
      if (heard.includes("The last word")) break;
    }

    const viaMcp = await s.request(token, "/mcp", {
      method: "POST",
      headers: {
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: JSON.stringify({
        ...{ jsonrpc: "2.0", id: 1, method: "tools/call" },
        params: { name: "recall_compile", arguments: { task: "queue" } },
      }),
    });

    for (const text of [heard, viaMcp.text]) {
      expect(text).toContain("The queue depth limit is 80 plain");
      expect(text).not.toContain(HIDDEN);
    }

    expect((await s.request(token, "/metrics")).status).toBe(403);
  });
});
