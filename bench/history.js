// What a release costs with 100,000 commits behind it, against 100. Each commit has a verdict and each
// tenth a recorded release, posted by the operations that a runner calls.
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { checkOut, commitOf, RELEASE_EVERY, verdictOn } from "./service.js";
import { inScratchFolder, median, range, report, timed } from "./timing.js";

const SIZES = [Number(process.argv[2] ?? 100_000), 100];
const SAMPLES = 21;
const MINUTE = 60_000;
const PROJECT = "example.com/shop/service";
const OLDEST = commitOf(PROJECT, 1);

async function withHistory(folder, commits) {
  const db = join(folder, `${commits}.sqlite3`);
  const checkout = checkOut(join(folder, String(commits)), PROJECT, db);
  const recall = await openRecall({ db, cwd: checkout.cwd });
  await recall.call("release.apply");

  for (const number of range(1, commits)) {
    const verdict = verdictOn(PROJECT, number, Date.now() - (commits - number + 1) * MINUTE);

    await recall.call("checker.post", verdict);
    if (number % RELEASE_EVERY === 1)
      await recall.call("release.record", { program: "staging", commit: verdict.commit });
  }

  await recall.close();

  return checkout;
}

await inScratchFolder(async (folder) => {
  const stores = [];
  const times = new Map();

  for (const size of SIZES) stores.push(await withHistory(folder, size));

  for (const _ of range(0, SAMPLES)) {
    for (const [side, { cli, git }] of stores.entries()) {
      git("commit", "--allow-empty", "--message", "Change");

      for (const line of [
        "checker ingest unit junit.xml",
        "gate staging --record",
        "release approve production",
        "gate production",
        "gate staging --standing",
        "release why staging",
        `release why staging --commit ${OLDEST}`,
        "release list",
      ]) {
        if (!times.has(line)) times.set(line, [[], []]);
        times.get(line)[side].push(await timed(() => cli(line)));
      }
    }
  }

  for (const [line, [long, short]] of times) {
    report(line.replace(OLDEST, "OLDEST"), { a: median(long), b: median(short) }, 2);
  }
});
