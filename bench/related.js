// How often a changed fact is paired with its forerunner: node bench/related.js FILE [tuning|held-out]
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { readCases } from "./cases.js";
import { inScratchFolder } from "./timing.js";

const { part, notes, pairs, inPart } = readCases();

async function measure(recall) {
  const tallies = new Map();
  const ids = new Map();
  const count = (label, holds) => tallies.set(label, [...(tallies.get(label) ?? []), holds]);

  const subjects = { note: notes.map(({ text }) => text), "old fact": pairs.map(({ old }) => old) };

  for (const [name, texts] of Object.entries(subjects)) {
    for (const text of texts) {
      const { node, related } = await recall.call("remember", { text });

      ids.set(text, node.id);
      if (inPart(text)) count(`a new subject (${name}) gets any related`, related.length > 0);
    }
  }

  for (const pair of pairs.filter(({ old }) => inPart(old))) {
    const { node, related } = await recall.call("remember", { text: pair.new });
    const old = ids.get(pair.old);
    count(
      `${pair.label}: related names the old note`,
      related.some(({ id }) => id === old),
    );

    // Asked in the old note's own words, which favours it most.
    const readers = {
      hook: ["context", { agent: "claude", prompt: pair.old }],
      compile: ["compile", { task: pair.old }],
      recall: ["memory.recall", { query: pair.old }],
    };

    for (const [name, call] of pair.label === "changed" ? Object.entries(readers) : []) {
      const { text } = await recall.call(...call);
      const [newAt, oldAt] = [node.id, old].map((id) => text.indexOf(`:${id.slice(0, 8)} conf:`));

      count(`changed: ${name} has the new note first`, newAt >= 0 && (oldAt < 0 || newAt < oldAt));
    }

    await recall.call("forget", { ref: node.id });
  }

  for (const [label, all] of tallies) {
    console.log(`  ${label.padEnd(48)}${all.filter(Boolean).length} of ${all.length}`);
  }
}

await inScratchFolder(async (folder) => {
  Object.assign(process.env, { HOME: folder, USERPROFILE: folder });

  for (const withModel of [false, true]) {
    const recall = await openRecall({ db: join(folder, `${withModel}.sqlite3`), cwd: folder });
    if (withModel) await recall.call("embedder.local", { dir: process.env.BENCH_MODEL });

    console.log(`The ${part} part, ${withModel ? "with the local model" : "by words"}`);
    await measure(recall);
    await recall.close();
  }
});
