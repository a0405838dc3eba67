import type { Graph } from "../../../kernel/index.js";
import { doubtedRestore, RESTORES } from "../../../schemas/gates/restore.js";
import { POLICY, type Restore } from "../../../schemas/index.js";

/** The restore that keeps gates from opening on older evidence, if there is one. */
export function restoreIn(graph: Graph): Restore | undefined {
  const { records, journal } = graph.whole();
  const notes = records
    .list(POLICY, { linkedTo: RESTORES })
    .map((note) => journal.get(note.journalId));

  return doubtedRestore(notes.filter((entry) => entry?.action === "record"));
}
