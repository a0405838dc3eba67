// An import into a store that has a gate, against one that has none. The archive's size is the argument.
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { addGate, proposals } from "./corpus.js";
import { inScratchFolder, median, range, report, timed } from "./timing.js";

const CELLS = Number(process.argv[2] ?? 20_000);
const BATCH_ROWS = 10_000;
const ROUNDS = 5;
const TARGET = 1.5;

async function withStore(db, task) {
  const recall = await openRecall({ db });

  return task(recall).finally(() => recall.close());
}

async function addNotes(recall) {
  for (let from = 0; from < CELLS; from += BATCH_ROWS)
    await recall.call("admit", { proposal: proposals(from, Math.min(BATCH_ROWS, CELLS - from)) });
}

/** Five claims, with or without a gate on them. */
async function addClaims(recall, gated) {
  const proposal = range(0, 5).map((number) => ({ content: { title: `Service ${number} is safe` } }));
  const { results } = await recall.call("admit", { proposal });
  const ids = results.map(({ node }) => node.id);

  if (gated) await addGate(recall, "deploy", ids);
}

await inScratchFolder(async (folder) => {
  const [source, gated, plain, copy, file] = ["source", "gated", "plain", "copy", "archive"].map(
    (name) => join(folder, name),
  );

  await withStore(source, async (recall) => {
    await addNotes(recall);
    await recall.call("export", { file });
  });
  await withStore(gated, (recall) => addClaims(recall, true));
  await withStore(plain, (recall) => addClaims(recall, false));

  async function importInto(db) {
    copyFileSync(db, copy);

    const time = await withStore(copy, (recall) =>
      timed(async () => {
        const { added } = await recall.call("import", { file });
        if (added < CELLS) throw new Error(`Only ${added} entries were imported.`);
      }),
    );
    rmSync(copy);

    return time;
  }

  const [a, b] = [[], []];

  for (let round = 0; round < ROUNDS; round += 1) {
    a.push(await importInto(gated));
    b.push(await importInto(plain));
  }

  report(`An import of ${CELLS} notes, with a gate / with none`, { a: median(a), b: median(b) }, TARGET);
});
