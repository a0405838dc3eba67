import {
  type AppliedChange,
  EDGE,
  type Graph,
  isRestoreNote,
  RELEASE,
  REVIEW,
  type Sql,
} from "../../plugins/sdk/index.js";
import { actorOf, FAMILY, toProgram } from "../program.js";
import { type SettingsRow, settingsOf } from "../tables.js";
import { enlist, wake } from "./agenda.js";

/** Lists a program under its bundle's cells, so that no write has to search a cell's edges for it. */
function listMembers(sql: Sql, { records }: Graph, programId: string): void {
  const bundle = records.get(FAMILY, programId)?.links[0]?.target;
  const links = bundle === undefined ? [] : (records.get(EDGE, bundle)?.links ?? []);

  sql.run("DELETE FROM program_members WHERE program_id = ?", programId);
  sql.run(
    "INSERT OR IGNORE INTO program_members SELECT value, ? FROM json_each(?)",
    programId,
    JSON.stringify(links.map(({ target }) => target)),
  );
}

function follow(sql: Sql, graph: Graph, programId: string): void {
  const record = graph.records.get(FAMILY, programId);

  enlist(sql, programId, record && toProgram(record), graph.now);
  listMembers(sql, graph, programId);
}

/**
 * Brings the agenda up to a position. Entries written by a process without this plugin could have
 * changed anything.
 */
export function catchUpAgenda(
  sql: Sql,
  graph: Graph,
  seq: number,
  { cursor, surveyed }: SettingsRow,
): void {
  const hasGap = cursor !== null && cursor < seq;
  if (surveyed && !hasGap) return;

  const listed = sql.all<{ id: string }>("SELECT program_id AS id FROM program_agenda");
  for (const { id } of listed) follow(sql, graph, id);
  sql.run("UPDATE program_settings SET surveyed = 1");
  if (!hasGap) return;

  wake(sql, { after: cursor, seq, at: graph.now }, "1");
  sql.run("UPDATE program_settings SET cursor = ?", seq);
}

function readersOfCell(sql: Sql, cellId: string): string[] {
  return sql
    .all<{ id: string }>("SELECT program_id AS id FROM program_members WHERE cell = ?", cellId)
    .map(({ id }) => id);
}

function readersOfRecord(sql: Sql, graph: Graph, id: string, family: string): string[] {
  if (family === FAMILY) return [id];
  if (family === EDGE) return graph.records.ids(FAMILY, { linkedTo: id });
  if (family !== REVIEW && family !== RELEASE) return [];

  const [first] = graph.entriesAbout(id, { rollbacks: false });
  const links = first?.action === "record" ? first.data.links : [];

  return links.flatMap(({ role, target }) => {
    if (role === "gate") return [target, ...graph.records.ids(FAMILY, { linkedTo: target })];

    return role === "challenges" ? readersOfCell(sql, target) : [];
  });
}

/**
 * Marks the programs that a change bears on, in the transaction that makes the change. So the
 * agenda is exact after any downtime, and a worker never has to search the journal.
 */
export function wakeReaders({ entry, effects, graph, after }: AppliedChange, sql: Sql): void {
  const changed = [...effects.records].filter(([, family]) => family === FAMILY);
  const settings = settingsOf(sql);
  if (changed.length === 0 && settings.cursor === null) return;

  // The clock's time and not the entry's, which may have been imported.
  const stamp = { after, seq: entry.seq, at: graph.now };
  catchUpAgenda(sql, graph, entry.seq - 1, settings);
  sql.run("UPDATE program_settings SET cursor = ?, clock = max(clock, ?)", entry.seq, graph.now);

  for (const [id] of changed) {
    follow(sql, graph, id);
    sql.run("UPDATE program_settings SET programs_changed = ?", entry.seq);
  }

  const readers = new Set<string>();

  for (const [id, family] of effects.records) {
    for (const reader of readersOfRecord(sql, graph, id, family)) {
      if (family === EDGE) listMembers(sql, graph, reader);
      readers.add(reader);
    }
  }

  for (const id of effects.touched)
    for (const reader of readersOfCell(sql, id)) readers.add(reader);

  // A program does not read its own testimony.
  for (const id of readers)
    if (actorOf({ id }) !== entry.actor) wake(sql, stamp, "program_id = ?", id);

  if (isRestoreNote(entry)) wake(sql, stamp, "1");

  for (const actor of effects.actors) {
    wake(
      sql,
      stamp,
      "program_id IN (SELECT program_id FROM program_actors WHERE actor = ?)",
      actor,
    );
  }
}
