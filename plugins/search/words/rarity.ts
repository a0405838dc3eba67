import type { Graph } from "../../sdk/index.js";
import { TermIndex, type Totals } from "./term-index.js";

const MAX_TERMS = 48;

export interface Term {
  text: string;
  idf: number;
}

/** The terms that occur at all, rarest first. */
export function weigh(index: TermIndex, texts: string[]): Term[] {
  const { cells } = index.totals;

  return index
    .holders(texts)
    .flatMap((holders, at) => {
      const idf = Math.log(1 + (cells - holders + 0.5) / (holders + 0.5));

      return holders > 0 ? [{ text: texts[at] ?? "", idf }] : [];
    })
    .sort((a, b) => b.idf - a.idf)
    .slice(0, MAX_TERMS);
}

export function totalsOf({ sql }: Graph): Totals {
  return new TermIndex(sql).totals;
}

/** The rarest of these terms that the store holds, as many as one query uses. */
export function rarestFirst({ sql }: Graph, texts: string[]): string[] {
  return weigh(new TermIndex(sql), texts).map(({ text }) => text);
}
