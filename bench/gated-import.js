// An import into a store that has a gate, against one that has none. The argument is the number of
// entries. A long history on one cell is the hard case: each entry might search it for programs.
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { addGate, idOf, proposalOf, proposals } from "./corpus.js";
import { inScratchFolder, median, range, report, timed } from "./timing.js";

const ENTRIES = Number(process.argv[2] ?? 3000);
const BATCH_ROWS = 10_000;
const ROUNDS = 5;
const TARGET = 1.5;

const CLAIM = idOf(0);

async function addNotes(recall, count) {
  for (let done = 0; done < count; done += BATCH_ROWS) {
    const proposal = proposals(1 + done, Math.min(BATCH_ROWS, count - done));
    await recall.call("admit", { proposal });
  }
}

const ARCHIVES = {
  notes: (recall) => addNotes(recall, ENTRIES),

  async "verdicts on its claim"(recall) {
    for (const number of range(0, ENTRIES)) {
      const commit = idOf(number).replaceAll("-", "");
      await recall.call("checker.report", {
        check: "unit",
        verdict: "verified",
        cell: [CLAIM],
        commit,
      });
    }
  },

  async "hyperedges about its claim"(recall) {
    for (const number of range(1, ENTRIES / 2)) {
      const { node } = await recall.call("admit", {
        proposal: { ...proposalOf(number, 0), actor: {} },
      });
      const members = [
        { nodeId: node.id, role: "source" },
        { nodeId: CLAIM, role: "target" },
      ];
      await recall.call("hyperedge.add", { edge: { kind: "supports", title: "Review", members } });
    }
  },
};

async function withStore(db, task) {
  const recall = await openRecall({ db });

  return task(recall).finally(() => recall.close());
}

await inScratchFolder(async (folder) => {
  const [plain, gated, copy] = ["plain", "gated", "copy"].map((name) => join(folder, name));

  await withStore(plain, (recall) => recall.call("admit", { proposal: proposalOf(0) }));
  copyFileSync(plain, gated);
  await withStore(gated, (recall) => addGate(recall, "deploy", [CLAIM]));

  async function inCopyOf(db, task) {
    copyFileSync(db, copy);

    return withStore(copy, task).finally(() => rmSync(copy));
  }

  for (const [name, fill] of Object.entries(ARCHIVES)) {
    const file = join(folder, `${name}.jsonl`);
    const [a, b] = [[], []];

    await inCopyOf(plain, (recall) => fill(recall).then(() => recall.call("export", { file })));

    const importAll = (recall) =>
      timed(async () => {
        const { added } = await recall.call("import", { file });
        if (added < ENTRIES) throw new Error(`Only ${added} entries were imported.`);
      });

    for (let round = 0; round < ROUNDS; round += 1) {
      a.push(await inCopyOf(gated, importAll));
      b.push(await inCopyOf(plain, importAll));
    }

    report(`With a gate / with none: ${name}`, { a: median(a), b: median(b) }, TARGET);
  }
});
