// The dashboard's pages in Chromium, for a gate with 100,000 commits against one with 100.
// The argument is the larger number of commits.
import { join } from "node:path";
import { chromium } from "playwright-core";
import { openRecall } from "recall-graph";
import { serve } from "recall-graph/server";
import { buildOnce } from "./corpus.js";
import { checkOut, commitOf, RELEASE_EVERY, verdictOn } from "./service.js";
import { alternately, inScratchFolder, range, report } from "./timing.js";

const SIZES = [Number(process.argv[2] ?? 100_000), 100];
const CHROMIUM = process.env.TEST_CHROMIUM ?? "/usr/bin/chromium";
const SAMPLES = 21;
const COMMIT_MS = 5 * 60_000;
const FAILURE_EVERY = 20;
/** So many commits are checked side by side, and share a flush as on a server. */
const WAVE = 50;
const PROJECT = "example.com/shop/api";

const POLICY = {
  checks: { unit: {}, coverage: { metrics: { lines: { min: 80 } } } },
  gates: {
    staging: {},
    production: { after: ["staging"], require: ["unit", "coverage"], approvals: { count: 1 } },
  },
};

/** Each commit has two verdicts. One in ten goes to staging, is approved, and goes to production. */
async function ship(recall, number, time) {
  const runner = recall.as({ actor: "ci", role: "checker" });
  const fails = number % FAILURE_EVERY === FAILURE_EVERY / 4;
  const passed = verdictOn(PROJECT, number, time);
  const { commit } = passed;

  await runner.call("checker.post", { ...passed, verdict: fails ? "refuted" : "verified" });
  await runner.call("checker.post", {
    ...passed,
    check: "coverage",
    metrics: { lines: 85 + (number % 7) },
  });
  if (number % RELEASE_EVERY !== 0) return;

  await runner.call("release.record", { program: "staging", commit });
  await recall
    .as({ actor: "approver", role: "writer" })
    .call("release.approve", { gate: "production", commit });

  const { reasons } = await runner.call("release.record", { program: "production", commit });
  if (reasons.length > 0) throw new Error(`The gate is closed: ${reasons}`);
}

async function build(db, commits, folder) {
  let now = Date.now() - (commits + WAVE) * COMMIT_MS;
  const { cwd } = checkOut(folder, PROJECT, db, POLICY);
  const recall = await openRecall({ db, cwd, clock: () => now });

  await recall.call("release.apply");

  for (let first = 0; first < commits; first += WAVE) {
    const wave = range(first, Math.min(WAVE, commits - first));
    const start = now;

    now += WAVE * COMMIT_MS;
    await Promise.all(wave.map((number, at) => ship(recall, number, start + at * COMMIT_MS)));
  }

  await recall.close();
}

async function open(folder, commits) {
  const db = join(folder, `${commits}.sqlite3`);
  await buildOnce(`dashboard-${commits}.sqlite3`, db, (path) =>
    build(path, commits, join(folder, `service-${commits}`)),
  );

  const recall = await openRecall({ db, project: PROJECT });
  const { token } = await recall.call("token.create", { actor: "viewer", role: "reader" });
  const { programId } = await recall.call("gate", { program: "production", standing: true });
  await recall.close();

  const server = await serve({ db, port: 0, background: "none" });

  return { server, token, programId, latest: commitOf(PROJECT, commits - 1) };
}

/** For each page, its route and what it has not finished loading without. */
const PAGES = {
  "a gate's page": ({ programId, latest }) => [
    `gate/${programId}`,
    [`.grid a[href*="${latest}"]`, ".releases a"],
  ],
  "the latest commit's page": ({ latest }) => [`commit/${latest}`, [".ruling", ".chart circle"]],
  "the oldest commit's page": () => [
    `commit/${commitOf(PROJECT, 0)}`,
    [".ruling", ".chart circle"],
  ],
  "the board": ({ latest }) => ["", [`.tile a[href*="${latest}"]`]],
};

await inScratchFolder(async (folder) => {
  const stores = [];
  for (const commits of SIZES) stores.push(await open(folder, commits));

  const browser = await chromium.launch({ executablePath: CHROMIUM });
  const page = await browser.newPage();

  for (const { server, token } of stores) {
    await page.goto(`${server.url}/#token=${token}`);
    await page.getByRole("navigation").first().waitFor();
  }

  /** The two servers take turns in one tab, so each load is whole: script, sign-in and data. */
  const loading = (store, describe) => async () => {
    const [route, selectors] = describe(store);

    await page.goto(`${store.server.url}/#/${route}`);
    await page.waitForFunction((all) => all.every((one) => document.querySelector(one)), selectors);
  };

  console.log(`Medians of ${SAMPLES} loads, with ${SIZES.join(" commits / ")}`);

  for (const [label, describe] of Object.entries(PAGES)) {
    const [large, small] = stores.map((store) => loading(store, describe));

    report(label, await alternately(large, small, SAMPLES), 2);
  }

  await browser.close();

  // Most of a load is the browser's own work, which would hide a server that grew slower.
  const [large, small] = stores.map(({ server, token, programId }) => async () => {
    const response = await fetch(`${server.url}/v1/release/commits`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify({ gate: programId }),
    });

    if ((await response.json()).commits.length !== 20) throw new Error("The grid is not full.");
  });

  report("the gate's grid, from the server alone", await alternately(large, small, 5 * SAMPLES), 2);
  for (const { server } of stores) await server.close();
});
