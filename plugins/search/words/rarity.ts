import type { Graph } from "../../sdk/index.js";
import { TermIndex, type Totals } from "./term-index.js";

const MAX_TERMS = 48;

export interface Term {
  text: string;
  holders: number;
}

/** The terms that occur at all, rarest first. */
export function byRarity(index: TermIndex, texts: string[]): Term[] {
  return index
    .holders(texts)
    .map((holders, at) => ({ text: texts[at] ?? "", holders }))
    .filter(({ holders }) => holders > 0)
    .sort((a, b) => a.holders - b.holders)
    .slice(0, MAX_TERMS);
}

export function totalsOf({ sql }: Graph): Totals {
  return new TermIndex(sql).totals;
}

/** The rarest of these terms that the store holds, as many as one query uses. */
export function rarestFirst({ sql }: Graph, texts: string[]): string[] {
  return byRarity(new TermIndex(sql), texts).map(({ text }) => text);
}
