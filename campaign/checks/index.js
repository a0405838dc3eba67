import Database from "better-sqlite3";
import { alertsKept } from "./alerts.js";
import { chainVerifies } from "./chain.js";
import { gatesIn } from "./evidence.js";
import { gatesTrue } from "./gates.js";
import {
  closuresAlerted,
  failuresBlock,
  missingPartsBlock,
  orderIrrelevant,
  writersOpenNothing,
} from "./invariants.js";
import { rebuildMatches } from "./rebuild.js";
import { tripsOnce } from "./trips.js";
import { batchesWhole, writesKept } from "./writes.js";

const CHECKS = {
  writes: writesKept,
  batches: batchesWhole,
  chain: chainVerifies,
  rebuild: rebuildMatches,
  trips: tripsOnce,
  gates: gatesTrue,
  failures: failuresBlock,
  parts: missingPartsBlock,
  order: orderIrrelevant,
  writers: writersOpenNothing,
  closures: closuresAlerted,
  alerts: alertsKept,
};

/** Judges a copy of a store against what was observed from outside it, and returns each problem. */
export async function problemsIn(snapshot, observed) {
  const db = new Database(snapshot);
  const problems = [];

  try {
    const judged = { db, ...observed, gates: gatesIn({ db, ...observed }) };

    for (const [name, check] of Object.entries(CHECKS)) {
      for await (const problem of check(judged)) problems.push(`${name}: ${problem}`);
    }
  } finally {
    db.close();
  }

  return problems;
}
