// What an import costs beside a batch, and how imports and maintenance passes grow with their input.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { ACTORS, idOf, proposals } from "./corpus.js";
import { note } from "./text.js";
import {
  inScratchFolder,
  measuredCli,
  median,
  percentile,
  range,
  report,
  timed,
} from "./timing.js";

const SMALL = Number(process.argv[2] ?? 10_000);
const LARGE = 10 * SMALL;
const FINDINGS = 100;
const BATCH_ROWS = 10_000;
const ROUNDS = 3;

/** Rows as mem0 exports them, out of the order of their times. */
function memoriesOf(count) {
  return range(0, count).map((at) => {
    const { body, topic } = note(at);
    const time = new Date(Date.UTC(2025, 0) + ((at * 7919) % count) * 1000).toISOString();

    return {
      id: idOf(at),
      memory: body,
      user_id: `user-${at % ACTORS}`,
      metadata: null,
      categories: [topic],
      created_at: time,
      updated_at: time,
    };
  });
}

function writeMemories(path, count) {
  writeFileSync(path, JSON.stringify({ results: memoriesOf(count) }, null, 2));
}

/** The time that `load` takes to fill a new store. */
async function filling(db, load) {
  const recall = await openRecall({ db });
  const ms = await timed(() => load(recall));
  const { nodes } = (await recall.call("status")).stats;
  await recall.close();
  if (nodes !== SMALL) throw new Error(`${nodes} cells were written.`);

  return ms;
}

/** A memory as a proposal, with the slot, the source and the tags that an import gives its cell. */
function proposalOf({ id, memory, user_id, categories, created_at }) {
  return {
    slot: id,
    content: { body: memory },
    tags: { topics: categories, identities: [user_id], source: ["mem0"] },
    evidence: { source_refs: [`mem0:${id}`] },
    provenance: { origin: "mem0", created_at },
  };
}

const admitting = (rows) => async (recall) => {
  for (let from = 0; from < rows.length; from += BATCH_ROWS)
    await recall.call("admit", { proposal: rows.slice(from, from + BATCH_ROWS) });
};

/** The first batch has the rows of the `batch` benchmark, which have the same text and less else. */
async function compareWithBatches(folder) {
  const file = join(folder, "memories.json");
  const loads = [
    (recall) => recall.call("import.mem0", { file, apply: true }),
    admitting(proposals(0, SMALL)),
    admitting(memoriesOf(SMALL).map(proposalOf)),
  ];
  const times = loads.map(() => []);
  writeMemories(file, SMALL);

  for (const round of range(0, ROUNDS)) {
    for (const [at, load] of loads.entries())
      times[at].push(await filling(join(folder, `${round}-${at}.sqlite3`), load));
  }

  const [a, plain, alike] = times.map(median);
  report(`import mem0 / a batch, ${SMALL} rows`, { a, b: plain }, 1.5);
  report("  / a batch of cells like those that it writes", { a, b: alike });
}

async function measure(folder, count) {
  const [file, db] = [`${count}.json`, `${count}.sqlite3`].map((name) => join(folder, name));
  writeMemories(file, count);

  const { json, seconds, megabytes } = measuredCli(["import", "mem0", file, "--apply", "--db", db]);
  if (json.counts.added !== count) throw new Error(`It added ${json.counts.added} rows.`);

  const recall = await openRecall({ db });
  const { cells } = await recall.call("page", { limit: FINDINGS });
  for (const { id } of cells)
    await recall.call("remember", { text: `Not ${id}`, contradicts: [id] });

  const passes = [];
  for (let run = 0; run < 11; run += 1) passes.push(await timed(() => recall.call("maintenance")));
  await recall.close();

  return { importMs: 1000 * seconds, peakMb: megabytes, passMs: percentile(passes, 0.5) };
}

await inScratchFolder(async (folder) => {
  await compareWithBatches(folder);

  const [small, large] = [await measure(folder, SMALL), await measure(folder, LARGE)];
  const sizes = `${LARGE} / ${SMALL}`;

  report(`import mem0 --apply, ${sizes} rows`, { a: large.importMs, b: small.importMs });
  console.log(`  peak memory: ${large.peakMb.toFixed(0)} MB / ${small.peakMb.toFixed(0)} MB`);
  report(`maintenance, ${FINDINGS} findings, ${sizes} cells`, { a: large.passMs, b: small.passMs });
});
