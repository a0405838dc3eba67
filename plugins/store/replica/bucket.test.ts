import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually, startReceiver } from "../../../testing/receiver.js";
import { KEY, LITESTREAM, loseDisks, machine, randomText } from "../../../testing/replica.js";
import { startS3, WEED } from "../../../testing/s3.js";

describe.skipIf(!process.env.CI && !(WEED && LITESTREAM))("a replica in S3", () => {
  let s3;

  beforeAll(async () => {
    s3 = await startS3();
  });
  afterAll(() => s3?.stop());

  test("a lost disk opens no gate, and costs only what the lag said", async () => {
    expect(await loseDisks(await s3.replica(), 2)).toHaveLength(2);
  });

  test("while the bucket is away writes go on, the lag alerts, and a purge does not succeed", async () => {
    const [replica, receiver] = [await s3.replica(), await startReceiver()];
    const host = machine(replica, { RECALL_REPLICA_KEY: KEY });
    const secret = randomText();

    await host.call("alert.add", { name: "team", webhook: receiver.url });
    const { node } = await host.call("remember", { text: `The door's word is ${secret}` });
    const server = await host.serve("--replica-lag", "3s");
    expect([await replica.holds(secret), await replica.holds(receiver.path)]).toEqual([
      true,
      false,
    ]);

    replica.cut();
    await host.call("remember", { text: "Written while the bucket was away" });
    await eventually(async () =>
      expect(await server.health()).toMatchObject({ ok: true, replica: { ok: false } }),
    );
    await eventually(() =>
      expect(receiver.alerts().at(-1)).toMatchObject({ cause: "replica", status: "firing" }),
    );

    const lag = /^recall_replica_lag_seconds (.+)$/m.exec((await host.call("metrics")).text)[1];
    expect(Number(lag)).toBeGreaterThanOrEqual(3);
    expect((await host.call("doctor")).checks).toContainEqual(
      expect.objectContaining({ name: "replica", status: "fail" }),
    );

    const purge = () => host.recall(["purge", node.id, "--apply"]);
    expect(await purge()).toMatchObject({
      code: 2,
      json: { erasedFromDisk: false, problem: { code: "replica_unavailable" } },
    });

    await replica.mend();
    await eventually(() =>
      expect(receiver.alerts().at(-1)).toMatchObject({ cause: "replica", status: "resolved" }),
    );

    const before = await replica.names();
    expect(await replica.holds(secret)).toBe(true);
    const purged = {
      code: 0,
      json: { beyondReach: expect.arrayContaining([expect.stringContaining("old versions")]) },
    };
    expect(await Promise.all([purge(), purge()])).toMatchObject([purged, purged]);
    expect((await replica.names()).filter((name) => before.includes(name))).toEqual([]);
    expect(await replica.holds(secret)).toBe(false);

    const copy = join(host.folder, "copy.sqlite3");
    await host.recall(["restore", replica.url, copy]);
    expect((await host.call("search", { query: "bucket away" }, copy)).results).toHaveLength(1);
  });

  test("a bucket that is away or refuses, or no Litestream, starts no store and writes nothing", async () => {
    const replica = await s3.replica();
    const host = machine(replica);

    for (const [env, cause] of [
      [{ AWS_SECRET_ACCESS_KEY: "wrong" }, "signature"],
      [{ RECALL_REPLICA: "s3://absent/main" }, "does not exist"],
      [{ PATH: host.folder }, "needs litestream"],
    ]) {
      expect(await host.refusal({ env })).toMatchObject({
        code: "replica_unavailable",
        message: expect.stringContaining(cause),
      });
    }

    replica.cut();
    expect((await host.refusal()).code).toBe("replica_unavailable");
    expect((await host.recall(["restore", replica.url])).error.code).toBe("replica_unavailable");
    expect([existsSync(host.db), await replica.names()]).toEqual([false, []]);
  });

  test("a second server is refused, and one that was cut off and replaced stops for good", async () => {
    const replica = await s3.replica();
    const [first, second] = [
      machine(replica),
      machine(replica, { AWS_ENDPOINT_URL: replica.directEndpoint }),
    ];

    await first.call("remember", { text: "Shipped before the cut" });
    const old = await first.serve();
    expect((await second.refusal()).code).toBe("replica_in_use");
    expect(existsSync(second.db)).toBe(false);

    replica.cut();
    await second.serve();
    await first.call("remember", { text: "Written by the server that was cut off" });
    await replica.mend();

    expect(await old.done).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("replica_in_use"),
    });
    expect((await second.call("status")).stats.nodes).toBe(1);
  });
});
