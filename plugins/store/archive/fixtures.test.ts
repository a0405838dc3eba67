import { chmodSync, cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agentHome } from "../../../testing/agent-home.js";
import { ROOT } from "../../../testing/cli.js";
import { openTestStore, temporaryFolder } from "../../../testing/store.js";
import { verifyBundle } from "../../../verifier/index.js";

const FIXTURES = join(ROOT, "plugins/store/archive/fixtures");

describe.each(readdirSync(FIXTURES))("what release %s stored", (release) => {
  const path = (name) => join(FIXTURES, release, name);
  const { now, archived, local } = JSON.parse(readFileSync(path("answers.json"), "utf8"));

  /** A later release may add fields to an answer. */
  async function expectAnswers(s, answers) {
    for (const { operation, input, result } of answers) {
      expect(await s.call(operation, input), operation).toMatchObject(result);
    }

    const { results } = await s.call("search", { query: "キャッシュ" });
    expect(results.map(({ title }) => title)).toEqual(["The cache TTL is 300s, キャッシュ"]);

    const { entries } = await s.call("audit.verify");
    await s.cell();
    expect((await s.call("audit.verify")).entries).toBe(entries + 1);
  }

  test("opens, with the answers that it gave", async () => {
    const folder = agentHome().path(".recall");
    cpSync(path("home"), folder, { recursive: true });

    // Git keeps no private mode.
    for (const name of readdirSync(folder, { recursive: true }))
      chmodSync(join(folder, name), 0o700);

    const db = join(folder, "recall.sqlite3");
    const s = await openTestStore({ db, project: "shop", clock: () => now });

    await expectAnswers(s, [...archived, ...local]);

    const [{ id }] = (await s.call("search", { query: "キャッシュ" })).results;
    expect((await s.call("purge", { refs: [id], apply: true })).erasedFromDisk).toBe(true);
  });

  test("imports from its archive, with the same answers", async () => {
    const s = await openTestStore({ project: "shop", clock: () => now });
    await s.call("import", { file: path("archive.jsonl") });

    await expectAnswers(s, archived);
  });
});

describe("the gates that release 0.1.0 stored", () => {
  const path = (name) => join(FIXTURES, "0.1.0", "gates", name);
  const { now, commits, frozen, approved, runs } = JSON.parse(
    readFileSync(path("ids.json"), "utf8"),
  );

  async function upgraded() {
    const db = join(temporaryFolder(), "recall.sqlite3");
    cpSync(path("recall.sqlite3"), db);
    chmodSync(db, 0o644);

    return openTestStore({ db, project: "shop", clock: () => now });
  }

  async function imported() {
    const s = await openTestStore({ project: "shop", clock: () => now });
    await s.call("import", { file: path("archive.jsonl") });

    return s;
  }

  test.each([
    ["unchecked-commit", { status: "pass" }],
    ["refuted", { status: "fail" }],
    ["supported-doubt", { status: "pass" }],
    ["quorum-commit", { status: "pass" }],
    ["after-freeze", { trust: 0.5 }],
  ])("the audit bundle %s verifies by the rules that it was made under", (name, result) => {
    expect(verifyBundle(path(`${name}.audit.jsonl`)).result).toMatchObject(result);
  });

  test.each([upgraded, imported])("are whole, and judged by today's rules: %o", async (open) => {
    const s = await open();
    const status = async (program, commit) => (await s.call("gate", { program, commit })).status;

    expect([
      await status("deploy"),
      await status("deploy", commits.green),
      await status("deploy", "c3".repeat(20)),
      await status("cache"),
    ]).toEqual(["fail", "pass", "inconclusive", "fail"]);
    expect((await s.call("explain", { ref: frozen })).trust).toBe(1);
    expect((await s.call("checker.ledger")).ledger).toHaveLength(3);
    expect(await s.call("repair")).toMatchObject({ ok: true, drifted: [] });

    for (const run of Object.values(runs)) {
      expect((await s.call("program.replay", { run })).matches).toBe(true);
    }

    const { rollback } = await s.call("rollback.list", { by: "admin" });
    await s.call("rollback.apply", { id: rollback[0].id });
    expect(await s.status({ id: approved })).toBe("rolled_back");
  });

  test("an upgraded store is private, audits its old runs, and runs its programs again", async () => {
    const s = await upgraded();
    const out = join(temporaryFolder(), "run.jsonl");

    expect(statSync(s.db).mode & 0o077).toBe(0);
    expect(await s.call("audit.export", { run: runs["unchecked-commit"], out })).toMatchObject({
      result: { status: "pass" },
    });

    await s.call("worker", { once: true });
    const [latest] = (await s.call("program.runs", { program: "cache" })).runs;
    expect(latest.output).toMatchObject({ status: "fail", tripped: true });
  });

  test("after the upgrade, a write about a member makes its gate due", async () => {
    const s = await upgraded();
    const { run } = await s.call("program.run", { program: "deploy", derive: true });
    const { programs } = await s.call("program.list");
    const { hyperedgeId } = programs.find(({ id }) => id === run.programId);
    const context = await s.context();
    const [{ nodeId }] = context.read((graph) => graph.edge(hyperedgeId)).members;
    const row = () =>
      context.read(({ sql }) =>
        sql.get(
          "SELECT changed_at, custom FROM program_agenda WHERE program_id = ?",
          run.programId,
        ),
      );

    expect(row().changed_at).toBeNull();
    await s.cell({ actor: "fan", supports: { id: nodeId } });
    expect(row()).toEqual({ changed_at: now, custom: 0 });
  });
});
