import type { Sql } from "../../schemas/index.js";
import { fail } from "../../schemas/index.js";

export const MIN_PREFIX = 6;
const HANDLE_LENGTHS = [8, 13];
const ID_PREFIX = /^[0-9a-f-]{1,36}$/;
const ADDRESS = /^recall:\/\/cell\/(?:[^/]*\/)*([^/]+)\/?$/;
/** Sorts after every character of an id. */
const PAST_ANY_ID = "~";

export interface ParsedRef {
  idPrefix: string;
  kind?: string;
  /** What follows `#`, such as `content.summary`. */
  selector?: string;
}

/** Reads an id, a prefix, `kind:id` or an address. */
export function parseRef(ref: string): ParsedRef {
  const [base = "", selector] = ref.trim().split("#", 2);

  const addressed = ADDRESS.exec(base)?.[1];
  if (addressed) return { idPrefix: addressed.toLowerCase(), selector };

  const colon = base.lastIndexOf(":");
  const kind = colon < 0 ? undefined : base.slice(0, colon).toLowerCase();

  return { idPrefix: base.slice(colon + 1).toLowerCase(), kind, selector };
}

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
  sql: Sql,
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
export function handleOf(sql: Sql, { kind, id }: { kind: string; id: string }): string {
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
