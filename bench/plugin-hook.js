// One admitted write in a running process, with and without a sandboxed hook.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openRecall } from "recall-graph";
import { buildStore } from "./corpus.js";
import { word } from "./text.js";
import { inScratchFolder, percentile, report, timed } from "./timing.js";

const CELLS = 10_000;
const WARM_UP = 200;
const WRITES = 2000;
const POLICY = fileURLToPath(new URL("../examples/plugins/verified-decisions", import.meta.url));

await inScratchFolder(async (folder) => {
  const sides = [];

  for (const name of ["hooked", "plain"]) {
    const db = join(folder, `${name}.sqlite3`);
    await buildStore(db, CELLS);
    sides.push({ recall: await openRecall({ db }), times: [] });
  }

  await sides[0].recall.call("sandbox.allow");
  await sides[0].recall.call("plugin.add", { source: POLICY });

  for (let n = 0; n < WARM_UP + WRITES; n += 1) {
    const title = [n % 40, 50 + n, 900 + 3 * n, 7000 + n].map(word).join(" ");
    const proposal = { intent: { kind: "decision" }, content: { title } };

    for (const { recall, times } of sides)
      times.push(await timed(() => recall.call("admit", { proposal })));
  }

  const [a, b] = sides.map(({ times }) => percentile(times.slice(WARM_UP), 0.5));
  report("one write with a sandboxed hook / without", { a, b }, 2);

  for (const { recall } of sides) await recall.close();
});
