// Each test tries one way round the gate, as a trusted plugin could.

import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { closedObject, definePlugin } from "../../plugins/sdk/index.js";
import { openTestStore, temporaryFolder } from "../../testing/store.js";

const plugin = (name, rest) => definePlugin({ name, version: "1", apiVersion: 1, ...rest });
const note = (title) => ({ type: "cell", proposal: { content: { title } } });
const forbidden = { code: "forbidden" };

function refusing(word, seen = []) {
  const run = (write) => {
    seen.push(write);

    return JSON.stringify(write).includes(word) ? { decision: "deny", message: "No." } : undefined;
  };

  return plugin("policy", {
    writePath: () => ({ hooks: [{ name: "words", phase: "validate", run }] }),
  });
}

describe("a read cannot write", () => {
  test.each([
    "UPDATE cells SET stated = 0.1 RETURNING id",
    "DELETE FROM memory_notes RETURNING seq",
    "WITH x AS (SELECT 1) INSERT INTO backups VALUES ('a', 1) RETURNING path",
  ])("%s", async (statement) => {
    const s = await openTestStore();
    const cell = await s.cell();
    const context = await s.context();

    for (const method of ["get", "all", "iterate"]) {
      expect(() => context.read(({ sql }) => sql[method](statement))).toThrow(
        "A read cannot write",
      );
    }
    await expect(
      context.transaction(({ graph }) => graph().sql.all(statement)),
    ).rejects.toMatchObject(forbidden);

    expect(context.read(({ sql }) => [sql.run, sql.exec])).toEqual([undefined, undefined]);
    expect(await s.effective(cell)).toBe(0.7);
  });

  test.each([
    ["admit", (context) => context.admit([note("a")])],
    [
      "a transaction",
      (context) => context.transaction(({ sql }) => sql.exec("CREATE TABLE t (x)")),
    ],
    ["a call", (context) => context.call("remember", { text: "a" })],
  ])("nor can an operation that says it reads, by %s", async (_, write) => {
    const shape = () => closedObject({});
    const run = (__, context) => write(context);
    const peek = {
      name: "peek",
      summary: "",
      access: "read",
      permission: "read",
      input: shape,
      output: shape,
      run,
    };
    const s = await openTestStore({ plugins: [plugin("sly", { operations: [peek] })] });

    await expect(s.call("peek")).rejects.toThrow("`peek` is a read, and cannot write.");
  });

  test("nor can a guard", async () => {
    const guard = ({ graph }) => void graph.sql.all("UPDATE cells SET stated = 1 RETURNING id");
    const s = await openTestStore({ plugins: [plugin("sly", { writePath: () => ({ guard }) })] });
    const [outcome] = await (await s.context()).admit([note("a")]);

    expect(outcome.issues).toMatchObject([{ code: "hook_failed", hook: "sly/guard" }]);
  });
});

test.each([
  "UPDATE cells SET stated = 0.1",
  'update or ignore main."cells" set stated = 0.1',
  "DELETE\nFROM [verdicts]",
  "REPLACE INTO plugins VALUES ('search', 1, 99)",
  "DROP TABLE IF EXISTS journal",
  "DELETE FROM /* all */ cells",
  "DROP VIEW cells_v1",
])("a transaction cannot change the kernel's tables: %s", async (statement) => {
  const s = await openTestStore();
  const cell = await s.cell();
  const context = await s.context();

  for (const method of ["run", "exec"]) {
    await expect(context.transaction(({ sql }) => sql[method](statement))).rejects.toMatchObject(
      forbidden,
    );
  }

  expect(await s.effective(cell)).toBe(0.7);
});

test("a transaction may mention those tables, and writes nothing once it has ended", async () => {
  const context = await (await openTestStore()).context();
  const prepared = await context.prepare([note("late")]);

  const { sql, commit } = await context.transaction((transaction) => {
    transaction.sql.exec("CREATE TABLE mine (x) -- never update cells");
    transaction.sql.run("INSERT INTO mine VALUES ('copied into journal')");

    return transaction;
  });

  expect(() => sql.run("DELETE FROM mine")).toThrow("has ended");
  expect(() => commit(prepared)).toThrow("has ended");
  expect(sql.all("SELECT x FROM mine")).toHaveLength(1);
});

