import { randomUUID } from "node:crypto";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { testCli } from "../../../testing/cli.js";
import { fakeCredentials } from "../../../testing/credentials.js";
import { startServer } from "../../../testing/server.js";
import { bytesOnDisk, HOUR, openTestStore } from "../../../testing/store.js";

const WRITER = { actor: "bo", role: "writer" };

async function mailbox(options) {
  const s = await openTestStore(options);
  const send = (action, payload, identity = WRITER, more = {}) =>
    s.call("acp.send", { request: { toAgent: "cy", action, payload, ...more } }, identity);
  const process = async (identity) => (await s.call("acp.process", {}, identity)).requests;

  return { s, send, process };
}

test("a request runs as its sender and with its sender's rights, whoever processes it", async () => {
  const { s, send, process } = await mailbox();
  const claim = await s.cell();
  const edge = { kind: "checker-supports", title: "unit", members: [{ nodeId: claim.id }] };

  await send("remember", { text: "The queue is deep" }, WRITER, { fromAgent: "ana" });
  await send("hyperedge add", { edge });
  await send("admit", { proposal: {} });
  await expect(send("purge", { refs: [claim.id] })).rejects.toMatchObject({ code: "forbidden" });

  expect(await process({ actor: "ana" })).toMatchObject([
    { status: "completed", fromAgent: "bo", processedBy: "ana", result: { node: { actor: "bo" } } },
    { status: "failed", error: { code: "forbidden" } },
    { status: "failed", result: { accepted: false } },
  ]);
  expect(await s.effective(claim)).toBe(0.7);
  expect((await s.call("acp.status")).counts).toEqual({
    queued: 0,
    processing: 0,
    completed: 1,
    failed: 2,
  });
});

test("a writer takes only its own mail, and is not shown what it could not have run", async () => {
  const { s, send, process } = await mailbox();
  const { id } = await send("token.create", { actor: "ci", role: "checker" }, { actor: "ana" });

  expect(await process(WRITER)).toEqual([]);
  await expect(s.call("acp.process", { toAgent: "cy" }, WRITER)).rejects.toMatchObject({
    code: "forbidden",
  });

  expect(await process({ actor: "cy", role: "writer" })).toMatchObject([
    { status: "completed", payload: undefined, result: undefined },
  ]);
  expect((await s.call("acp.show", { id })).result.token).toBe("[redacted recall-token]");
});

test("a bad request is refused when it is sent, and one id lands once", async () => {
  const { s, send } = await mailbox();
  const [{ text, secret }] = Object.values(fakeCredentials());
  const id = randomUUID();

  for (const [action, payload, code] of [
    ["serch", {}, "invalid_input"],
    ["search", {}, "invalid_input"],
    ["acp.process", {}, "forbidden"],
    ["remember", { text: text }, "secret_refused"],
  ]) {
    await expect(send(action, payload)).rejects.toMatchObject({ code });
  }

  expect(await send("status", {}, WRITER, { id })).toEqual(
    await send("status", {}, WRITER, { id }),
  );
  await expect(send("beliefs", {}, WRITER, { id })).rejects.toMatchObject({ code: "id_conflict" });
  expect((await s.call("acp.list")).requests).toHaveLength(1);
  expect(bytesOnDisk(s.db)).not.toContain(secret);
});

test("three processes at once claim each request once", async () => {
  const { recall, db } = testCli();
  const { send } = await mailbox({ db, clock: Date.now });
  const sent = [];
  for (let count = 0; count < 45; count += 1) sent.push((await send("status")).id);

  const answers = await Promise.all([1, 2, 3].map(() => recall(["acp", "process"])));

  expect(answers.flatMap(({ json }) => json.requests.map(({ id }) => id)).sort()).toEqual(
    sent.sort(),
  );
});

test("a request whose processor died is failed, never run again, and dropped in time", async () => {
  const { s, send, process } = await mailbox();
  const { id } = await send("remember", { text: "Once" });
  new Database(s.db).exec("UPDATE acp_requests SET status = 'processing'").close();

  s.clock.now += 2 * HOUR;
  expect(await process()).toEqual([]);
  expect(await s.call("acp.show", { id })).toMatchObject({ error: { code: "interrupted" } });

  s.clock.now += 31 * 24 * HOUR;
  await process();
  expect((await s.call("acp.list")).requests).toEqual([]);
});

test("a purge erases the cell's text from payloads and results", async () => {
  const { s, send, process } = await mailbox();
  await send("remember", { text: "Quillfeather lives at number nine" });
  await send("compile", { task: "who lives where" });
  const [written, packet] = await process();

  expect(packet.result.text).toContain("Quillfeather");
  await s.call("purge", { refs: [written.result.node.id], apply: true });
  expect(bytesOnDisk(s.db)).not.toMatch(/quillfeather/i);
});

describe("a request whose token has ended does not run", () => {
  async function team() {
    const { s, process } = await mailbox();
    const token = (actor, more) => s.call("token.create", { actor, role: "writer", ...more });
    const send = ({ id, actor, role }, text) =>
      s.recall.asCaller({ actor, role, tokenId: id, remote: true }).call("acp.send", {
        request: { toAgent: "cy", action: "remember", payload: { text } },
      });
    const outcomes = async () =>
      (await process()).map(({ status, error }) => error?.message ?? status);

    return { s, token, send, outcomes };
  }

  test("be it revoked or expired, while the same actor's other token goes on", async () => {
    const { s, token, send, outcomes } = await team();
    const [leaked, brief, good] = [
      await token("bo"),
      await token("bo", { expires: "1h" }),
      await token("bo"),
    ];

    await send(leaked, "The cache is cold");
    await send(brief, "The queue is deep");
    await send(good, "Builds take nine minutes");
    await s.call("token.revoke", { id: leaked.id });
    s.clock.now += 2 * HOUR;

    expect(await outcomes()).toEqual([
      "The sender's token is revoked.",
      "The sender's token is expired.",
      "completed",
    ]);
    expect((await s.call("status")).stats.nodes).toBe(1);
  });

  test("nor one from 0.1.0, which names no token, if any that could have sent it has", async () => {
    const { s, token, send, outcomes } = await team();
    await s.call("token.revoke", { id: (await token("di")).id });
    s.clock.now += HOUR;

    const [leaked, reader] = [await token("bo"), await token("di", { role: "reader" })];
    await token("bo");
    await send(leaked, "The cache is cold");
    await send(await token("di"), "The queue is deep");
    await send(await token("guest"), "Builds take nine minutes");

    new Database(s.db)
      .exec("UPDATE acp_requests SET sender = json_remove(sender, '$.tokenId')")
      .exec("DELETE FROM tokens WHERE actor = 'guest'")
      .close();
    for (const { id } of [leaked, reader]) await s.call("token.revoke", { id });

    expect(await outcomes()).toEqual([
      "The sender's token is revoked.",
      "completed",
      "The sender's token is not one that the store keeps.",
    ]);
  });

  test("and the pass of `recall ui`, which ends with its process, queues none", async () => {
    const s = await startServer({ guest: true });
    const pass = s.server.links.lasting.split("#token=")[1];
    const request = { toAgent: "cy", action: "status" };

    expect((await s.post(pass, "acp.send", { request })).status).toBe(401);
    expect((await s.call("acp.list")).requests).toEqual([]);
  });
});
