export type SqlValue = string | number | bigint | Uint8Array | null;

export type SqlParams = SqlValue[] | [Record<string, SqlValue>];

/** A connection that refuses to write. Values go in as parameters, never into the text. */
export interface ReadSql {
  get<Row>(text: string, ...params: SqlParams): Row | undefined;
  all<Row>(text: string, ...params: SqlParams): Row[];
  /** Nothing can be written until the iteration ends. */
  iterate<Row>(text: string, ...params: SqlParams): IterableIterator<Row>;
}

/** A connection under the write lock. */
export interface Sql extends ReadSql {
  /** Returns the number of rows changed. */
  run(text: string, ...params: SqlParams): number;
  /** Several statements without parameters. */
  exec(text: string): void;
}
