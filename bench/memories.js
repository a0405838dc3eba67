// Recall, mem0 and basic-memory on the same cases: node bench/memories.js FILE [tuning|held-out]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { readCases } from "./cases.js";
import { installPeers, runPeer } from "./python-peers.js";
import { inScratchFolder } from "./timing.js";

const LIMIT = 5;

const { part, notes, pairs, inPart, questions, offTopic } = readCases();

/**
 * What every system does, in order: `write` or `remove` a text, or `ask` and give the texts that
 * it finds, best first. `counts` says for each column whether those were right.
 */
function plan() {
  const textOf = new Map(notes.map(({ key, text }) => [key, text]));

  const answering = Object.entries(questions).flatMap(([name, group]) =>
    group.map(({ text, answers }) => ({
      ask: text,
      counts: (found) => ({
        [`Answer, ${name}`]: answers.some((key) => found.includes(textOf.get(key))),
      }),
    })),
  );
  const keepingQuiet = offTopic.map(({ text }) => ({
    ask: text,
    counts: (found) => ({ "Anything, off topic": found.length > 0 }),
  }));
  const changing = pairs
    .filter(({ old, label }) => label === "changed" && inPart(old))
    .flatMap((pair) => [
      { write: pair.new },
      {
        ask: pair.old,
        counts: (found) => ({
          "New note found": found.includes(pair.new),
          "New note first": found.find((text) => [pair.new, pair.old].includes(text)) === pair.new,
        }),
      },
      { remove: pair.new },
    ]);

  return [
    ...notes.map(({ text }) => ({ write: text })),
    ...answering,
    ...keepingQuiet,
    ...pairs.map(({ old }) => ({ write: old })),
    ...changing,
  ];
}

/** Like a peer, it gives for each of its ways of asking one list of texts for each `ask`. */
async function runRecall(recall, steps) {
  const ids = new Map();
  const found = { search: [], hook: [] };

  const textsIn = (reply, mark) =>
    Array.from(ids, ([text, id]) => ({ text, at: reply.indexOf(mark(id)) }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at)
      .slice(0, LIMIT)
      .map(({ text }) => text);

  for (const { write, remove, ask } of steps) {
    if (write) ids.set(write, (await recall.call("remember", { text: write })).node.id);
    if (remove) await recall.call("forget", { ref: ids.get(remove) });
    if (!ask) continue;

    const { results } = await recall.call("search", { query: ask, limit: LIMIT });
    const { text } = await recall.call("context", { agent: "claude", prompt: ask });

    found.search.push(textsIn(results.map(({ id }) => id).join(" "), (id) => id));
    found.hook.push(textsIn(text, (id) => `:${id.slice(0, 8)} conf:`));
  }

  return { "Recall, `search`": found.search, "Recall, the prompt hook": found.hook };
}

function scores(steps, lists) {
  const asked = steps.filter(({ ask }) => ask);
  const columns = {};
  if (lists.length !== asked.length) throw new Error("A system left a question out.");

  for (const [at, { counts }] of asked.entries()) {
    for (const [name, holds] of Object.entries(counts(lists[at]))) {
      columns[name] = [...(columns[name] ?? []), holds];
    }
  }

  return Object.entries(columns).map(([name, all]) => [
    name,
    `${all.filter(Boolean).length} of ${all.length}`,
  ]);
}

function printTable(systems) {
  const head = ["System", ...systems[0].cells.map(([column]) => column)];
  const rows = systems.map(({ name, cells }) => [name, ...cells.map(([, count]) => count)]);
  const widths = head.map((_, at) => Math.max(...[head, ...rows].map((row) => row[at].length)));

  for (const row of [head, widths.map((width) => "-".repeat(width)), ...rows]) {
    console.log(`| ${row.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`);
  }
}

/** The peers run the very files that `embedder local` put into Recall's home. */
function modelFolderIn(home) {
  const folder = join(home, ".recall", "embedder");
  const { digest } = JSON.parse(readFileSync(join(folder, "settings.json"), "utf8")).value;

  return join(folder, "models", digest);
}

installPeers();

await inScratchFolder(async (folder) => {
  Object.assign(process.env, { HOME: folder, USERPROFILE: folder });

  const steps = plan();
  const recall = await openRecall({ db: join(folder, "recall.sqlite3"), cwd: folder });

  await recall.call("embedder.local", { dir: process.env.BENCH_MODEL });
  const found = await runRecall(recall, steps).finally(() => recall.close());

  for (const peer of ["mem0", "basic_memory"]) {
    const job = { model: modelFolderIn(folder), limit: LIMIT, steps };

    Object.assign(found, runPeer(`run_${peer}.py`, job, join(folder, peer)));
  }

  console.log(`The ${part} part\n`);
  printTable(Object.entries(found).map(([name, lists]) => ({ name, cells: scores(steps, lists) })));
});
