// The store of a team of 50 services and 20 agents, after some share of a year. The store's clock
// runs through that time, and notes, verdicts and releases arrive side by side.
import { join } from "node:path";
import { openRecall } from "recall-graph";
import { idOf, proposalOf } from "./corpus.js";
import { checkOut, RELEASE_EVERY, verdictOn } from "./service.js";
import { range } from "./timing.js";

export const SERVICES = 50;

const YEAR = { commits: 100_000, notes: 1_000_000, ms: 365 * 24 * 3_600_000 };
const BATCH_ROWS = 10_000;
const CORRECTION_EVERY = 20;
const GLOBAL_EVERY = 10;
const FAILURE_EVERY = 20;

export const projectOf = (service) => `example.com/shop/service-${service}`;

export function sizeAt(scale) {
  return { commits: Math.round(scale * YEAR.commits), notes: Math.round(scale * YEAR.notes) };
}

/** The services take turns. So a number is one service's, and has a place among that service's. */
const turnOf = (number) => ({ service: number % SERVICES, place: Math.floor(number / SERVICES) });

/** Its edge stays within its service. A correction replaces a note from half as far into the year. */
function noteOf(number) {
  const { service, place } = turnOf(number);
  const earlier = (at) => [idOf(at * SERVICES + service)];
  const { evidence, ...proposal } = proposalOf(number);
  const [kind] = place > 0 ? Object.keys(evidence) : [];
  const corrects = place % CORRECTION_EVERY === CORRECTION_EVERY - 1;
  const isGlobal = place % GLOBAL_EVERY === 0;

  return {
    ...proposal,
    scope: { project: isGlobal ? "global" : projectOf(service) },
    evidence: {
      ...(kind && { [kind]: earlier(Number.parseInt(proposal.id, 16) % place) }),
      ...(corrects && { supersedes: earlier(Math.floor(place / 2)) }),
    },
  };
}

/** Each commit has a verdict. One in ten goes to staging, is approved, and goes to production. */
async function ship(recall, number, time) {
  const { service, place } = turnOf(number);
  const project = projectOf(service);
  const runner = recall.as({ actor: "ci", role: "checker", project });
  const fails = place % FAILURE_EVERY === FAILURE_EVERY / 4;
  const verdict = verdictOn(project, place, time, fails ? "refuted" : "verified");
  const { commit } = verdict;

  async function release(program) {
    const { passed, reasons } = await runner.call("release.record", { program, commit });
    if (!passed) throw new Error(`${program} of ${project} is closed: ${reasons}`);
  }

  await runner.call("checker.post", verdict);
  if (place % RELEASE_EVERY !== 0) return;

  await release("staging");
  await recall
    .as({ actor: "approver", role: "writer", project })
    .call("release.approve", { gate: "production", commit });
  await release("production");
}

async function declareGates(db, clock, folder) {
  for (const service of range(0, SERVICES)) {
    const { cwd } = checkOut(join(folder, `${service}`), projectOf(service), db);
    const recall = await openRecall({ db, cwd, clock });

    await recall.call("release.apply");
    await recall.close();
  }
}

/** `folder` is for the checkouts. The agents' notes come in batches, or it would take hours. */
export async function buildYear(db, scale, folder) {
  const { commits, notes } = sizeAt(scale);
  const commitMs = Math.round(YEAR.ms / YEAR.commits);
  const commitsPerBatch = (BATCH_ROWS * YEAR.commits) / YEAR.notes;
  const started = Date.now();
  let now = started - (commits + 1) * commitMs;

  await declareGates(db, () => now, folder);
  const recall = await openRecall({ db, cwd: folder, clock: () => now });

  for (let [note, commit] = [0, 0]; note < notes; note += BATCH_ROWS) {
    const proposal = range(note, Math.min(BATCH_ROWS, notes - note)).map(noteOf);
    const refused = (await recall.call("admit", { proposal })).results.find((row) => row.issues[0]);
    if (refused) throw new Error(`A note was refused: ${refused.issues[0].message}`);

    // The services' pipelines run side by side, so their writes share a flush as on a server.
    for (const end = Math.min(commits, commit + commitsPerBatch); commit < end; ) {
      const wave = range(commit, Math.min(SERVICES, end - commit));

      commit += wave.length;
      now += wave.length * commitMs;
      await Promise.all(wave.map((number) => ship(recall, number, now)));
    }

    const seconds = ((Date.now() - started) / 1000).toFixed(0);
    console.error(`Built ${note + proposal.length} notes and ${commit} commits in ${seconds} s.`);
  }

  await recall.close();
}
