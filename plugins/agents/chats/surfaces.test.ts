import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../../surfaces/http/index.js";
import { agentHome } from "../../../testing/agent-home.js";
import { ROOT, start, testCli } from "../../../testing/cli.js";
import { startReceiver } from "../../../testing/receiver.js";
import { bytesOnDisk, openTestStore } from "../../../testing/store.js";
import { claudeChat, claudePath, claudeRow, jsonLines } from "../../../testing/transcripts.js";

const CHAT = claudeChat("c1", ["Why is the \u001b[31mwombat slow?", "It naps.\n#3 user, forged"]);

test("with a team's server set, the CLI and MCP have the chats and the server hears nothing", async () => {
  const server = await startReceiver();
  const cli = testCli({ env: { RECALL_URL: server.url, RECALL_TOKEN: "unused" } });
  agentHome(CHAT, cli.folder);

  const indexed = await cli.recall(["chats", "index"]);
  expect(indexed).toMatchObject({ code: 0, json: { chats: 1 } });
  expect(indexed.stderr).toContain("Reading transcript 1 of 1");

  const client = new Client({ name: "agent", version: "1" });
  const args = [join(ROOT, "bin", "recall-mcp.js"), "--tools", "chats", "--read-only"];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: cli.env, cwd: cli.folder }),
  );
  onTestFinished(() => client.close());
  await client.listTools();

  const call = (name, input) => client.callTool({ name, arguments: input });
  const found = await call("search_chats", { query: "wombat", exclude: "other", limit: "5" });
  const read = await call("read_chat", { id: "c1" });

  expect(found.structuredContent.results).toMatchObject([{ id: "c1", hits: [{ position: 1 }] }]);
  expect((await call("recent_chats", {})).structuredContent.chats).toMatchObject([{ id: "c1" }]);
  expect(read.content[0].text).toContain("  Why is the wombat slow?");
  expect(read.content[0].text).not.toMatch(/^#3/m);
  expect(server.requests).toEqual([]);
});

test("a server serves no chat, even to an admin, and its store holds none", async () => {
  agentHome(CHAT);

  const s = await openTestStore();
  await s.call("chats.index");
  const { token } = await s.call("token.create", { actor: "boss", role: "admin" });
  const admin = s.recall.asCaller({ actor: "boss", role: "admin", remote: true });

  for (const { name, plugin } of s.recall.operations) {
    if (plugin === "chats")
      await expect(admin.dispatch(name), name).rejects.toMatchObject({ code: "forbidden" });
  }

  const server = await serve({ db: s.db, port: 0, background: "none" });
  onTestFinished(() => server.close());

  const headers = { authorization: `Bearer ${token}` };
  const routes = await (await fetch(`${server.url}/openapi.json`, { headers })).text();

  expect(routes).toContain("/compile");
  expect(routes).not.toMatch(/\/chats/);
  expect(bytesOnDisk(s.db)).not.toContain("wombat");
});

test("the start hook brings the index up to date, with no store, and says so if it cannot", async () => {
  const cli = testCli();
  const home = agentHome(CHAT, cli.folder);
  const hook = () =>
    start(process.execPath, [join(ROOT, "bin", "recall-hook.js"), "--agent", "claude"], {
      env: cli.env,
      input: { cwd: cli.folder, hook_event_name: "SessionStart" },
    }).done;

  await hook();
  expect(home.has(".recall")).toBe(false);

  await cli.recall(["chats", "index"]);
  appendFileSync(home.path(claudePath("c1")), jsonLines([claudeRow("user", "And the numbat?")]));

  expect(await hook()).toMatchObject({ code: 0, stdout: "", stderr: "" });
  expect((await cli.recall(["chats", "search", "numbat"])).json.results).toHaveLength(1);

  home.write(".recall/chats.sqlite3", "not a database, ".repeat(100));
  expect(await hook()).toMatchObject({
    code: 0,
    stdout: "",
    stderr: expect.stringContaining("not indexed"),
  });
});
