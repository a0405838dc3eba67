// Recall and its two peers, each behind the same few calls over MCP stdio.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { buildOnce, buildStore, idOf } from "./corpus.js";
import { note } from "./text.js";
import { range } from "./timing.js";

const script = (path) => fileURLToPath(new URL(path, import.meta.url));
const textOf = (result) => JSON.parse(result.content[0].text);

function entity(number) {
  const { title, body, topic } = note(number);

  return { name: `${number} ${title}`, entityType: topic, observations: [body] };
}

function fields(number) {
  const { title, body, topic } = note(number);

  return { title, content: body, tags: [topic] };
}

async function inSlices(count, size, load) {
  for (let from = 0; from < count; from += size)
    await load(Array.from({ length: Math.min(size, count - from) }, (_, at) => from + at));
}

const numbersById = new Map();

/** `write` and `search` give a tool call, and `numbers` tells which notes a search found. */
export const SERVERS = {
  recall: {
    script: script("../bin/recall-mcp.js"),
    env: (home) => ({ RECALL_DB: join(home, "recall.sqlite3") }),
    load(home, count) {
      for (const number of range(0, count)) numbersById.set(idOf(number), number);

      return buildStore(join(home, "recall.sqlite3"), count);
    },
    write: (number) => ["remember", fields(number)],
    search: (query) => ["search", { query, limit: 10 }],
    numbers: (result) => result.structuredContent.results.map(({ id }) => numbersById.get(id)),
  },

  "@ai-devkit/memory": {
    script: script("peers/node_modules/@ai-devkit/memory/dist/index.js"),
    load(home, count) {
      return buildOnce(`${count}-ai-devkit`, home, async (folder) => {
        const session = await connect(this, folder);
        const store = (number) => session.call(this.write(number));

        await inSlices(count, 10, (numbers) => Promise.all(numbers.map(store))).finally(
          session.close,
        );
      });
    },
    // It refuses a title that it already has.
    write: (number) => [
      "memory_storeKnowledge",
      { ...fields(number), title: `${note(number).title} (${number})` },
    ],
    search: (query) => ["memory_searchKnowledge", { query, limit: 10 }],
    numbers: (result) =>
      textOf(result).results.map(({ title }) => Number(/(\d+)\)$/.exec(title)[1])),
  },

  "@modelcontextprotocol/server-memory": {
    script: script("peers/node_modules/@modelcontextprotocol/server-memory/dist/index.js"),
    env: (home) => ({ MEMORY_FILE_PATH: join(home, "memory.jsonl") }),
    load(home, count) {
      return buildOnce(`${count}-server-memory`, home, async (folder) => {
        const session = await connect(this, folder);

        await inSlices(count, 5000, (numbers) =>
          session.call(["create_entities", { entities: numbers.map(entity) }]),
        ).finally(session.close);
      });
    },
    write: (number) => ["create_entities", { entities: [entity(number)] }],
    search: (query) => ["search_nodes", { query }],
    numbers: (result) => textOf(result).entities.map(({ name }) => Number.parseInt(name, 10)),
  },
};

/** Starts a server in a home of its own, and lists its tools as a client would. */
export async function connect(server, home) {
  mkdirSync(home, { recursive: true });

  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [server.script],
    cwd: home,
    env: { HOME: home, USERPROFILE: home, ...server.env?.(home) },
    stderr: "ignore",
  });

  const start = performance.now();
  await client.connect(transport);
  // `listTools` also compiles the output schemas, which is the client's time and not the server's.
  await client.request({ method: "tools/list" }, ListToolsResultSchema);

  return {
    startMs: performance.now() - start,
    close: () => client.close(),

    async call([name, input]) {
      const result = await client.callTool({ name, arguments: input }, undefined, {
        timeout: 600_000,
      });
      if (result.isError) throw new Error(`${name} failed: ${result.content[0].text}`);

      return result;
    },
  };
}
