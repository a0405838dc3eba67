import type { ArchivedTable } from "../../plugins/sdk/index.js";
import { eraseCopies } from "./copies.js";

/** With its state, an imported program goes on from where it stood, and raises no alert again. */
export function archivedTables(): ArchivedTable[] {
  return [
    {
      name: "program_state",
      columns: "program_id version revision state seen value status last_alert projects".split(" "),
    },
    { name: "program_totals", columns: ["program_id", "result", "runs"] },
    {
      name: "program_runs",
      columns: [
        ..."id program_id version at actor derive commit_id trigger output error".split(" "),
        ...["spec_entry", "head_entry", "input", "projects", "rules"],
      ],
      scrub: (cellId, { graph, sql }) => eraseCopies(graph().whole(), sql, cellId),
    },
  ];
}
