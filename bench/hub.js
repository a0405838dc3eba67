// A write against, and a gate on, a cell with 10,000 incoming edges from 20 actors. The ordinary
// cell has no edge but those of the writes, which go to a new one each time.
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { ACTORS, addGate, buildStore, idOf } from "./corpus.js";
import { note } from "./text.js";
import { alternately, inScratchFolder, range, reportTarget } from "./timing.js";

const CELLS = 10_000;
const EDGES = 10_000;
const SAMPLES = 300;
const KINDS = ["supports", "contradicts", "concerns"];

await inScratchFolder(async (folder) => {
  const db = join(folder, "recall.sqlite3");
  await buildStore(db, CELLS);

  const recall = await openRecall({ db });
  const claim = async (text) => (await recall.call("remember", { text })).node.id;
  const [hub, plain] = [await claim("The hub is safe"), await claim("The plain one is safe")];

  await recall.call("admit", {
    proposal: range(0, EDGES).map((at) => ({
      actor: { id: `actor-${at % ACTORS}` },
      content: { title: note(CELLS + at).title, body: `Report ${at}` },
      evidence: { [KINDS[at % KINDS.length]]: [hub] },
    })),
  });
  await addGate(recall, "hub", [hub]);
  await addGate(recall, "plain", [plain]);

  const writer = recall.as({ actor: "actor-0", role: "writer" });
  const against = (target, number) =>
    writer.call("remember", { text: note(number).body, contradicts: [target] });

  const gates = await alternately(
    () => recall.call("gate", { program: "hub", standing: true }),
    () => recall.call("gate", { program: "plain", standing: true }),
    SAMPLES,
  );
  const writes = await alternately(
    (sample) => against(hub, 3 * CELLS + sample),
    (sample) => against(idOf(sample), 4 * CELLS + sample),
    SAMPLES,
  );
  await recall.close();

  reportTarget("A write against a cell with 10,000 edges / an ordinary one", writes, 10);
  reportTarget("A gate on that cell / on an ordinary one", gates, 10);
});
