import { execFile } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import Database from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cannotRun, evidenceIn, HANG_MS, KINDS, SHORT } from "../testing/campaign.js";
import { temporaryFolder } from "../testing/store.js";
import { problemsIn } from "./checks/index.js";
import { FAULTS } from "./faults/index.js";
import { ownVerdict } from "./gate-model.js";
import { schedule } from "./schedule.js";

test("a seed fixes the faults, and 300 of them hold every variant of every kind", () => {
  const faults = schedule(1, 300).flatMap((store) => store.faults);

  expect(faults).toHaveLength(300);
  expect(schedule(1, 300)).toEqual(schedule(1, 300));
  expect(schedule(2, 300)).not.toEqual(schedule(1, 300));

  for (const [kind, { variants }] of Object.entries(FAULTS)) {
    const dealt = faults.filter((fault) => fault.kind === kind).map((fault) => fault.variant);

    expect(new Set(dealt)).toEqual(new Set(variants));
  }
});

describe.skipIf(cannotRun)("a short campaign", () => {
  let folder;
  let summary;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "recall-test-"));
    const options = { env: { ...process.env, TMPDIR: folder } };

    summary = (await promisify(execFile)(process.execPath, [...SHORT, "--keep"], options)).stdout;
  }, HANG_MS);

  afterAll(() => rmSync(folder, { recursive: true }));

  test("lands every kind of fault on live work, and every check holds", () => {
    for (const kind of KINDS) expect(summary).toMatch(new RegExp(`^${kind} +1 +[1-9]`, "m"));

    for (const row of [
      ...["cli", "mcp", "http"].map((surface) => `writes acknowledged on ${surface}`),
      ...["embedded", "bullmq"].map((driver) => `trips by ${driver} workers`),
      "of those, already committed",
      "of those, open",
      "closures of gates",
      "alerts delivered",
    ]) {
      expect(summary).toMatch(new RegExp(`^${row} +[1-9]`, "m"));
    }

    expect(summary).toContain(`Every check held after each of ${KINDS.length} faults`);
  });

  /** Judges a copy of the first store, after `sabotage` has changed it or what was seen of it. */
  async function problemsAfter(sabotage) {
    const store = join(evidenceIn(folder), "store-1");
    const observed = JSON.parse(readFileSync(join(store, "observed.json"), "utf8"));
    const copy = join(temporaryFolder(), "copy.sqlite3");
    copyFileSync(join(store, "snapshot.sqlite3"), copy);

    const db = new Database(copy);
    const change = (sql, ...params) =>
      expect(db.prepare(sql).run(...params).changes).toBeGreaterThan(0);

    sabotage({ ...observed, change });
    db.close();

    return (await problemsIn(copy, observed)).join("\n");
  }

  const admitted = (calls, isBatch) =>
    calls.find(
      ({ operation, outcome, input }) =>
        operation === "admit" &&
        outcome === "acknowledged" &&
        Array.isArray(input.proposal) === isBatch,
    ).input.proposal;

  /** Changes every answer about a commit that has a report like this. */
  function answerFor(calls, isLike, answer) {
    const commits = calls.filter(({ report }) => report && isLike(report)).map(commitOf);

    for (const call of calls)
      if (call.operation === "gate" && commits.includes(commitOf(call)))
        Object.assign(call, answer);
  }

  const commitOf = ({ input }) => input.commit;

  const ERASE = "DELETE FROM journal WHERE target_id = ?";
  const LAST_TRIP = "(SELECT max(seq) FROM program_runs WHERE output ->> 'tripped')";
  const LAST_DERIVED = `(SELECT max(seq) FROM journal WHERE action = 'cell' AND actor LIKE 'program:%')`;

  const SABOTAGE = {
    "a lost write": [
      /^writes: .* was acknowledged, and is lost/m,
      ({ change, calls }) => change(ERASE, admitted(calls, false).id),
    ],
    "a write that was refused and landed": [
      /^writes: .* was refused, and landed/m,
      ({ calls }) => {
        for (const call of calls) call.outcome = "refused";
      },
    ],
    "a torn batch": [
      /^batches: .* is torn/m,
      ({ change, calls }) => change(ERASE, admitted(calls, true)[1].id),
    ],
    "altered text": [
      /^chain: Entry 1 has altered content/m,
      ({ change }) => change("UPDATE journal SET content = content || ' ' WHERE seq = 1"),
    ],
    "an altered author": [
      /^chain: Entry 2 does not follow/m,
      ({ change }) => change("UPDATE journal SET actor = 'other' WHERE seq = 2"),
    ],
    "a journal that was cut short": [
      /^chain: The earlier head \w+ is no longer in the chain/m,
      ({ change, heads }) =>
        change(
          "DELETE FROM journal WHERE seq >= (SELECT seq FROM journal WHERE hash = ?)",
          heads.at(-1),
        ),
    ],
    "a graph that has drifted from the journal": [
      /^rebuild: The table relations differs/m,
      ({ change }) => change("DELETE FROM relations"),
    ],
    "a plugin's index that has drifted from the journal": [
      /^rebuild: The table checker_ledger differs/m,
      ({ change }) => change("DELETE FROM checker_ledger"),
    ],
    "a trip that was taken twice": [
      /^trips: .* trips where/m,
      ({ change }) =>
        change(
          `INSERT INTO program_runs
           SELECT NULL, 'again', program_id, version, at, actor, derive, commit_id, trigger,
             output, error, spec_entry, head_entry, input, projects, rules
           FROM program_runs WHERE seq = ${LAST_TRIP}`,
        ),
    ],
    "a cell that was derived twice": [
      /^trips: .* cells where/m,
      ({ change }) =>
        change(
          `INSERT INTO journal (id, at, actor, action, target_id, data, content, salt, digest, hash)
           SELECT 'again', at, actor, action, 'again', data, content, salt, digest, 'again'
           FROM journal WHERE seq = ${LAST_DERIVED}`,
        ),
    ],
    "a trip without its alert": [
      /^trips: .* alerts where/m,
      ({ change }) => change("DELETE FROM alert_deliveries WHERE channel = 'pager'"),
    ],
    "a gate that answered open with no verdict": [
      /^gates: gate-unchecked told \w+ "pass" on evidence for "inconclusive"/m,
      ({ calls }) => {
        for (const call of calls) if (call.input.program === "gate-unchecked") call.status = "pass";
      },
    ],
    "a gate whose run opened it on verdicts that are missing": [
      /^gates: .* gave "pass" in run \S+ on evidence for "inconclusive"/m,
      ({ change }) => change("DELETE FROM journal WHERE data ->> 'verdict' IS NOT NULL"),
    ],
    "a commit that shipped with a failed test": [
      /^failures: .* passed \w+, on which login failed and never passed again/m,
      ({ calls }) => answerFor(calls, ({ failed }) => failed?.length > 0, { status: "pass" }),
    ],
    "a commit that shipped without one of its shards": [
      /^parts: .* passed \w+, which lacks shard 2\/2/m,
      ({ calls }) => answerFor(calls, ({ shard }) => shard, { status: "pass" }),
    ],
    "a commit that was held back on complete green evidence": [
      /^gates: .* told http "inconclusive" on evidence for "pass"/m,
      ({ calls }) => answerFor(calls, () => true, { status: "inconclusive" }),
    ],
    "a verdict that goes by whichever report came last": [
      /^order: \w+ is \w+ and \w+ is \w+, on the same reports/m,
      ({ calls }) => {
        for (const { report } of calls.filter((call) => call.report))
          answerFor(calls, (each) => each === report, { verdict: ownVerdict(report) });
      },
    ],
    "a gate that a writer opened": [
      /^writers: gate-doubted opened/m,
      ({ calls }) => {
        calls.findLast(({ input }) => input.program === "gate-doubted").status = "pass";
      },
    ],
    "a closure that left neither a run nor an alert": [
      /^closures: gate-http closed at entry \d+, and pager has no alert of it/m,
      ({ change }) => change("DELETE FROM program_runs WHERE output ->> 'status' = 'inconclusive'"),
    ],
    "an alert that was marked delivered and never arrived": [
      /^alerts: .* is delivered, and the receiver never accepted it/m,
      ({ accepted }) => accepted.splice(0),
    ],
    "alerts that arrived out of order": [
      /^alerts: .* was overtaken/m,
      ({ accepted }) => accepted.reverse(),
    ],
  };

  test("its evidence, left alone, passes", async () => {
    expect(await problemsAfter(() => undefined)).toBe("");
  });

  test.for(Object.entries(SABOTAGE))("the checks notice %s", async ([, [problem, sabotage]]) => {
    expect(await problemsAfter(sabotage)).toMatch(problem);
  });
});
