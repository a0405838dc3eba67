import { checkBytes, LIMITS } from "../../../schemas/index.js";
import { periodOf, type QueryPeriod } from "./period.js";
import { queryTerms } from "./terms.js";

/** A question as cell search, packets and chat search all read it. */
export interface Query {
  text: string;
  /** Its telling terms, in order. */
  terms: string[];
  period?: QueryPeriod;
}

/** The words alone, with no date read into them. */
export function literalQuery(text: string): Query {
  checkBytes(text, LIMITS.queryBytes, "The query", "query");

  return { text, terms: queryTerms(text) };
}

export async function parseQuery(text: string, now: number): Promise<Query> {
  const literal = literalQuery(text);
  const period = await periodOf(text, now);
  const subject = period?.relative ? queryTerms(text.replace(period.words, " ")) : [];

  return { text, terms: subject.length > 0 ? subject : literal.terms, period };
}
