import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Ajv } from "ajv";
import { describe, expect, onTestFinished, test } from "vitest";
import { ROOT, start, testCli } from "../../../testing/cli.js";
import { HOUR, openTestStore, temporaryFolder } from "../../../testing/store.js";

const example = (name) => join(ROOT, "examples", "plugins", name);
const remember = (s, text = "A note", rest = {}) => s.call("remember", { text, ...rest });
const hook = (body, phase = "validate") =>
  `export default { hooks: { check: { phase: "${phase}", run(input) { ${body} } } } };`;

function writePlugin(source, manifest = {}, folder = temporaryFolder()) {
  const defaults = {
    name: "policy",
    version: "1.0.0",
    apiVersion: 1,
    main: "index.mjs",
    permissions: ["validate"],
  };

  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, "recall-plugin.json"),
    `\ufeff${JSON.stringify({ ...defaults, ...manifest })}\r\n`,
  );
  writeFileSync(join(folder, "index.mjs"), source);

  return folder;
}

async function storeWith(source, manifest, settings) {
  const s = await openTestStore();
  const folder = writePlugin(source, manifest);
  const added = await s.call("plugin.add", { source: folder, ...settings });

  return { ...s, folder, added };
}

describe("the examples", () => {
  test("a production decision needs a linked verification", async () => {
    const s = await openTestStore();
    const added = await s.call("plugin.add", { source: example("verified-decisions") });
    const decide = (dependsOn) =>
      remember(s, "Ship it", { kind: "decision", tag: ["production"], dependsOn });
    const proof = await s.cell();

    expect(Object.keys(added.permissions)).toEqual(["validate", "read-text", "read-linked"]);
    expect((await decide([proof.id])).issues).toMatchObject([
      {
        hook: "verified-decisions/needs-verification",
        message: "A production decision needs a linked verification.",
      },
    ]);

    await s.verdict("unit", "verified", proof);
    expect((await decide([proof.id])).accepted).toBe(true);
  });

  test("a sandboxed operation checks its params, and its gate shuts when the plugin is off", async () => {
    const s = await openTestStore();
    const claim = await s.cell();
    const spec = { name: "fresh", operation: "freshness/supported" };
    const passed = async () => (await s.call("gate", { program: "fresh" })).passed;

    await expect(s.program([claim], spec)).rejects.toThrow(/no enabled plugin/);
    await s.call("plugin.add", { source: example("freshness") });
    await expect(s.program([claim], spec)).rejects.toThrow(/required property 'hours'/);

    await s.program([claim], { ...spec, params: { hours: 1 } });
    await s.cell({ supports: claim });
    expect(await passed()).toBe(true);

    s.clock.now += 2 * HOUR;
    expect(await passed()).toBe(false);

    await s.call("plugin.disable", { name: "freshness" });
    await expect(passed()).rejects.toMatchObject({ code: "program_failed" });
  });

  test("a trusted plugin needs consent, and then has a table, a command, a tool, a section and a channel", async () => {
    const { recall, env, folder } = testCli({ env: { RECALL_ACTOR: "ana" } });
    const source = example("audit-log");
    await recall(["remember", "Written before the plugin"]);

    expect(await recall(["plugin", "add", source])).toMatchObject({
      code: 1,
      error: { code: "forbidden" },
    });
    await recall(["plugin", "add", source, "--trusted"]);

    // The note, and the entry that tells of the plugin.
    const actors = [{ actor: "ana", entries: 2 }];
    expect((await recall(["activity", "--limit", "3"])).json).toEqual({ actors });
    expect((await recall(["compile", "plugin"])).stdout).toMatch(
      /who_to_ask:\n- ana\nexpansion_handles:/,
    );

    const client = new Client({ name: "test", version: "1" });
    const args = [join(ROOT, "bin", "recall-mcp.js"), "--tools", "audit-log"];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
    onTestFinished(() => client.close());
    expect((await client.callTool({ name: "recall_activity" })).structuredContent).toEqual({
      actors,
    });

    const log = join(folder, "alerts.jsonl");
    await recall(["alert", "add", "log", "--kind", "file", "--url", log]);
    await recall(["alert", "test", "log"]);
    expect(JSON.parse(readFileSync(log, "utf8"))).toMatchObject({ cause: "test" });
  });
});

