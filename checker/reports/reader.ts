import { SCANNED_LENGTH } from "../excerpt.js";
import type { SarifLevel } from "../fields.js";
import type { TestCase } from "../tally.js";

/** Where a reader puts what it finds. A reader throws when it cannot go on. */
export interface Sink {
  add(test: TestCase, times?: number): void;
  /** A suite that passed. It is no test, but it may have failed as a whole before. */
  clear(name: string): void;
  /** Counts a scanner's findings that are too mild to refute. */
  passOver(count: number): void;
  /** A reason to doubt that the report is whole. */
  problem(text: string): void;
  failOn: SarifLevel;
}

export type Reader = (text: AsyncIterable<string>, sink: Sink) => Promise<void>;

/** Joins two texts, and drops what no excerpt could use. */
export function appended(text: string, more: string): string {
  return text.length < SCANNED_LENGTH ? text + more.slice(0, SCANNED_LENGTH) : text;
}
