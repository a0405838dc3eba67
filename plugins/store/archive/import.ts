import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { type Line, readSealed } from "../../../verifier/index.js";
import {
  ARCHIVED_TABLES,
  type ArchivedTable,
  type ChainLink,
  type Context,
  compactStore,
  fail,
  loadCredentialFinder,
  messageOf,
  parse,
  REPLICAS,
  RecallError,
  type Screened,
  type Sql,
  type SqlValue,
  type Transaction,
} from "../../sdk/index.js";
import { ARCHIVE_FORMAT, entryLineSchema, rowLineSchema } from "./format.js";

const PROGRESS_EVERY = 100_000;
const PEEK_BYTES = 4096;

export interface ImportRequest {
  dryRun: boolean;
  keepCredentials: boolean;
}

export async function isFromEarlierRuntime(path: string): Promise<boolean> {
  const start = await text(createReadStream(path, { end: PEEK_BYTES })).catch(() => "");

  return /(?<!\\)"schemaVersion"\s*:\s*"recall\.export\.v1"/.test(start);
}

/** Reads the whole file before the lock is taken, and returns how many entries it has. */
async function check(path: string, request: ImportRequest, context: Context): Promise<number> {
  const findCredentials = await loadCredentialFinder();
  let entries = 0;

  for (const { number, line, link } of readSealed(path, ARCHIVE_FORMAT)) {
    try {
      if (link) parse(entryLineSchema(), line);
      else if (line.format === undefined) parse(rowLineSchema(), line);
    } catch (error) {
      fail("file_broken", `Line ${number} is malformed. ${messageOf(error)}`);
    }

    if (!link) continue;
    if (++entries % PROGRESS_EVERY === 0) context.notice(`Checked ${entries} entries.`);

    const [found] = request.keepCredentials
      ? []
      : findCredentials(JSON.parse(link.content ?? "{}"));

    // What this store has purged, or holds already, is not imported.
    if (found && !context.read(({ journal }) => journal.get(link.id))) {
      const where = `${found.field ?? "The text"} of ${link.target_id}`;

      fail(
        "secret_refused",
        `Line ${number}: ${where} looks like a credential (rule ${found.rule}).`,
        {
          remedy: "Purge it and export again, or import with --keep-credentials.",
        },
      );
    }
  }

  return entries;
}

function* linksIn(path: string): Generator<ChainLink> {
  for (const { link } of readSealed(path, ARCHIVE_FORMAT)) if (link) yield link;
}

function insertRow(
  sql: Sql,
  { name, columns }: ArchivedTable,
  row: Record<string, SqlValue>,
): number {
  // A column that the archive lacks takes its default.
  const present = columns.filter((column) => column in row);

  return sql.run(
    `INSERT INTO ${name} (${present.join()}) VALUES (${present.map(() => "?").join()})
     ON CONFLICT DO NOTHING`,
    ...present.map((column) => row[column] ?? null),
  );
}

/** The file is read again, seals and all, so it cannot have changed unnoticed since its check. */
function merge(
  path: string,
  screened: Screened,
  tables: ArchivedTable[],
  transaction: Transaction,
  progress: (entries: number) => void,
) {
  /** Tables of plugins that this store does not have. */
  const skipped = new Set<string>();
  let [entries, rows] = [0, 0];

  function takeRow(line: Line): void {
    const { table: name, row } = parse(rowLineSchema(), line);
    const table = tables.find((known) => known.name === name);

    if (table) rows += insertRow(transaction.sql, table, row);
    else skipped.add(name);
  }

  function* links(): Generator<ChainLink> {
    for (const { line, link } of readSealed(path, ARCHIVE_FORMAT)) {
      if (link) yield link;
      else if (line.format === undefined) takeRow(line);

      if (link && ++entries % PROGRESS_EVERY === 0) progress(entries);
    }
  }

  const adoption = transaction.adopt(screened, links());
  for (const id of adoption.purged) for (const { scrub } of tables) scrub?.(id, transaction);

  return { ...adoption, rows, skippedTables: [...skipped] };
}

/** Thrown to undo a dry run. */
class Rehearsed {
  constructor(readonly merged: ReturnType<typeof merge>) {}
}

/** The import is committed by now, so what goes wrong here is no error. */
async function clearPurged(context: Context): Promise<void> {
  if (!(await compactStore(context).catch(() => false))) {
    return context.notice("Old pages may still hold text that was purged. Run `recall compact`.");
  }

  for (const replica of (await context.extensions(REPLICAS)).flat()) {
    await replica.eraseOlder().catch((error) => {
      context.notice(`The replica may still hold text that was purged. ${messageOf(error)}`);
    });
  }
}

export async function importArchive(path: string, request: ImportRequest, context: Context) {
  const total = await check(path, request, context);
  const screened = await context.screen(linksIn(path));
  const tables = (await context.extensions(ARCHIVED_TABLES)).flat();
  const progress = (entries: number) => context.notice(`Merged ${entries} of ${total}.`);

  const { purged, ...counts } = await context
    .transaction((transaction) => {
      const merged = merge(path, screened, tables, transaction, progress);
      if (request.dryRun) throw new Rehearsed(merged);

      return merged;
    })
    .catch((error) => {
      if (error instanceof Rehearsed) return error.merged;
      if (!(error instanceof RecallError) || error.code !== "name_taken") throw error;

      return fail("name_taken", `Both stores use one name for different things. ${error.message}`, {
        remedy:
          "Nothing was changed. Rename or remove the one in this store, and import again. " +
          "Two stores that have each applied a release policy for one project cannot be merged.",
      });
    });

  const erased = !request.dryRun && purged.length > 0 && counts.added + counts.rows > 0;

  if (erased) await clearPurged(context);

  return { applied: !request.dryRun, ...counts };
}