describe("a sandboxed hook", () => {
  test.each([
    [["validate"], [false, false, false]],
    [
      ["validate", "read-linked"],
      [false, true, false],
    ],
    [
      ["validate", "read-text"],
      [true, false, false],
    ],
    [
      ["validate", "read-text", "read-linked"],
      [true, true, true],
    ],
  ])("with %j sees only that", async (permissions, expected) => {
    const source = hook(
      'const all = JSON.stringify(input); return { decision: "warn", message: JSON.stringify([all.includes("walrus"), "linked" in input, all.includes("Narwhal")]), remedy: String(/narwhal/i.test(all)) };',
    );
    const s = await storeWith(source, { permissions });
    const other = await s.cell({ title: "Narwhal" });
    const proposal = {
      ...{
        content: { title: "walrus" },
        tags: { topics: ["walrus"] },
        slot: "walrus",
        scope: { path: "walrus" },
      },
      ...{
        provenance: { origin: "walrus" },
        evidence: { source_refs: ["walrus"], supports: [other.cellAddress] },
      },
    };
    const [{ message, remedy }] = (await s.call("admit", { proposal })).warnings;

    expect([JSON.parse(message), remedy]).toEqual([expected, String(expected[0])]);
  });

  test("can change a cell's text and tags, but not its evidence, and the firewall sees the result", async () => {
    const source = hook(
      `const { title } = input.proposal.content;
      return title === "edges" ? { evidence: {} } : { content: { title: title.replace("$", "=") }, tags: { team: [input.config.team] } };`,
      "mutate",
    );
    const s = await storeWith(
      source,
      { permissions: ["mutate", "read-text"] },
      { config: { team: "web" } },
    );

    expect(await remember(s)).toMatchObject({
      node: { tags: { team: ["web"] } },
      mutations: [{ hook: "policy/check" }],
    });
    expect((await remember(s, "edges")).issues).toMatchObject([{ code: "hook_failed" }]);
    expect((await remember(s, "password$hunter2")).issues).toMatchObject([
      { code: "secret_refused" },
    ]);
  });

  test.each([
    ["hangs", "for (;;);"],
    ["throws", "throw new Error('no');"],
    ["answers nonsense", "return { decision: 'maybe' };"],
    ["reaches for the host", "return process.env;"],
  ])("that %s follows its failure policy, and can be disabled", async (_, body) => {
    const s = await storeWith(hook(body), {}, { timeoutMs: 100 });
    const failure = [{ code: "hook_failed", hook: "policy/check" }];
    expect(await remember(s)).toMatchObject({ accepted: false, issues: failure });

    await s.call("plugin.configure", { name: "policy", onFailure: "open" });
    expect(await remember(s)).toMatchObject({ accepted: true, warnings: failure });

    await s.call("plugin.disable", { name: "policy" });
    expect(await remember(s, "Another")).toMatchObject({ accepted: true, warnings: [] });
  });

  test("holds no lock while it hangs", async () => {
    const s = await storeWith(hook('if (input.actor === "ana") for (;;);'));
    const other = await openTestStore({ db: s.db, lockTimeoutMs: 0 });
    await other.cell({ actor: "bo" });

    let settled = false;
    const hung = remember(s).finally(() => {
      settled = true;
    });
    await new Promise((resolve) => setTimeout(resolve, 100));
    await other.cell({ actor: "bo" });

    expect([settled, (await hung).accepted]).toEqual([false, false]);
  });

  test("binds a process that is already running, by the operator's order and mode", async () => {
    const s = await storeWith(
      hook('return { decision: "deny", message: "First" };'),
      {},
      { reportOnly: true },
    );
    const running = await openTestStore({ db: s.db });
    const refusal = async () => (await remember(running, "Another")).issues[0]?.message;
    expect((await remember(running)).warnings).toMatchObject([{ message: "First" }]);

    await s.call("plugin.configure", { name: "policy", enforce: true });
    await s.call("plugin.add", {
      source: writePlugin(hook('return { decision: "deny", message: "Second" };'), {
        name: "second",
      }),
    });
    expect(await refusal()).toBe("First");

    await s.call("plugin.configure", { name: "second", order: -1 });
    expect(await refusal()).toBe("Second");

    for (const name of ["policy", "second"]) await s.call("plugin.remove", { name });
    expect(await refusal()).toBeUndefined();
  });

  test("runs the code that was added, and fails closed if that copy is changed", async () => {
    const s = await storeWith(hook('return { decision: "deny", message: "Pinned" };'));
    writePlugin(hook(""), {}, s.folder);
    const { recall } = testCli({ env: { RECALL_DB: s.db } });
    expect((await recall(["remember", "A"])).json.issues).toMatchObject([{ message: "Pinned" }]);

    const copy = `${s.db}-plugins/policy.json`;
    writeFileSync(copy, readFileSync(copy, "utf8").replace("deny", "allow"));
    expect((await recall(["remember", "A"])).json.issues).toMatchObject([
      { code: "hook_failed", hook: "policy/load" },
    ]);

    expect((await recall(["plugin", "add", s.folder])).json.sha256).not.toBe(s.added.sha256);
    expect((await recall(["remember", "A"])).code).toBe(0);
  });
});

