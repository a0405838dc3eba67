import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { folderReplica, machine } from "../../../testing/replica.js";
import { apart, markOf } from "./control.js";

test("a Litestream that hangs is replaced, and the replica catches up", async () => {
  const host = machine(folderReplica());
  const server = await host.serve();
  const litestream = Number(execFileSync("pgrep", ["-P", String(server.child.pid), "litestream"]));

  process.kill(litestream, "SIGSTOP");
  await host.call("remember", { text: "Written while it hung" });
  await server.shipped();

  expect((await server.stop()).code).toBe(0);
});

test("a stop gives up on a compaction that never ends, and is not clean", async () => {
  const replica = folderReplica();
  const host = machine(replica);
  const server = await host.serve();

  await new Promise((paused) =>
    apart(markOf(host.db), () => new Promise((end) => paused(onTestFinished(() => end(0))))),
  );

  expect((await server.stop()).code).toBe(2);
  expect((await machine(replica).recall(["restore", replica.url])).json.isWhole).toBe(false);
});
