// Seeded CI pipelines, and a release team's store that takes their reports by the real operations.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { TRACKED } from "../campaign/gate-model.js";
import { junit, withEnv } from "./checks.js";
import { START, temporaryFolder } from "./store.js";

export const STEP_MS = 1000;

const shards = (count, part) =>
  Array.from({ length: count }, (_, at) => {
    const shard = `${at + 1}/${count}`;

    return { shard, part, job: `${part} ${shard}`, tests: [`login${at}`, `pay${at}`] };
  });

const everyTest = (...jobs) => jobs.map((job) => ({ ...job, tests: ["login", "pay", "search"] }));

/** The ways in which a check is split into jobs. A matrix's jobs may all have one name. */
const LAYOUTS = {
  "two shards": shards(2),
  "by hand": everyTest({}),
  "one job": everyTest({ job: "test" }),
  "three shards": shards(3),
  "sharded parts": [...shards(2, "linux"), ...shards(2, "mac")],
  parts: everyTest({ part: "linux", job: "test" }, { part: "mac", job: "test" }),
  jobs: everyTest({ job: "linux" }, { job: "mac" }),
  matrix: everyTest({ job: "test" }, { job: "test" }),
};

export const LAYOUT_NAMES = Object.keys(LAYOUTS);

export function shuffled({ random }, list) {
  return list
    .map((item) => [random(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);
}

/** A commit's id, with its time. */
export function commitAt(number, branch = TRACKED) {
  const commit = number.toString(16).padStart(4, "0").repeat(10);

  return { commit, branch, time: START - (10_000 - number) * 60_000 };
}

/** Which of a job's tests a retry runs, given those that have failed. */
const RERUNS = [
  (tests) => tests,
  (tests, failed) => tests.filter((test) => failed.has(test)),
  (tests, failed) => tests.filter((test) => !failed.has(test)),
];

function outcomeOf({ random, pick }, tests, failing) {
  if (random() < 0.08) return { stated: pick(["verified", "verified", "refuted", "error"]) };

  const failed = tests.filter(() => random() < failing);
  const passed = tests.filter((test) => !failed.includes(test));

  return { passed, failed, crashed: failed.length === 0 && random() < 0.06 };
}

/** One check's attempts on a commit, each a list of reports. A retry may leave out jobs and tests. */
export function attemptsOf(roll, place, layout, { failing = 0.25 } = {}) {
  const { random, pick } = roll;
  const jobs = LAYOUTS[layout];
  const lost = jobs.length > 1 && random() < 0.4 ? pick(jobs) : undefined;
  const failedSoFar = new Set();
  let [run, number] = [1, 0];

  return Array.from({ length: pick([1, 2, 2, 3]) }, (_, at) => {
    const isRetry = at > 0;
    const select = isRetry ? pick(RERUNS) : RERUNS[0];
    [run, number] = isRetry && random() < 0.3 ? [run + 1, 1] : [run, number + 1];

    const reports = shuffled(roll, jobs)
      .filter((job) => (isRetry ? random() < 0.8 : job !== lost))
      .map((job) => ({ ...job, tests: select(job.tests, failedSoFar) }))
      .filter(({ tests }) => tests.length > 0)
      .map(({ job, tests, ...lane }) => ({
        ...{ ...place, ...lane, attempt: job && { run, number, job } },
        ...outcomeOf(roll, tests, isRetry ? failing / 4 : failing),
      }));

    for (const test of reports.flatMap(({ failed = [] }) => failed)) failedSoFar.add(test);

    return reports;
  });
}

function variablesOf({ attempt, commit }) {
  const { run, number, job } = attempt ?? {};

  return attempt
    ? { GITHUB_RUN_ID: `${commit}-${run}`, GITHUB_RUN_ATTEMPT: `${number}`, GITHUB_JOB: job }
    : {};
}

/** A store of this library, built or sabotaged, whose clock moves on with each call. */
export async function openTeam({ openRecall }) {
  const dir = temporaryFolder();
  const clock = { now: START };
  const recall = await openRecall({
    ...{ db: join(dir, "store.sqlite3"), cwd: dir },
    ...{ clock: () => clock.now, onNotice: () => undefined },
  });
  onTestFinished(() => recall.close());

  const ask = (name, input, identity = { actor: "ana" }) => recall.as(identity).call(name, input);

  function act(name, input, identity) {
    clock.now += STEP_MS;

    return ask(name, input, identity);
  }

  /** Writes a cell stated at 0.7, and gives its id. */
  async function cell(actor, evidence, more) {
    const proposal = { content: { title: `Note ${clock.now}` }, evidence, ...more };

    return (await act("admit", { proposal }, { actor })).node.id;
  }

  async function gate(name, members, params) {
    const { id } = await act("hyperedge.add", { edge: { kind: "bundle", title: name, members } });
    await act("program.add", { edge: id, spec: { operation: "gate", name, params } });

    return id;
  }

  /** Sends one of the model's reports: its tests as a JUnit file, or its stated verdict. */
  function send(claim, report) {
    const { check, commit, branch, part, shard, time, stated, passed, failed, crashed } = report;
    const committedAt = new Date(time).toISOString();
    const place = { check, commit, branch, trackedBranch: TRACKED, part, shard, committedAt };
    const input = { ...place, cell: [claim], runUrl: `https://ci.example.com/${clock.now}` };

    return withEnv(variablesOf(report), () => {
      if (stated) return act("checker.report", { ...input, verdict: stated }, { actor: "ci" });

      const files = [join(dir, "junit.xml")];
      const exitCode = Number(crashed || failed.length > 0);
      writeFileSync(files[0], junit(...passed, ...failed.map((name) => `!${name}`)));

      return act("checker.ingest", { ...input, files, exitCode, dir }, { actor: "ci" });
    });
  }

  return { dir, clock, ask, act, cell, gate, send };
}
