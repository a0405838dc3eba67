import type { Graph } from "../../../kernel/index.js";
import { doubtedRestores, RESTORES } from "../../../schemas/gates/restore.js";
import { POLICY, type Restore } from "../../../schemas/index.js";

/** The restores that keep gates from opening on older evidence, the latest first. */
export function restoresIn(graph: Graph): Restore[] {
  const { records, journal } = graph.whole();
  const notes = records
    .list(POLICY, { linkedTo: RESTORES })
    .map((note) => journal.get(note.journalId));

  return doubtedRestores(notes.filter((entry) => entry?.action === "record"));
}
