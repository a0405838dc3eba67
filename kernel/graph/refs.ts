import { fail, type ReadSql } from "../../schemas/index.js";

export const MIN_PREFIX = 6;
const HANDLE_LENGTHS = [8, 13];
const ID_PREFIX = /^[0-9a-f-]{1,36}$/;
/** Sorts after every character of an id. */
const PAST_ANY_ID = "~";

export interface IdSource<Row> {
  noun: string;
  /** Trusted SQL that gives the rows, each with a UUID or a digest as its `id`. */
  query: string;
  params?: (string | number)[];
  /** What stands before every id, and need not be typed. */
  lead?: string;
  /** Whether the caller may know of it. */
  keep?(row: Row): boolean;
  /** What to try if nothing matches. */
  remedy?: string;
}

/** The one row in `from` whose id starts so. An error quotes only what looks like an id. */
export function findByPrefix<Row extends { id: string }>(
  sql: ReadSql,
  ref: string,
  from: IdSource<Row>,
  field?: string,
): Row {
  const { params = [], lead = "", remedy } = from;
  const typed = ref.trim().toLowerCase();
  const prefix = typed.startsWith(lead) ? typed.slice(lead.length) : typed;

  if (!ID_PREFIX.test(prefix)) {
    fail("not_found", `No ${from.noun} has that name or id.`, { field, remedy });
  }

  if (prefix.length < MIN_PREFIX) {
    fail("not_found", `No ${from.noun} matches \`${prefix}\`.`, {
      field,
      remedy: `An id prefix needs ${MIN_PREFIX} or more characters.`,
    });
  }

  const [first, second] = sql
    .all<Row>(
      `SELECT DISTINCT * FROM (${from.query}) WHERE id >= ? AND id < ? ${from.keep ? "" : "LIMIT 2"}`,
      ...params,
      lead + prefix,
      lead + prefix + PAST_ANY_ID,
    )
    .filter((row) => from.keep?.(row) ?? true);

  if (!first) fail("not_found", `No ${from.noun} matches \`${prefix}\`.`, { field, remedy });
  if (second) {
    fail("ambiguous_ref", `\`${prefix}\` matches both ${first.id} and ${second.id}.`, { field });
  }

  return first;
}

/** The shortest of the usual prefixes that names this cell alone. */
export function handleOf(sql: ReadSql, { kind, id }: { kind: string; id: string }): string {
  const isShared = (prefix: string): boolean =>
    sql.get(
      "SELECT 1 FROM cells WHERE id >= ? AND id < ? AND id <> ?",
      ...[prefix, prefix + PAST_ANY_ID, id],
    ) !== undefined;

  return `${kind}:${id.slice(
    0,
    HANDLE_LENGTHS.find((length) => !isShared(id.slice(0, length))),
  )}`;
}
