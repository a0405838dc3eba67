// How often an agent gets the note that answers it: node bench/agent-cases.js FILE [tuning|held-out]
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { readCases } from "./cases.js";
import { inScratchFolder } from "./timing.js";

const { part, notes, questions, offTopic } = readCases();

async function score(label, prompts, holds) {
  let count = 0;
  for (const prompt of prompts) count += Number(await holds(prompt));

  console.log(`  ${label.padEnd(44)}${count} of ${prompts.length}`);
}

await inScratchFolder(async (folder) => {
  Object.assign(process.env, { HOME: folder, USERPROFILE: folder });

  const recall = await openRecall({ db: join(folder, "recall.sqlite3"), cwd: folder });
  const ids = new Map();

  for (const { key, text } of notes)
    ids.set(key, (await recall.call("remember", { text })).node.id);

  const injected = async (prompt) =>
    (await recall.call("context", { agent: "claude", prompt })).text;
  const found = async (query) => JSON.stringify(await recall.call("search", { query, limit: 5 }));
  const answered = (ask) => async (question) => {
    const reply = await ask(question.text);

    return question.answers.some((key) => reply.includes(ids.get(key).slice(0, 8)));
  };

  for (const withModel of [false, true]) {
    if (withModel) await recall.call("embedder.local", { dir: process.env.BENCH_MODEL });
    console.log(`The ${part} part, ${withModel ? "with the local model" : "by words"}`);

    for (const [name, group] of Object.entries(questions)) {
      await score(`hook, asked ${name}`, group, answered(injected));
      await score(`first five of search, ${name}`, group, answered(found));
    }

    await score("hook, off topic", offTopic, async ({ text }) => (await injected(text)) !== "");
  }

  await recall.close();
});
