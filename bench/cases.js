// The cases that a benchmark is given, and their split into a part to tune on and one to report.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const PARTS = ["tuning", "held-out"];

const hashOf = (text) => createHash("sha256").update(`17:${text}`).digest();

/**
 * The arguments are FILE [tuning|held-out]. The file has `notes` ({key, text}), each on a subject
 * of its own, `questions` ({text, answers, paraphrase}), `offTopic` and `pairs` ({old, new, label}).
 */
export function readCases([file, part = "held-out"] = process.argv.slice(2)) {
  const half = PARTS.indexOf(part);
  if (!file || half < 0) throw new Error(`Give the cases' file, and then ${PARTS.join(" or ")}.`);

  const {
    notes,
    questions = [],
    offTopic = [],
    pairs = [],
  } = JSON.parse(readFileSync(file, "utf8"));

  /** In the order of their hashes, the prompts go to the two parts by turns. */
  const partOf = (prompts) =>
    prompts
      .toSorted((a, b) => Buffer.compare(hashOf(a.text), hashOf(b.text)))
      .filter((_, at) => at % 2 === half);

  return {
    part,
    // These two are whole: every note is in the store, whichever part is scored.
    notes,
    pairs,
    /** Whether a note, or the pair whose old note it is, is scored. */
    inPart: (text) => hashOf(text)[0] % 2 === half,
    questions: {
      "in the note's words": partOf(questions.filter(({ paraphrase }) => !paraphrase)),
      "in other words": partOf(questions.filter(({ paraphrase }) => paraphrase)),
    },
    offTopic: partOf(offTopic.map((text) => ({ text }))),
  };
}
