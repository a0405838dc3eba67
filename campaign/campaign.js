import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { problemsIn } from "./checks/index.js";
import { Deployment } from "./deployment.js";
import { FAULTS } from "./faults/index.js";
import { schedule } from "./schedule.js";
import { Tally } from "./tally.js";
import { until } from "./waiting.js";
import { askGate, CLAIMS, DOUBTED, SURFACES } from "./workload.js";

const PROBLEMS_SHOWN = 10;

function failOn(problems) {
  if (problems.length > 0) throw new Error(problems.slice(0, PROBLEMS_SHOWN).join("\n"));
}

/** A loaded machine can hold a program past its time limit. The gate then errs, and stays shut. */
const ranOutOfTime = ({ code, message }) => code === "program_failed" && /time limit/.test(message);

/** A call may fail only in the way that the fault explains. */
function unexplained(calls, explains) {
  return calls
    .filter((call) => call.outcome !== "acknowledged" && !ranOutOfTime(call) && !explains?.(call))
    .map(
      ({ surface, operation, outcome, code = "", message = "" }) =>
        `calls: ${operation} on ${surface} was ${outcome}. ${code} ${message}`,
    );
}

/** A question about each commit that was reported on since the last inspection asked about it. */
function openQuestions(calls) {
  const questions = new Map();

  for (const { surface, report, input, inspects } of calls) {
    if (report) questions.set(report.commit, askGate(surface, report.commit));
    if (inspects) questions.delete(input.commit);
  }

  return [...questions.values()];
}

/** Lets the workers catch up, asks every gate, and judges a copy of the store. */
async function inspect(deployment, heads, since = deployment.writers.calls.length) {
  const { folder, writers, receiver, processes } = deployment;

  await until("the workers to run the programs that are due", () => {
    failOn(processes.crashes);

    return deployment.programsDue() === 0;
  });

  const standing = [...CLAIMS, DOUBTED].map((claim) => askGate(claim));

  for (const question of [...standing, ...openQuestions(writers.calls)])
    await writers.send("http", { ...question, inspects: true });

  // Nothing is awaited between these two, so the receiver's log is of the same moment as the copy.
  const snapshot = join(folder, "snapshot.sqlite3");
  const [image, head] = deployment.peek((db) => [
    db.serialize(),
    db.prepare("SELECT hash FROM journal ORDER BY seq DESC").pluck().get(),
  ]);
  const accepted = [...receiver.accepted];

  const observed = { claims: writers.claims, calls: writers.calls, accepted, heads };
  writeFileSync(snapshot, image);
  writeFileSync(join(folder, "observed.json"), JSON.stringify(observed));

  failOn([
    ...processes.crashes,
    ...unexplained(writers.calls.slice(since)),
    ...(await problemsIn(snapshot, observed)),
  ]);
  heads.push(head);
}

/** Sends the workload's opening, with no fault yet. */
async function begin({ writers }) {
  for (const request of writers.workload.opening()) await writers.send("http", request);

  failOn(unexplained(writers.calls));
}

/** Strikes while the writers work, and starts again whatever was killed. */
async function strike(deployment, { number, kind, variant, delayMs }) {
  const { writers } = deployment;
  const fault = FAULTS[kind];
  const since = writers.calls.length;
  const calls = () => writers.calls.slice(since);

  const hits = await writers.during(number, async (stopWriters) => {
    await sleep(delayMs);

    return fault.strike({ deployment, variant, calls, stopWriters });
  });

  failOn([
    ...deployment.processes.crashes,
    ...unexplained(calls(), (call) => fault.explains?.(call, deployment, variant)),
  ]);
  await deployment.startMissing();

  return hits;
}

/** With no fault left, every proposal must land and every alert must arrive. */
async function finish(deployment, heads) {
  const { writers } = deployment;
  const since = writers.calls.length;

  for (const surface of SURFACES) await writers.resend(surface);

  await until(
    "every alert to be delivered",
    () =>
      deployment.programsDue() + deployment.count("alert_deliveries WHERE state = 'pending'") === 0,
    50,
  );
  await inspect(deployment, heads, since);
}

/** Runs the campaign, and throws at the first broken promise. Each store's evidence goes in `folder`. */
export async function runCampaign({ seed, faults: count, folder, disk, say }) {
  const tally = new Tally();

  for (const [index, { driver, faults }] of schedule(seed, count).entries()) {
    const name = `store-${index + 1}`;
    const [own, live] = [join(folder, name), join(disk.folder, name)];
    mkdirSync(own);

    const deployment = new Deployment({
      db: join(live, "recall.sqlite3"),
      folder: own,
      driver,
      disk,
    });
    const heads = [];
    let step = "its start";

    try {
      await deployment.open(seed);
      await begin(deployment);

      for (const fault of faults) {
        step = `fault ${fault.number}, ${fault.kind} (${fault.variant})`;

        const hits = await strike(deployment, fault);
        await inspect(deployment, heads);

        tally.addFault(fault.kind, hits);
        say(`${driver}: ${step}: hit ${hits}`);
      }

      step = "its end, after the last fault";
      await finish(deployment, heads);
      tally.addStore(deployment);
    } catch (cause) {
      throw new Error(`${name} (${driver}) broke at ${step}:\n${cause.message}`, { cause });
    } finally {
      await deployment.close();

      // A private tmpfs ends with the campaign, so the store's files are moved off it.
      if (existsSync(live)) cpSync(live, join(own, "live"), { recursive: true });
      rmSync(live, { recursive: true, force: true });
    }
  }

  return tally;
}