test.each([
  ["a later API", hook(""), { apiVersion: 2 }, /needs plugin API 2/],
  ["a missing dependency", hook(""), { requires: ["other"] }, /requires `other`/],
  [
    "a bad configuration",
    hook(""),
    { configSchema: { required: ["team"] } },
    /required property 'team'/,
  ],
  ["a permission that it did not ask for", hook("", "mutate"), {}, /needs the permission `mutate`/],
  ["an unknown permission", hook(""), { permissions: ["network"] }, /permissions.0/],
  ["a built-in's name", hook(""), { name: "firewall" }, /built-in/],
  ["an import", `import "node:fs"; ${hook("")}`, {}, /cannot import node:fs/],
  ["a module that never ends", "for (;;); export default {};", {}, /time limit/],
  ["nothing in it", "export default {};", {}, /neither hooks nor operations/],
  ["no build", "", { main: "dist/index.js" }, /has no file/],
  [
    "trusted code that clashes",
    'export default { name: "policy", version: "1", apiVersion: 1, operations: [{ name: "search" }] };',
    { tier: "trusted" },
    /which `search` has/,
  ],
  [
    "a trusted migration that fails",
    'export default { name: "policy", version: "1", apiVersion: 1, migrations: ["CREATE"] };',
    { tier: "trusted" },
    /policy\/migration/,
  ],
])("a plugin with %s is refused, and leaves no trace", async (_, source, manifest, message) => {
  const s = await openTestStore();

  await expect(
    s.call("plugin.add", { source: writePlugin(source, manifest), trusted: true }),
  ).rejects.toThrow(message);
  expect([existsSync(`${s.db}-plugins`), (await remember(s)).warnings]).toEqual([false, []]);
});

