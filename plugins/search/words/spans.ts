// When the cells of each span of the journal were created, so that a search of a period reads only
// the postings that can be in it.
import type { CellFilter, ReadSql, Sql } from "../../sdk/index.js";

const SPAN = 512;

const TIMES = "min(created_at) AS earliest, max(created_at) AS latest FROM cells_v1";

export interface Span {
  after: number;
  upTo: number;
}

/** For each entry of the journal. A purged cell keeps its time, so a span never changes. */
export function closeSpanIfDue(sql: Sql, seq: number): void {
  if (seq % SPAN !== 0) return;

  sql.run(
    `REPLACE INTO search_spans SELECT :seq, ${TIMES} WHERE seq > :seq - ${SPAN} AND seq <= :seq`,
    { seq },
  );
}

/** The part of the journal that has every cell within the filter's times, if there can be any. */
export function spanOf(sql: ReadSql, { since, until }: CellFilter): Span | undefined {
  if (since === undefined && until === undefined) return { after: 0, upTo: Infinity };

  const found = sql.get<{ first: number | null; last: number }>(
    `WITH closed (upTo) AS (SELECT ifnull(max(up_to), 0) FROM search_spans)
     SELECT min(after) AS first, max(up_to) AS last FROM (
       SELECT up_to - ${SPAN} AS after, up_to, earliest, latest FROM search_spans
       UNION ALL
       SELECT (SELECT upTo FROM closed), max(seq), ${TIMES} WHERE seq > (SELECT upTo FROM closed)
     ) WHERE latest >= :since AND earliest <= :until`,
    { since: since ?? -Infinity, until: until ?? Infinity },
  );

  return found && found.first !== null ? { after: found.first, upTo: found.last } : undefined;
}
