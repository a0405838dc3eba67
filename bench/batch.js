// Batch admit, with the whole gate and the firewall, against bare FTS5 inserts of the same text.
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { proposals } from "./corpus.js";
import { keywordIndex } from "./keyword-index.js";
import { inScratchFolder, reportTarget, timed } from "./timing.js";

const CELLS = Number(process.argv[2] ?? 100_000);
const BATCH_ROWS = 10_000;

await inScratchFolder(async (folder) => {
  const recall = await openRecall({ db: join(folder, "recall.sqlite3") });
  const bare = keywordIndex(join(folder, "bare.sqlite3"));
  const spent = { recall: 0, bare: 0 };

  for (let from = 0; from < CELLS; from += BATCH_ROWS) {
    const proposal = proposals(from, BATCH_ROWS);
    const texts = proposal.map(({ content }) => content);

    spent.bare += await timed(() => bare.add(from, texts));
    spent.recall += await timed(() => recall.call("admit", { proposal }));
  }

  const { nodes } = (await recall.call("status")).stats;
  if (nodes !== CELLS) throw new Error(`${nodes} cells were admitted.`);

  await recall.close();
  bare.close();

  const times = { a: (1000 * spent.recall) / CELLS, b: (1000 * spent.bare) / CELLS };
  reportTarget("Batch admit / bare FTS5 inserts, 1,000 rows", times, 10);
});
