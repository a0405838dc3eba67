import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { ROOT } from "../../../testing/cli.js";
import { eventually, startReceiver } from "../../../testing/receiver.js";
import { folderReplica, KEY, LITESTREAM, machine } from "../../../testing/replica.js";
import { nameOf, parseAddress } from "./address.js";
import { CHECKPOINT_FRAMES } from "./wal-guard.js";

const SECRET = { password: "correct horse", value: "hunter two" };

const cells = async (host, db) => (await host.call("status", {}, db)).stats.nodes;

describe.skipIf(!process.env.CI && !LITESTREAM)("a replica in a folder", () => {
  test("after a clean stop another machine has all of it, and secrets only with the key", async () => {
    const [replica, receiver] = [folderReplica(), await startReceiver()];
    const env = { RECALL_REPLICA_KEY: KEY };
    const [first, second] = [machine(replica, env), machine(replica, env)];

    await first.call("secrets.save", { ...SECRET, name: "staging", confirmSecretSave: true });
    expect((await first.refusal({ env: { RECALL_REPLICA_KEY: "" } })).message).toContain("secrets");
    expect(existsSync(replica.path)).toBe(false);

    const server = await first.serve();
    const manifest = { name: "mine", version: "1", solves: "qubo", command: [process.execPath] };
    await first.call("solver.add", { manifest, dir: ROOT });
    await first.call("alert.add", { name: "team", webhook: receiver.url });
    const { node } = await first.call("remember", { text: "The last write" });
    expect((await server.stop()).code).toBe(0);

    for (const key of ["", `not ${KEY}`]) {
      const { error } = await second.recall(["restore", replica.url], {
        env: { RECALL_REPLICA_KEY: key },
      });

      expect([error.message, existsSync(second.db)]).toEqual([
        expect.stringContaining("encrypted"),
        false,
      ]);
    }

    expect((await second.recall(["restore", replica.url])).json).toMatchObject({
      store: second.db,
      isWhole: true,
    });
    expect((await second.recall(["restore", replica.url])).error.code).toBe("file_unwritable");
    expect(readFileSync(second.db, "latin1")).not.toContain(receiver.path);

    expect(await second.call("audit.verify")).toEqual(await first.call("audit.verify"));
    expect(
      await second.call("secrets.get", { ref: "staging", password: SECRET.password }),
    ).toMatchObject({ value: SECRET.value });
    expect(await second.call("solver.show", { name: "mine" })).toMatchObject({ name: "mine" });
    await second.call("alert.test", { name: "team" });
    expect(receiver.alerts()).toHaveLength(1);

    expect((await second.call("purge", { refs: [node.id], apply: true })).beyondReach).toEqual([
      expect.stringContaining(`${replica.url}: all of it`),
    ]);
  });

  test("a secret that comes with no key shows as lag, and the stop is not clean", async () => {
    const host = machine(folderReplica());
    const server = await host.serve("--replica-lag", "2s");

    await host.call("secrets.save", { ...SECRET, name: "staging", confirmSecretSave: true });
    await eventually(async () =>
      expect((await host.call("doctor")).checks).toContainEqual(
        expect.objectContaining({ status: "fail", detail: expect.stringContaining("no key") }),
      ),
    );

    expect((await server.stop()).code).toBe(2);
  });

  test("no store that lacks its entries is served over it, and its own is not served without it", async () => {
    const replica = folderReplica();
    const [own, stale, stranger] = [machine(replica), machine(replica), machine(replica)];

    const { node } = await own.call("remember", { text: "In both" });
    cpSync(dirname(own.db), dirname(stale.db), { recursive: true });
    await own.call("remember", { text: "Only in its own" });
    await stranger.call("token.create", { actor: "kim", role: "admin" });
    await (await own.serve()).stop();

    const refutation = { check: "unit", verdict: "refuted", cell: [node.id] };
    await expect(own.call("checker.report", refutation)).rejects.toThrow("is stopped");

    const again = await own.serve();
    await own.call("checker.report", refutation);
    await again.stop();

    for (const host of [stale, stranger])
      expect((await host.refusal()).code).toBe("replica_invalid");
    expect((await own.refusal({ env: { RECALL_REPLICA: "" } })).message).toContain(replica.url);

    for (const [env, cause] of [
      [{ RECALL_REPLICA: `${replica.url}-mistyped` }, "would fall behind"],
      [{ RECALL_DB: join(own.folder, "C#", "recall.sqlite3") }, "a #"],
    ])
      expect((await own.refusal({ env })).message).toContain(cause);

    expect((await own.call("purge", { refs: [node.id], apply: true })).problem.message).toContain(
      "is not running",
    );

    rmSync(`${own.db}-replica`, { recursive: true });
    expect((await own.call("remember", { text: "With the replica given up" })).accepted).toBe(true);

    stranger.loseDisk();
    for (const record of ["0000000001.json", "0000000002.json"]) rmSync(join(replica.path, record));
    expect([(await stranger.refusal()).code, existsSync(stranger.db)]).toEqual([
      "replica_invalid",
      false,
    ]);
  });

  test("it follows long writes, a compaction and its own deletion, and gives an earlier time", async () => {
    const replica = folderReplica();
    const host = machine(replica);
    const restore = (name, ...flags) =>
      host.recall(["restore", replica.url, join(host.folder, name), ...flags]);

    await host.call("remember", { text: "Before the server" });

    // Its file is a link, and a restore that was killed has left a draft.
    const [target, draft] = [join(host.folder, "target"), join(dirname(host.db), ".recall-left")];
    renameSync(host.db, target);
    symlinkSync(target, host.db);
    mkdirSync(draft);
    writeFileSync(join(draft, "litestream.json"), "{}");

    const server = await host.serve();
    expect(existsSync(draft)).toBe(false);
    const early = new Date().toISOString();

    // Each commit writes pages that no later one does, so none may be missed at a checkpoint.
    const file = new Database(host.db);
    file.exec("PRAGMA synchronous = OFF; CREATE TABLE filler (bytes BLOB)");

    for (
      const until = 3 * CHECKPOINT_FRAMES;
      file.pragma("page_count", { simple: true }) < until;
      await sleep(1)
    )
      file.exec("INSERT INTO filler VALUES (zeroblob(40000))");

    file.close();
    await host.call("remember", { text: "After many writes" });
    await server.shipped();
    expect(await cells(host, (await restore("running")).json.store)).toBe(2);
    expect(await host.call("compact")).toMatchObject({ trimmed: true });
    await server.shipped();

    const { json: then } = await restore("then", "--at", early);
    expect([then.isWhole, await cells(host, then.store)]).toEqual([false, 1]);
    expect((await restore("never", "--at", "2020-01-01")).error.message).toContain("begins after");

    rmSync(replica.path, { recursive: true, maxRetries: 5 });
    await eventually(() =>
      expect(readFileSync(join(replica.path, "0000000003.json"), "utf8")).toContain("readyAt"),
    );
    expect((await server.stop()).code).toBe(0);
    expect(await cells(host, (await restore("again")).json.store)).toBe(2);

    for (const file of readdirSync(replica.path, { recursive: true }))
      if (file.endsWith(".ltx")) truncateSync(join(replica.path, file), 5000);

    expect([(await restore("cut")).code, existsSync(join(host.folder, "cut"))]).toEqual([2, false]);
  });
});

test.each([
  ["/backups/recall", "not a URL"],
  ["ftp://host/recall", "unknown kind"],
  ["file://backups/recall", "absolute"],
  ["s3://key:hunter2@team/main?region=x", "credential"],
  ["s3://team/main?secret=hunter2", "unknown parameter"],
  ["s3://team/main", "no region"],
  ["s3://team.localhost:9000/main", "port"],
  ["abs://container/main", "account"],
])("the URL %s is refused, and not quoted", (url, cause) => {
  expect(() => parseAddress(url)).toThrow(cause);
  expect(() => parseAddress(url)).not.toThrow("hunter2");
});

test("a path means the same however it is typed", () => {
  const roots = ["gs://team/a b", " gs://team//a%20b/\n"].map((url) => parseAddress(url).root);

  expect([...roots, parseAddress("gs://team").root]).toEqual(["a b/", "a b/", ""]);
  expect(nameOf("s3://team//main/?region=x")).toBe("s3://team/main");
});
