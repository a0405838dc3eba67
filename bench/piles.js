// What must not slow as things pile up: a cell with 20,000 verdicts against one with 200, and a
// rollback 1,000 deep in a stack of rollbacks against the first. node bench/piles.js [VERDICTS]
import { createHash } from "node:crypto";
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { alternately, inScratchFolder, range, report } from "./timing.js";

const MANY = Number(process.argv[2] ?? 20_000);
const FEW = 200;
const DEPTH = 1000;
const SAMPLES = 40;
const AT_ONCE = 200;

const commitOf = (number) => createHash("sha1").update(`${number}`).digest("hex");

/** The verdict of each number, in the ways that a check's verdicts pile up. */
const PILES = {
  "one for each commit": (n) => ({ commit: commitOf(n), verdict: n % 20 ? "verified" : "refuted" }),
  "all on one commit": (n) => ({ commit: commitOf(0), verdict: n % 20 ? "verified" : "refuted" }),
  "with no commit": () => ({ verdict: "verified" }),
  "all but one from branches": (n) => ({
    ...{ commit: commitOf(n), verdict: "verified" },
    branch: n > 0 ? `topic-${n}` : "main",
  }),
};

async function piled(db, count, verdictOf) {
  const recall = await openRecall({ db });
  const cell = (await recall.call("remember", { text: "The checkout service is safe" })).node.id;
  let posted = 0;

  function post() {
    const result = { branch: "main", reason: `run ${posted}`, ...verdictOf(posted++) };

    const cells = [{ ref: cell, verdict: result.verdict }];

    return recall.call("checker.post", { check: "unit", trackedBranch: "main", cells, ...result });
  }

  while (posted < count) await Promise.all(range(0, AT_ONCE).map(post));

  const tasks = {
    "posting a verdict": post,
    explain: () => recall.call("explain", { ref: cell }),
    compile: () => recall.call("compile", { task: "is the checkout service safe" }),
  };

  return { tasks, close: () => recall.close() };
}

async function measureVerdicts(folder) {
  for (const [at, [pile, verdictOf]] of Object.entries(PILES).entries()) {
    const many = await piled(join(folder, `many-${at}.sqlite3`), MANY, verdictOf);
    const few = await piled(join(folder, `few-${at}.sqlite3`), FEW, verdictOf);

    for (const name of Object.keys(many.tasks)) {
      const times = await alternately(many.tasks[name], few.tasks[name], SAMPLES);

      report(`${name}: ${pile}`, times, 2);
    }

    await Promise.all([many.close(), few.close()]);
  }
}

async function measureRollbacks(folder) {
  const recall = await openRecall({ db: join(folder, "rollbacks.sqlite3") });
  const write = async (text) => (await recall.call("remember", { text })).journalId;
  const undo = async (id) => (await recall.call("rollback.apply", { id })).journalId;

  const fresh = [];
  for (const number of range(0, SAMPLES)) fresh.push(await write(`Note ${number}`));

  let top = await write("The deep one");
  for (const _ of range(0, DEPTH)) top = await undo(top);

  const deep = async () => {
    top = await undo(top);
  };

  report(
    "a rollback 1,000 deep, against the first",
    await alternately(deep, (n) => undo(fresh[n]), SAMPLES),
    3,
  );
  await recall.close();
}

await inScratchFolder(async (folder) => {
  Object.assign(process.env, { HOME: folder, USERPROFILE: folder });

  console.log(`${MANY} verdicts on a cell, against ${FEW}`);
  await measureVerdicts(folder);
  await measureRollbacks(folder);
});
