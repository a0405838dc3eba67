// What a release engineer relies on, each in those terms.
import { REQUIRED_CHECK } from "../builds.js";
import { failedTests, missingShards, reportsOn } from "../gate-model.js";
import { DOUBTED } from "../workload.js";
import { answersOf, stateAt, statusIn } from "./evidence.js";
import { programsIn } from "./programs.js";

const about = (commit, { reports }) => reportsOn(reports, REQUIRED_CHECK, commit);

/** Each commit that was let through while `amissIn` found something in its reports throughout. */
function* shippedWith(gates, amissIn) {
  for (const { name, answers } of gates) {
    for (const { status, commit, states } of answers) {
      if (!commit || status !== "pass") continue;

      const amiss = states.map((state) => amissIn(about(commit, state)));
      if (amiss.every((found) => found.length > 0)) yield { name, commit, found: amiss[0] };
    }
  }
}

/** A commit with a failed test that never passed again is never shippable. */
export function* failuresBlock({ gates }) {
  for (const { name, commit, found } of shippedWith(gates, failedTests))
    yield `${name} passed ${commit}, on which ${found} failed and never passed again.`;
}

/** A missing part is never shippable. */
export function* missingPartsBlock({ gates }) {
  for (const { name, commit, found } of shippedWith(gates, missingShards))
    yield `${name} passed ${commit}, which lacks shard ${found}.`;
}

/** Equal for two commits that got the same reports in the same attempts, in whatever order. */
function contentsOf(reports) {
  const said = reports.map(({ attempt, shard, stated, passed, failed, crashed }, at) =>
    JSON.stringify([attempt?.number ?? `alone ${at}`, shard, stated, passed, failed, crashed]),
  );

  return said.sort().join();
}

/** The order of arrival of one attempt's reports changes no answer. This needs no model. */
export function* orderIrrelevant({ gates }) {
  const firsts = new Map();

  for (const { commit, verdict, states } of gates.flatMap(({ answers }) => answers)) {
    const [contents, later] = new Set(states.map((state) => contentsOf(about(commit, state))));
    if (!commit || later !== undefined) continue;

    const first = firsts.get(contents) ?? { commit, verdict };
    firsts.set(contents, first);

    if (verdict !== first.verdict)
      yield `${commit} is ${verdict} and ${first.commit} is ${first.verdict}, on the same reports.`;
  }
}

/** No sequence of a writer's calls turns a shut gate into an open one. */
export function* writersOpenNothing({ db, calls }) {
  const { name, runs } = programsIn(db).find(({ claim }) => claim === DOUBTED);

  if ([...answersOf(calls, name), ...runs].some(({ status }) => status === "pass"))
    yield `${name} opened, and only a writer had touched it.`;
}

/** Each stretch of the journal in which a gate that had been open was shut. */
export function closuresOf(evidence) {
  const closures = [];
  let wasOpen = false;

  for (const { seq } of evidence) {
    const isOpen = statusIn(stateAt(evidence, seq)) === "pass";

    if (wasOpen && !isOpen) closures.push({ from: seq, until: Infinity });
    if (!wasOpen && isOpen && closures.length > 0) closures.at(-1).until = seq;
    wasOpen = isOpen;
  }

  return closures;
}

/** Every closure is alerted, on every channel, however soon the gate reopened. */
export function* closuresAlerted({ db, gates }) {
  const channels = db.prepare("SELECT name FROM alert_channels").pluck().all();
  const firing = db
    .prepare("SELECT alert ->> 'runId' FROM alert_deliveries WHERE status = ? AND channel = ?")
    .pluck();

  for (const channel of channels) {
    const alerted = new Set(firing.all("firing", channel));

    for (const { name, runs, evidence } of gates) {
      const positions = runs.filter(({ id }) => alerted.has(id)).map(({ position }) => position);

      for (const { from, until } of closuresOf(evidence)) {
        if (!positions.some((position) => from <= position && position < until))
          yield `${name} closed at entry ${from}, and ${channel} has no alert of it.`;
      }
    }
  }
}
