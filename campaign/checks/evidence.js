import { REQUIRED_CHECK } from "../builds.js";
import { statusOf } from "../gate-model.js";
import { DOUBTED } from "../workload.js";
import { programsIn } from "./programs.js";
import { entriesByKey, partsOf } from "./writes.js";

/** The reports and stances that landed, in the journal's order, as their writers meant them. */
function evidenceIn({ db, calls }) {
  const entries = entriesByKey(db);
  const landed = new Map();

  for (const call of calls.filter(({ claim }) => claim)) {
    const [entry] = entries.get(partsOf(call)[0].key) ?? [];
    if (!entry) continue;

    const { claim, side, report } = call;
    const acknowledgedAt = call.outcome === "acknowledged" ? call.endedAt : Infinity;
    landed.set(entry.seq, { ...entry, claim, side, report, acknowledgedAt });
  }

  return [...landed.values()].sort((a, b) => a.seq - b.seq);
}

/** A claim has one challenger, whose latest stance is the one that counts. */
export function stateAfter(evidence) {
  const stance = evidence.findLast(({ side }) => side);

  return {
    reports: evidence.flatMap(({ report }) => report ?? []),
    challenged: stance?.side === "contradicts" && stance.seq,
  };
}

export const stateAt = (evidence, position) =>
  stateAfter(evidence.filter(({ seq }) => seq <= position));

export const statusIn = (state, commit) => statusOf(state, { require: [REQUIRED_CHECK], commit });

/** An answer may rest on any moment from its question on, so each such moment's state is fair. */
function fairStates(evidence, { sentAt, endedAt }) {
  const least = evidence.findLastIndex(({ acknowledgedAt }) => acknowledgedAt < sentAt) + 1;
  const most = evidence.findLastIndex(({ at }) => at <= endedAt) + 1;

  return Array.from({ length: most - least + 1 }, (_, extra) =>
    stateAfter(evidence.slice(0, least + extra)),
  );
}

export const answersOf = (calls, name) =>
  calls.filter((call) => call.operation === "gate" && call.status && call.input.program === name);

/** Each gate that requires the check, with its runs, the evidence on its claim, and its answers. */
export function gatesIn({ db, calls, claims }) {
  const all = evidenceIn({ db, calls });

  return programsIn(db)
    .filter(({ operation, claim }) => operation === "gate" && claim !== DOUBTED)
    .map((gate) => {
      const evidence = all.filter(({ claim }) => claim === claims[gate.claim]);
      const answers = answersOf(calls, gate.name).map((call) => ({
        ...call,
        commit: call.input.commit,
        states: fairStates(evidence, call),
      }));

      return { ...gate, evidence, answers };
    });
}