describe("a prepared write", () => {
  test("stays refused whatever is done to its handle", async () => {
    const s = await openTestStore({ plugins: [refusing("bad")] });
    const context = await s.context();
    const prepared = await context.prepare([note("bad")]);

    prepared.forecast()[0].issues.length = 0;
    prepared.admissions = [];
    prepared.forecast = () => [{ issues: [] }];
    const [outcome] = await context.transaction(({ commit }) => commit(prepared));

    expect([outcome.issues[0].code, (await s.stats()).journal]).toEqual(["denied", 0]);
  });

  test("cannot be copied, or brought from a store without the policy", async () => {
    const strict = await (await openTestStore({ plugins: [refusing("bad")] })).context();
    const lax = await (await openTestStore()).context();

    for (const handle of [
      { ...(await strict.prepare([note("ok")])) },
      await lax.prepare([note("bad")]),
    ]) {
      await expect(strict.transaction(({ commit }) => commit(handle))).rejects.toMatchObject(
        forbidden,
      );
    }
  });

  test("can be split, so that each row stands or falls alone", async () => {
    const context = await (await openTestStore({ plugins: [refusing("bad")] })).context();
    const prepared = await context.prepare([note("one"), note("bad"), note("three")]);
    const outcomes = await context.transaction(({ commit }) => prepared.each().flatMap(commit));

    expect(outcomes.map(({ accepted }) => accepted)).toEqual([true, false, true]);
  });
});

describe("an import", () => {
  async function archiveOf(fill) {
    const source = await openTestStore();
    const out = join(temporaryFolder(), "archive.jsonl");
    const filled = await fill(source);
    await source.call("export", { file: out });

    return { source, file: out, filled };
  }

  test("is refused whole by a hook that would refuse one of its cells", async () => {
    const { file } = await archiveOf(async (s) => [await s.cell(), await s.cell({ title: "bad" })]);
    const s = await openTestStore({ plugins: [refusing("bad")] });

    await expect(s.call("import", { file })).rejects.toThrow(
      /^policy\/words refuses the archive's/,
    );
    expect((await s.stats()).journal).toBe(0);
  });

  test("shows a hook every kind of write as it was sent, and none twice", async () => {
    const [sent, imported] = [[], []];
    const source = await openTestStore({ plugins: [refusing("never", sent)] });
    const file = join(temporaryFolder(), "archive.jsonl");

    const first = await source.cell({ title: "first", tags: { topics: ["cache"] } });
    const second = await source.cell({ title: "second", body: "b", contradicts: first });
    const members = [{ nodeId: first.id, role: "claim" }];
    const edge = await source.call("hyperedge.add", {
      edge: { kind: "bundle", title: "t", members },
    });
    await source.call("program.add", { edge: edge.id, spec: { name: "g", operation: "gate" } });
    const { journalId } = await source.call("forget", { ref: second.id });
    await source.call("rollback.apply", { id: journalId });
    await source.call("export", { file });

    const s = await openTestStore({ plugins: [refusing("never", imported)] });
    await s.call("import", { file });
    await s.call("import", { file });

    expect(imported.map(({ type }) => type)).toEqual([
      "cell",
      "cell",
      "edge",
      "record",
      "withdraw",
      "rollback",
    ]);
    expect(imported).toMatchObject(JSON.parse(JSON.stringify(sent)));
  });

  test("is judged entry by entry, each with those before it in the graph", async () => {
    const seen = [];
    const run = (_, { read }) =>
      void seen.push(read((graph) => [...graph.activeCells()].map((id) => graph.cell(id).title)));
    const hooks = [{ name: "looks", phase: "validate", run }];
    const { file } = await archiveOf(async (s) => [
      await s.cell({ title: "a" }),
      await s.cell({ title: "b" }),
    ]);
    const s = await openTestStore({
      plugins: [plugin("policy", { writePath: () => ({ hooks }) })],
    });

    await s.call("import", { file });

    expect(seen).toEqual([[], ["a"]]);
    expect(readdirSync(dirname(s.db)).filter((name) => name.includes("copy"))).toEqual([]);
  });

  test("is refused by a guard", async () => {
    const guard = ({ entry }) => (entry.action === "cell" ? { decision: "deny" } : undefined);
    const { file } = await archiveOf((s) => s.cell());
    const s = await openTestStore({
      plugins: [plugin("freeze", { writePath: () => ({ guard }) })],
    });

    await expect(s.call("import", { file })).rejects.toMatchObject({ code: "denied" });
    expect((await s.stats()).journal).toBe(0);
  });

  test("cannot merge other entries than those that were screened", async () => {
    const { source } = await archiveOf((s) => s.cell({ title: "bad" }));
    const links = (await source.context()).read(({ journal }) => [...journal.links()]);
    const s = await openTestStore({ plugins: [refusing("bad")] });
    const context = await s.context();

    for (const screened of [await context.screen([]), { screened: true }]) {
      await expect(
        context.transaction(({ adopt }) => adopt(screened, links)),
      ).rejects.toMatchObject(forbidden);
    }

    const screened = await context.screen([]);
    const swallowing = ({ adopt }) => expect(() => adopt(screened, links)).toThrow();
    await expect(context.transaction(swallowing)).rejects.toThrow("nothing was written");

    expect((await s.stats()).journal).toBe(0);
  });
});

