import { clip, loadRedactor, printable } from "../plugins/sdk/index.js";

export const EXCERPT_LENGTH = 4000;

/** How much is searched for credentials. It is far more than is kept, so a cut splits none. */
export const SCANNED_LENGTH = 32 * 1024;

const WITHHELD = "[withheld: it looks like a credential]";

/** Makes a log's text fit to store, keeping at most `length` of its start or its end. */
export type Cleaner = (text: string, length: number, keep?: "start" | "end") => string;

function cut(text: string, length: number, keep: "start" | "end"): string {
  if (keep === "start" || text.length <= length) return clip(text, length);

  return `…${text.slice(1 - length).replace(/^[\udc00-\udfff]/, "")}`;
}

export async function loadCleaner(): Promise<Cleaner> {
  const redact = await loadRedactor();

  return (original, length, keep = "start") => {
    // GitHub's runner takes `##[` for a command anywhere in a line of its log.
    let text = printable(cut(original, SCANNED_LENGTH, keep))
      .replaceAll("##[", "## [")
      .trim();

    // A cut can leave what reads as a new credential, such as half of a placeholder.
    for (let round = 0; round < 4; round += 1) {
      const clean = cut(redact(text).text, length, keep);
      if (clean === text) return clean;

      text = clean;
    }

    return WITHHELD;
  };
}
