import { clip, oneLine } from "../../../sdk/index.js";
import { type PreparedMessage, prepareMessage, prepareTitle, type Redactor } from "../writer.js";
import { linesOf } from "./lines.js";
import { readRow, type Told } from "./rows.js";
import type { Transcript } from "./transcripts.js";

/** Small enough that no batch keeps the lock, a worker or a hook for long. */
const BATCH = { characters: 256 * 1024, bytes: 8 * 1024 * 1024 };
const LABEL_LENGTH = 1024;

/** Some rows of a transcript, with no credential left in them. */
export interface Batch extends Omit<Told, "at" | "message"> {
  messages: PreparedMessage[];
  /** Lines that are not JSON, or are too long. */
  skipped: number;
  /** The offset to resume from. */
  end: number;
  last: boolean;
}

function cleaned(batch: Batch, redact: Redactor): Batch {
  const label = (text?: string) => text && oneLine(redact(clip(text, LABEL_LENGTH)).text);
  const title = (text?: string) => text && prepareTitle(text, redact);

  return {
    ...batch,
    id: label(batch.id),
    cwd: batch.cwd && redact(clip(batch.cwd, LABEL_LENGTH)).text,
    branch: label(batch.branch),
    title: title(batch.title),
    summary: title(batch.summary),
  };
}

/** Reads an open transcript from an offset. There is always a last batch, even an empty one. */
export function* batchesOf(
  transcript: Transcript,
  file: number,
  start: number,
  redact: Redactor,
): Generator<Batch> {
  const empty = (end: number): Batch => ({ messages: [], skipped: 0, end, last: false });
  let [batch, batchStart, characters] = [empty(start), start, 0];
  // For rows with no time of their own.
  let at = Math.round(transcript.modifiedAt);

  for (const { text, end, closed } of linesOf(file, start, transcript.size)) {
    const told = text?.trim() === "" ? {} : text && readRow(transcript.agent, text);

    // A half-written last line is read again once it is whole.
    if (!told && !closed) break;

    batch.end = end;

    if (told) {
      at = told.at ?? at;
      batch.id ??= told.id;
      batch.cwd ??= told.cwd;
      batch.branch = told.branch ?? batch.branch;
      batch.title = told.title ?? batch.title;
      batch.summary ??= told.summary;
      if (told.message) batch.messages.push(prepareMessage({ ...told.message, at }, redact));
      characters += told.message?.text.length ?? 0;
    } else batch.skipped += 1;

    if (characters >= BATCH.characters || end - batchStart >= BATCH.bytes) {
      yield cleaned(batch, redact);
      [batch, batchStart, characters] = [empty(end), end, 0];
    }
  }

  yield cleaned({ ...batch, last: true }, redact);
}
