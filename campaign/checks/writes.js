import { isDeepStrictEqual } from "node:util";
import { ownVerdict } from "../gate-model.js";
import { isWrite } from "../writers.js";

/** What a write should put in the journal, under the key by which each entry is found there. */
export function partsOf({ operation, input, claim, report }) {
  if (operation === "admit")
    return [input.proposal].flat().map(({ id, content }) => ({ key: id, expected: content }));

  const expected = { verdict: ownVerdict(report), commit: report.commit, cell: [claim] };

  return [{ key: input.runUrl, expected }];
}

/** The journal's cells and verdicts, under the same keys. */
export function entriesByKey(db) {
  const found = new Map();

  for (const row of db.prepare("SELECT * FROM journal ORDER BY seq").iterate()) {
    const { verdict } = JSON.parse(row.data);
    const { title, body, value } = JSON.parse(row.content);
    if (row.action !== "cell" && !verdict) continue;

    const [key, held] = verdict
      ? [
          value.metadata.runUrl,
          { verdict: verdict.verdict, commit: verdict.commit, cell: verdict.targets },
        ]
      : [row.target_id, { title, body }];

    found.set(key, [...(found.get(key) ?? []), { seq: row.seq, at: row.at, held }]);
  }

  return found;
}

/** Each write with the outcomes of all its attempts, and with the entries that each part has. */
function writesIn({ db, calls }) {
  const entries = entriesByKey(db);
  const writes = new Map();

  for (const call of calls.filter(isWrite)) {
    const parts = partsOf(call).map((part) => ({ ...part, stored: entries.get(part.key) ?? [] }));
    const [{ key }] = parts;
    const outcomes = [...(writes.get(key)?.outcomes ?? []), call.outcome];

    writes.set(key, { name: `The ${call.surface} write ${key}`, parts, outcomes });
  }

  return writes.values();
}

/** An acknowledged write is there once, as it was sent. A refused one is not there. */
export function* writesKept(evidence) {
  for (const { name, parts, outcomes } of writesIn(evidence)) {
    for (const { stored, expected } of parts) {
      if (stored.length === 0) {
        if (outcomes.includes("acknowledged")) yield `${name} was acknowledged, and is lost.`;
      } else if (stored.length > 1) {
        yield `${name} landed ${stored.length} times.`;
      } else if (outcomes.every((outcome) => outcome === "refused")) {
        yield `${name} was refused, and landed.`;
      } else if (!isDeepStrictEqual(stored[0].held, expected)) {
        yield `${name} differs from what was sent.`;
      }
    }
  }
}

export function* batchesWhole(evidence) {
  for (const { name, parts } of writesIn(evidence)) {
    const landed = parts.filter(({ stored }) => stored.length > 0).length;

    if (landed > 0 && landed < parts.length)
      yield `${name} is torn: ${landed} of its ${parts.length} rows landed.`;
  }
}
