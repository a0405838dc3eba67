import { clip, indexTerms } from "../../sdk/index.js";

const LENGTH = 400;
const LEAD = 80;
/** Text with no spaces is taken in pieces, so that a match in it still has a place. */
const PIECE = /\S{1,60}/gu;

/** The part of a message that holds the most of the terms. */
export function excerpt(text: string, terms: readonly string[]): string {
  if (text.length <= LENGTH) return text;

  const wanted = new Set(terms);
  const matches = Array.from(text.matchAll(PIECE), ({ 0: piece, index }) => ({
    index,
    terms: indexTerms(piece).filter((term) => wanted.has(term)),
  })).filter((match) => match.terms.length > 0);

  let best = { index: 0, count: 0 };

  for (const [at, { index }] of matches.entries()) {
    const near = matches.slice(at, at + LENGTH / 2).filter((m) => m.index < index + LENGTH / 2);
    const count = new Set(near.flatMap((match) => match.terms)).size;

    if (count > best.count) best = { index, count };
    if (count === wanted.size) break;
  }

  if (best.index <= LEAD) return clip(text, LENGTH);

  const space = text.slice(best.index - LEAD, best.index).search(/\s/);
  const start = space < 0 ? best.index : best.index - LEAD + space + 1;

  return clip(`…${text.slice(start)}`, LENGTH);
}
