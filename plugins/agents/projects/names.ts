import {
  type Context,
  messageOf,
  type Place,
  type ProjectLookup,
  type ReadSql,
  type WritePath,
} from "../../sdk/index.js";
import { type Entry, loadEntries } from "./file.js";
import { Grouping } from "./grouping.js";

/** Every project that a cell has had, so that a read need not go through the cells to list them. */
export const MIGRATIONS = [
  "CREATE TABLE projects_seen (project TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;",
];

export const writePath: WritePath = {
  project(entry, sql) {
    if (entry.action === "cell") {
      sql.run("INSERT OR IGNORE INTO projects_seen VALUES (?)", entry.data.project);
    }
  },
  reset: (sql) => sql.exec("DELETE FROM projects_seen"),
};

const groupings = new WeakMap<Entry[], Grouping>();
const reported = new Set<string>();

export function loadGrouping(locate: Context["locate"]): Grouping {
  const entries = loadEntries();
  const grouping = groupings.get(entries) ?? new Grouping(entries, locate);
  groupings.set(entries, grouping);

  return grouping;
}

function placesOfCells(sql: ReadSql | undefined): Place[] {
  return sql?.all<Place>("SELECT project FROM projects_seen") ?? [];
}

/** A slip in the file must not stop every read, nor pass unseen. */
export function projectNames(project: string, lookup: ProjectLookup): string[] {
  let grouping: Grouping;

  try {
    grouping = loadGrouping(lookup.locate);
  } catch (error) {
    const message = `Projects are not grouped. ${messageOf(error)}`;
    if (!reported.has(message)) lookup.notice(message);
    reported.add(message);

    return [];
  }

  const entry = grouping.entryAt({ project });

  return entry ? grouping.namesIn(entry, lookup.places ?? placesOfCells(lookup.sql)) : [];
}
