const DEFAULT_KIND = "observation";
const DEFAULT_TYPE = "context";

/** The first type with a cue in the text wins. */
const CUES: [type: string, words: string][] = [
  ["bug", "error|bug|fix|crash|fail"],
  ["decision", "always|never|prefer|must"],
  ["setting", "config|setting|port|version|path"],
  ["procedure", "step|first|then|workflow"],
  ["feedback", "prefers|told\\s+me|corrected"],
];

/** The kinds that mean something to a packet or a program. */
const KINDS = ["decision", "risk", "task", "objective", "constraint", "hypothesis", "preference"];

let patterns: [type: string, pattern: RegExp][] | undefined;

/** By whole words: `support` holds no `port`, nor `prefix` a `fix`. */
function inferType(text: string): string {
  patterns ??= CUES.map(([type, words]) => [
    type,
    new RegExp(`(?<![\\p{L}\\p{N}_])(?:${words})(?![\\p{L}\\p{N}_])`, "iu"),
  ]);

  return patterns.find(([, pattern]) => pattern.test(text))?.[0] ?? DEFAULT_TYPE;
}

/** A cell's `type` tag. Without one, its kind stands in. */
export function typeOf(kind: string, tags: Record<string, string[]>): string {
  return tags.type?.[0]?.toLowerCase() ?? (kind === DEFAULT_KIND ? DEFAULT_TYPE : kind);
}

/** How a note is filed. Only what the writer says sets the kind: a guess never does. */
export function classify(
  text: string,
  said: { kind?: string; type?: string },
): { kind: string; type: string; tags: { type?: string[] } } {
  const kind = said.kind ?? KINDS.find((known) => known === said.type) ?? DEFAULT_KIND;
  const type = said.type ?? (kind === DEFAULT_KIND ? inferType(text) : kind);

  // Tags are searched, and `context` on most notes would match every prompt that has the word.
  return { kind, type, tags: type === typeOf(kind, {}) ? {} : { type: [type] } };
}
