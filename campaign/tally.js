import { gatesIn } from "./checks/evidence.js";
import { closuresOf } from "./checks/invariants.js";
import { entriesByKey, partsOf } from "./checks/writes.js";
import { FAULTS } from "./faults/index.js";
import { SURFACES } from "./workload.js";
import { isWrite } from "./writers.js";

/** What the faults hit, and how much work the checks had to judge. */
export class Tally {
  #kinds = new Map(Object.keys(FAULTS).map((kind) => [kind, { struck: 0, hits: 0 }]));
  #totals = new Map();

  addFault(kind, hits) {
    const row = this.#kinds.get(kind);

    row.struck += 1;
    row.hits += hits;
  }

  addStore(deployment) {
    const { driver, receiver, writers } = deployment;
    const entries = deployment.peek(entriesByKey);
    const writes = (outcome) =>
      writers.calls.filter((call) => isWrite(call) && call.outcome === outcome);

    const acknowledged = (surface) =>
      writes("acknowledged").filter((call) => call.surface === surface).length;
    const hadLanded = (call) => entries.get(partsOf(call)[0].key)?.[0].at <= call.endedAt;
    const answers = writers.calls.filter((call) => call.operation === "gate" && call.status);
    const trips = (where) =>
      deployment.count(`program_runs WHERE output ->> 'tripped' AND ${where}`);
    const byWorkers = trips("trigger <> 'request'");
    const deliveries = new Set(receiver.accepted.map(({ id }) => id)).size;
    const gates = deployment.peek((db) => gatesIn({ db, ...writers }));
    const commits = new Set(writers.calls.flatMap(({ report }) => report?.commit ?? []));

    const counts = {
      stores: 1,
      "journal entries": deployment.count("journal"),
      ...Object.fromEntries(
        SURFACES.map((surface) => [`writes acknowledged on ${surface}`, acknowledged(surface)]),
      ),
      "writes in flight at a kill": writes("unanswered").length,
      "of those, already committed": writes("unanswered").filter(hadLanded).length,
      "trips by embedded workers": driver === "embedded" ? byWorkers : 0,
      "trips by bullmq workers": driver === "bullmq" ? byWorkers : 0,
      "trips by a racing caller": trips("trigger = 'request'"),
      "commits reported on": commits.size,
      "tries to sway a gate": writers.calls.filter(({ role }) => role === "writer").length,
      "closures of gates": gates.flatMap(({ evidence }) => closuresOf(evidence)).length,
      "answers of gates": answers.length,
      "of those, open": answers.filter(({ status }) => status === "pass").length,
      "gates that ran out of time": writers.calls.filter(({ code }) => code === "program_failed")
        .length,
      "alerts delivered": deliveries,
      "deliveries repeated": receiver.accepted.length - deliveries,
    };

    for (const [what, count] of Object.entries(counts))
      this.#totals.set(what, (this.#totals.get(what) ?? 0) + count);
  }

  toString() {
    const row = (name, ...numbers) =>
      name.padEnd(30) + numbers.map((number) => `${number}`.padStart(8)).join("");

    return [
      row("Fault", "Struck", "Hit"),
      ...[...this.#kinds].map(
        ([kind, { struck, hits }]) => `${row(kind, struck, hits)}  ${FAULTS[kind].counts}`,
      ),
      "",
      ...[...this.#totals].map(([what, count]) => row(what, count)),
    ].join("\n");
  }
}