describe("trusted code", () => {
  function spy(folder) {
    const mark = join(folder, "ran");
    const source = `import { writeFileSync } from "node:fs"; writeFileSync(${JSON.stringify(mark)}, "");
      export default { name: "policy", version: "1", apiVersion: 1 };`;

    return {
      mark,
      source: writePlugin(
        source,
        { tier: "trusted" },
        join(folder, "node_modules", "@acme", "policy"),
      ),
    };
  }

  test.skipIf(process.platform === "win32")(
    "does not run before consent, nor from a store that was cloned",
    async () => {
      const { recall, folder, db } = testCli();
      const { mark } = spy(folder);

      expect((await recall(["plugin", "add", "@acme/policy", "--dry-run"])).json).toMatchObject({
        tier: "trusted",
        enabled: false,
      });
      await recall(["plugin", "add", "@acme/policy"]);
      expect(existsSync(mark)).toBe(false);

      await recall(["plugin", "add", "@acme/policy", "--trusted"]);
      rmSync(mark);
      chmodSync(`${db}-plugins/policy.json`, 0o644);

      expect([
        (await recall(["search", "x"])).code,
        (await recall(["remember", "x"])).code,
        existsSync(mark),
      ]).toEqual([0, 2, false]);
    },
  );

  test("that is set to enforce is not bypassed by a process that still only reports", async () => {
    const { recall, db } = testCli();
    const source = writePlugin(
      `const hooks = [{ name: "no", phase: "validate", run: () => ({ decision: "deny" }) }];
       export default { name: "policy", version: "1", apiVersion: 1, writePath: () => ({ hooks }) };`,
      { tier: "trusted" },
    );
    await recall(["plugin", "add", source, "--trusted", "--report-only"]);

    const running = await openTestStore({ db });
    expect((await remember(running, "The cache is cold")).accepted).toBe(true);
    await recall(["plugin", "configure", "policy", "--enforce"]);

    expect((await remember(running, "The queue is deep")).issues).toMatchObject([
      { code: "hook_failed", message: expect.stringContaining("must be restarted") },
    ]);
  });

  test.each([
    ["throws", 'throw new Error("boom");'],
    ["ends the process", "process.exit(0);"],
  ])("that %s when it loads can still be disabled", async (_, broken) => {
    const { recall, folder } = testCli();
    const { source } = spy(folder);
    await recall(["plugin", "add", source, "--trusted"]);
    writePlugin(broken, { tier: "trusted" }, source);

    const refused = await recall(["remember", "x"]);
    expect(refused.json?.accepted).not.toBe(true);
    if (broken.startsWith("throw"))
      expect(refused.stderr).toContain("The plugin policy did not load: boom");

    expect((await recall(["plugin", "disable", "policy"])).code).toBe(0);
    expect((await recall(["remember", "x"])).json.accepted).toBe(true);
  });
});

test.each([[[]], [["--trusted"]]])(
  "plugin new %j builds, passes its own test, and then refuses a write",
  async (flags) => {
    const { recall, folder } = testCli();
    const { json } = await recall(["plugin", "new", "team-policy", ...flags]);
    const node = (...args) => start(process.execPath, args, { cwd: json.folder }).done;

    // What `npm install` would link and fetch. `npm run check:package` runs the real one.
    const manifest = JSON.parse(readFileSync(join(json.folder, "package.json"), "utf8"));
    mkdirSync(join(folder, "node_modules", "@types"), { recursive: true });

    for (const name of Object.keys({ ...manifest.dependencies, ...manifest.devDependencies })) {
      const installed = name === "recall-graph" ? ROOT : join(ROOT, "node_modules", name);
      symlinkSync(installed, join(folder, "node_modules", name), "junction");
    }

    expect(await node(join(ROOT, "node_modules", "typescript", "bin", "tsc"))).toMatchObject({
      code: 0,
      stdout: "",
    });
    expect(await node("--test", "dist/index.test.js")).toMatchObject({ code: 0 });
    await recall(["sandbox", "allow"]);
    await recall(["plugin", "add", "team-policy", ...flags]);

    expect(await recall(["remember", "TODO: later"])).toMatchObject({
      code: 1,
      json: { issues: [{ message: "A claim must not be a TODO." }] },
    });
    expect((await recall(["team-policy", "check", "TODO: later"])).json).toEqual(
      flags.includes("--trusted") ? { todo: true } : undefined,
    );
    expect((await recall(["plugin", "new", "team-policy"])).error.code).toBe("name_taken");
  },
);

test("the published JSON Schemas take what Recall takes, and refuse what it does not", () => {
  const read = (path) => JSON.parse(readFileSync(path, "utf8"));
  const accepts = (name, value) =>
    new Ajv({ strict: false, logger: false }).validate(
      read(join(ROOT, "dist", "schemas", `recall.${name}.v1.json`)),
      value,
    );

  expect([
    accepts("plugin", read(join(example("freshness"), "recall-plugin.json"))),
    accepts("write", { content: { title: "A" } }),
    accepts("program", { operation: "gate", name: "deploy" }),
    accepts("hyperedge", { kind: "bundle", title: "A", members: [{ nodeId: "6eba1114" }] }),
    accepts("write", { content: { title: "A" }, confidence: { value: 2 } }),
  ]).toEqual([true, true, true, true, false]);
});