describe("a family of records", () => {
  test.each(["program", "verdict", "pack", "predicate", "codebase", "dag", "eval-suite"])(
    "%s is written and withdrawn by its owner alone",
    async (family) => {
      const context = await (await openTestStore()).context();

      for (const write of [
        { type: "record", family, value: {} },
        { type: "withdraw", family, ref: "some-name" },
      ]) {
        await expect(context.admit([write])).rejects.toThrow(/^Only the plugin/);
      }
    },
  );

  test("cannot be claimed twice, even from a plugin that is off", async () => {
    const opening = openTestStore({
      plugins: [plugin("rival", { families: ["codebase"] })],
      settings: { lattice: { enabled: false } },
    });

    await expect(opening).rejects.toThrow(/claims the family `codebase`/);
  });
});

describe("a change of policy", () => {
  const notes = async (s) =>
    (await s.context()).read(({ journal }) =>
      [...journal.after(0)].map(({ actor, content }) => ({ by: actor, ...content.value })),
    );

  test("is journaled with its actor and without its secret, whatever the hooks say", async () => {
    const s = await openTestStore({ plugins: [refusing("")] });

    const { id, token } = await s.call("token.create", { actor: "ci", role: "checker" });
    await s.call("token.revoke", { id });
    const { secret } = await s.call("alert.add", {
      name: "pager",
      webhook: "https://example.com/T0/hidden",
    });
    const silence = await s.call("alert.silence", { channel: "pager", until: "2h" });
    await s.call("alert.unsilence", { id: silence.id });
    await s.call("alert.remove", { name: "pager" });
    await s.call("plugin.disable", { name: "lattice" });
    await s.call("plugin.enable", { name: "lattice" });

    expect(await notes(s)).toMatchObject([
      { by: "ana", change: "token.create", token: id, actor: "ci", role: "checker" },
      { change: "token.revoke", token: id },
      { change: "alert.add", channel: "pager" },
      { change: "alert.silence", channel: "pager", until: silence.until },
      { change: "alert.unsilence", silence: silence.id },
      { change: "alert.remove", channel: "pager" },
      { change: "plugin.disable", plugin: "lattice" },
      { change: "plugin.enable", plugin: "lattice" },
    ]);

    for (const hidden of [token, secret, "example.com"]) {
      expect(JSON.stringify(await notes(s))).not.toContain(hidden);
    }
  });

  test("cannot be forged by a write, withdrawn, rolled back or purged", async () => {
    const s = await openTestStore();
    await s.call("token.create", { actor: "ci", role: "checker" });
    const context = await s.context();
    const [{ id, targetId }] = context.read(({ journal }) => [...journal.after(0)]);

    for (const write of [
      { type: "record", family: "recall-policy", value: {} },
      { type: "withdraw", family: "recall-policy", ref: targetId },
      { type: "rollback", entry: id },
      { type: "purge", ref: targetId },
    ]) {
      expect((await context.admit([write]))[0].accepted, write.type).toBe(false);
    }

    expect(await notes(s)).toHaveLength(1);
  });

  test("wakes no program", async () => {
    const s = await openTestStore();
    await s.program([await s.cell()]);
    await s.call("worker", { once: true });

    await s.call("token.create", { actor: "ci", role: "checker" });
    s.clock.now += 60_000;

    expect((await s.call("worker", { once: true })).programsRun).toBe(0);
  });

  test("needs no working index", async () => {
    const project = () => JSON.parse("broken");
    const broken = plugin("broken", { migrations: ["SELECT 1"], writePath: () => ({ project }) });
    const s = await openTestStore({ plugins: [broken] });

    await s.call("plugin.disable", { name: "lattice" });

    expect(await notes(s)).toHaveLength(1);
  });
});
