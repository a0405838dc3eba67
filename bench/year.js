// Each hot path after a year's use, against the same in a new store: that of the first nine hours.
// The argument is the share of a year, 1 by default.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openRecall } from "recall-graph";
import { buildOnce, idOf } from "./corpus.js";
import { checkOut, commitOf, verdictOn } from "./service.js";
import { note, questions } from "./text.js";
import { inScratchFolder, median, percentile, range, report, timed } from "./timing.js";
import { buildYear, projectOf, SERVICES, sizeAt } from "./year-store.js";

const HOOK = fileURLToPath(new URL("../bin/recall-hook.js", import.meta.url));
const SCALES = [Number(process.argv[2] ?? 1), 0.001];
const CALLS = 200;
const COMMANDS = 21;
const PROJECT = projectOf(0);
const OLDEST = commitOf(PROJECT, 0);

if (!(SCALES[0] > SCALES[1])) throw new Error(`The share of a year must be over ${SCALES[1]}.`);

/** Ends the run if a path did not do its work, so that a failure cannot pass for speed. */
function demand(holds, what) {
  if (!holds) throw new Error(what);
}

async function open(folder, scale) {
  const db = join(folder, `${scale}.sqlite3`);
  await buildOnce(`year-${scale}.sqlite3`, db, (path) =>
    buildYear(path, scale, join(folder, `services-${scale}`)),
  );

  const { notes, commits } = sizeAt(scale);
  const gigabytes = (statSync(db).size / 1e9).toPrecision(3);
  const checkout = checkOut(join(folder, `${scale}`, "service"), PROJECT, db);
  const recall = await openRecall({ db, cwd: folder, project: PROJECT });
  console.log(`${notes} notes and ${commits} commits take ${gigabytes} GB on disk.`);

  return {
    ...checkout,
    notes,
    recall,
    agent: recall.as({ actor: "actor-0", role: "writer" }),
    runner: recall.as({ actor: "ci", role: "checker" }),
    asked: questions(CALLS, notes).map(({ text }) => text),
    /** The number of the service's next commit. */
    next: Math.ceil(commits / SERVICES),
    checkCell: (await recall.call("checker.ledger", { limit: 1 })).ledger[0].cells[0].id,
  };
}

/** The number of one of the service's own notes. The samples spread evenly over its past. */
const ownNote = ({ notes }, at) => SERVICES * Math.floor((at * notes) / SERVICES / CALLS);

async function remember({ agent }, input) {
  demand((await agent.call("remember", input)).accepted, "A note was refused.");
}

async function gate({ runner, next }, at) {
  const asked = { program: "staging", commit: commitOf(PROJECT, next + at) };

  demand((await runner.call("gate", asked)).passed, "The gate is closed.");
}

function hook({ cwd, env }, event) {
  const input = JSON.stringify({ cwd, ...event });

  return execFileSync(process.execPath, [HOOK, "--agent", "claude"], { cwd, env, input });
}

function injecting(store, event) {
  demand(hook(store, event).includes("additionalContext"), `${event.hook_event_name} was silent.`);
}

/** As a server runs them: with the store open, and no checkout to ask git about. */
const CALLED = {
  search: ({ agent, asked }, at) => agent.call("search", { query: asked[at] }),
  compile: ({ agent, asked }, at) => agent.call("compile", { task: asked[at] }),
  "explain, a note": (store, at) => store.agent.call("explain", { ref: idOf(ownNote(store, at)) }),
  "explain, a check": ({ agent, checkCell }) => agent.call("explain", { ref: checkCell }),
  remember: (store, at) => remember(store, { text: note(store.notes + at).body }),
  "remember, contradicting an old note": (store, at) =>
    remember(store, {
      text: note(store.notes + CALLS + at).body,
      contradicts: [idOf(ownNote(store, at))],
    }),
  "posting a verdict": ({ runner, next }, at) =>
    runner.call("checker.post", verdictOn(PROJECT, next + at, Date.now())),
  gate,
  "release why": ({ runner }) => runner.call("release.why", { gate: "production", commit: OLDEST }),
};

/** Each as a whole process. A command that fails, or a gate that is closed, ends the run. */
const COMMANDED = {
  "the start hook": (store, at) =>
    injecting(store, { hook_event_name: "SessionStart", source: "startup", session_id: `s${at}` }),
  "the prompt hook": (store, at) =>
    injecting(store, {
      hook_event_name: "UserPromptSubmit",
      prompt: note(store.notes + 2 * CALLS + at).body,
      session_id: `p${at}`,
    }),
  ...Object.fromEntries(
    [
      "checker ingest unit junit.xml",
      "gate staging --record",
      "release approve production",
      "gate production",
      "release why staging",
      `release why production --commit ${OLDEST}`,
    ].map((line) => [`recall ${line.replace(OLDEST, "OLDEST")}`, ({ cli }) => cli(line)]),
  ),
};

/** The stores take turns, so that a slow spell of the machine falls on both. */
async function compare(stores, paths, samples, before = () => {}) {
  const times = new Map(Object.keys(paths).map((label) => [label, stores.map(() => [])]));

  for (const at of range(0, samples)) {
    for (const store of stores) await before(store, at);

    for (const [label, path] of Object.entries(paths)) {
      for (const [side, store] of stores.entries())
        times.get(label)[side].push(await timed(() => path(store, at)));
    }
  }

  for (const [label, [old, young]] of times) {
    report(label, { a: median(old), b: median(young) });
    if (samples >= 100)
      report("  95th percentile", { a: percentile(old, 0.95), b: percentile(young, 0.95) });
  }
}

await inScratchFolder(async (folder) => {
  const stores = [];
  for (const scale of SCALES) stores.push(await open(folder, scale));

  console.log(`\nMedians of ${CALLS} calls of the library, the old store / the new one`);
  for (const [label, path] of Object.entries(CALLED))
    await compare(stores, { [label]: path }, CALLS);

  // Each round has a new commit to judge, and a new note for the prompt to be about.
  console.log(`\nMedians of ${COMMANDS} whole processes`);
  await compare(stores, COMMANDED, COMMANDS, (store, at) => {
    store.git("commit", "--allow-empty", "--message", "Change");

    return remember(store, { text: note(store.notes + 2 * CALLS + at).body });
  });

  for (const { recall } of stores) await recall.close();
});
