// The form of archives and audit bundles: JSON Lines, from a header to an end line. Each line's
// seal covers it and all before it, so that damage is found where it starts. A seal is no signature.
import { closeSync, fsyncSync, openSync, writeFileSync } from "node:fs";
import { inertJson } from "../schemas/ci-commands.js";
import { fail } from "../schemas/errors.js";
import { ChainCheck, type ChainLink } from "../schemas/journal/chain.js";
import { sha256 } from "../schemas/journal/digest.js";
import { readLines } from "./lines.js";

const SEAL_LENGTH = 16;
const FLUSH_LENGTH = 256 * 1024;

export type Line = Record<string, unknown>;

export interface ReadLine {
  number: number;
  line: Line;
  /** For a line that holds a journal entry. */
  link?: ChainLink;
}

function sealOf(previous: string, json: string): string {
  return sha256(previous + json).slice(0, SEAL_LENGTH);
}

function isLine(value: unknown): value is Line {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function entryLine(link: ChainLink): Line {
  const { id, at, actor, action, target_id: targetId, salt, digest, hash } = link;
  const [data, content] = [link.data, link.content].map((json) => json && JSON.parse(json));

  return { entry: { id, at, actor, action, targetId, data, content, salt, digest, hash } };
}

/** A value of another type than these changes the hash, so the chain refuses it. */
function linkOf(entry: Line): ChainLink {
  const { at, content, salt } = entry;
  const text = (field: string): string => (typeof entry[field] === "string" ? entry[field] : "");

  return {
    id: text("id"),
    at: typeof at === "number" ? at : Number.NaN,
    actor: text("actor"),
    action: text("action"),
    target_id: text("targetId"),
    data: JSON.stringify(entry.data),
    content: content === null ? null : JSON.stringify(content),
    salt: typeof salt === "string" ? salt : null,
    digest: text("digest"),
    hash: text("hash"),
  };
}

/** Writes a new file that only its owner can read. The first line must name the `format`. */
export function writeSealed(path: string, lines: Iterable<Line>): void {
  const file = openSync(path, "wx", 0o600);
  let [seal, pending] = ["", ""];

  const add = (line: Line): void => {
    const json = JSON.stringify(line);
    seal = sealOf(seal, json);
    pending += `${inertJson(json).slice(0, -1)},"seal":"${seal}"}\n`;
  };

  try {
    for (const line of lines) {
      add(line);
      if (pending.length < FLUSH_LENGTH) continue;

      writeFileSync(file, pending);
      pending = "";
    }

    add({ end: true });
    writeFileSync(file, pending);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

function demandFormat({ format: found }: Line, format: string): void {
  if (found === format) return;

  if (typeof found === "string" && found.replace(/\d+$/, "") === format.replace(/\d+$/, "")) {
    fail("store_too_new", `The file is from a newer release. This one reads ${format}.`);
  }

  fail("file_broken", `The file is not a ${format}.`, {
    remedy: "Give it as Recall wrote it: uncompressed, in UTF-8, with one JSON object a line.",
  });
}

/** A line, its seal and the JSON that the seal covers. What cannot be read has no seal. */
function parsed(text: string): { line: Line; stated?: unknown; json: string } {
  try {
    const value: unknown = JSON.parse(text);
    const { seal: stated, ...line } = isLine(value) ? value : {};

    return { line, stated, json: JSON.stringify(line) };
  } catch {
    return { line: {}, json: "" };
  }
}

/** Every line but the end. It throws at the first damage, which may be after the last line. */
export function* readSealed(path: string, format: string): Generator<ReadLine> {
  const chain = new ChainCheck();
  let [seal, last, ended] = ["", 0, false];

  for (const [number, text] of readLines(path)) {
    const { line, stated, json } = parsed(text);
    const broken = (cause: string): never => fail("file_broken", `Line ${number}: ${cause}`);

    if (last === 0) demandFormat(line, format);
    if (ended) broken("It follows the end of the file.");
    if (stated === undefined) broken("It is cut off, or is not a line that Recall wrote.");

    const link = isLine(line.entry) ? linkOf(line.entry) : undefined;
    const problem = link && chain.add(link);
    if (problem) broken(problem);

    seal = sealOf(seal, json);
    if (seal !== stated) broken("It was altered or moved, or the line before it was removed.");

    [last, ended] = [number, line.end === true];
    if (!ended) yield { number, line, link };
  }

  const problem = ended ? chain.end() : last ? `It is cut off after line ${last}.` : "It is empty.";
  if (problem) fail("file_broken", `The file is not whole. ${problem}`);
}
