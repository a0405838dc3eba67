import { stateAfter, stateAt, statusIn } from "./evidence.js";

/** Every answer of a gate, and every run of one, has the status that the writers' evidence gives. */
export function* gatesTrue({ gates }) {
  for (const { name, runs, evidence, answers } of gates) {
    for (const { surface, status, commit, states } of answers) {
      const fair = states.map((state) => statusIn(state, commit));

      if (!fair.includes(status))
        yield `${name} told ${surface} "${status}" on evidence for "${fair[0]}".`;
    }

    for (const { id, status, position } of runs) {
      const due = statusIn(stateAt(evidence, position));

      if (status !== due) yield `${name} gave "${status}" in run ${id} on evidence for "${due}".`;
    }

    // The workers had caught up, so a change that no run has seen is a trip that was missed.
    const [last, due] = [runs.at(-1)?.status ?? "inconclusive", statusIn(stateAfter(evidence))];
    if (last !== due) yield `${name} was left at "${last}" on evidence for "${due}".`;
  }
}
