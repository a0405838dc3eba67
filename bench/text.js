// Seeded notes, and questions about them. With BENCH_TEXT naming a file of LoCoMo or LongMemEval they
// are real English. Without it they come from templates, whose nouns follow Zipf's law.
import { hash } from "node:crypto";
import { readRealText } from "./real-text.js";

const real = process.env.BENCH_TEXT ? readRealText(process.env.BENCH_TEXT) : undefined;

/** Tells one text from another, as in the name of a kept store. */
export const TEXT_NAME = real?.name ?? "templates";

const TITLE = { words: 8, least: 10, most: 80 };

const list = (words) => words.trim().split(/\s+/);

const NOUNS = list(`service cache deploy queue timeout retry config database request limit worker
  token build release latency error index pool schema migration checkout billing search replica
  cluster alert backup rollback gateway session upload region memory batch export customer invoice
  payment pipeline container certificate dashboard endpoint header proxy shard snapshot tenant
  webhook bucket consumer cursor driver flag handler job ledger lock metric node partition quota
  router scheduler socket stream template thread trace volume account cart catalog client column
  digest domain event feed filter folder image inbox license listener manifest message mirror
  module network order package parser plugin policy profile query receipt report resolver runner
  script sensor server setting signal storage table ticket timer topic transfer tunnel window`);
const VERBS = list(`fail block reject restart accept drain refresh return load check start open
  report limit render exhaust ignore overflow publish record reset unlock delay detect discard
  expand filter flush fetch import lock mount patch reload repeat revert select stall stream
  trigger upload watch`);
const ADJECTIVES = list(`new old slow stale nightly primary shared internal default large empty
  legacy public regional remote local daily broken idle busy strict partial external temporary
  encrypted duplicate missing pending secondary weekly`);
const UNITS = list("seconds ms minutes percent connections requests rows attempts");
const SYLLABLES = list("ba ce di fo gu ha ji ko lu ma ne pi ro su ta vu wi xo yu ze");
export const VOCABULARY = 30_000;

// N is a noun, V a verb with its ending, A an adjective and # a quantity.
const TITLES = [
  "The N N Vs the A N",
  "A N Vs when the N is A",
  "Keep the N N under #",
  "The N Ved after the N N",
  "Use the A N for N N",
  "N N should not V the N",
];
const SENTENCES = [
  "We saw that the N Vs every N once the N has Ved.",
  "It takes about # for the A N to V the N.",
  "The N team moved the N to a A N because it kept Ving.",
  "If the N is A, V the N before you V the N N.",
  "This was measured on the N N with a N of #.",
  "Nobody should V the N while the A N is still Ving.",
  "The cause was a A N in the N, and not the N as we thought.",
  "There is a N for it in the N, which Vs the N after #.",
];
const QUESTIONS = [
  "What do we know about the @ and the @ in the @ N?",
  "Why did the @ @ cause trouble for the @?",
  "How should I handle the @ when the @ N has a @?",
  "Is there anything on the @ for the @ with the @ @?",
  "Where did we decide that the @ needs a @ for the @ N?",
];

/** Numbers in [0, 1), read from a hash chain so that no two seeds ever share a run. */
export function seeded(seed) {
  let [block, at] = [Buffer.from(`${seed}`), Infinity];

  return () => {
    if (at >= block.length) [block, at] = [hash("sha512", block, "buffer"), 0];
    at += 4;

    return block.readUInt32BE(at - 4) / 2 ** 32;
  };
}

export const pick = (random, items) => items[Math.floor(random() * items.length)];

const zipf = (random, size) => Math.floor((size + 1) ** random()) - 1;

/** The noun of a given frequency rank, the commonest first. The rare ones are made-up names. */
export function word(rank) {
  return (
    NOUNS[rank] ??
    Array.from(rank.toString(20), (digit) => SYLLABLES[Number.parseInt(digit, 20)]).join("")
  );
}

function conjugate(verb, ending) {
  if (ending === "s") return /(?:s|sh|ch)$/.test(verb) ? `${verb}es` : `${verb}s`;

  return verb + ending;
}

/** Fills a pattern, and adds the nouns that it chose to `nouns`. */
function fill(random, pattern, nouns = []) {
  const text = pattern.replace(/\b(?:N|A|V(s|ed|ing)?)\b|#/g, (slot, ending = "") => {
    if (slot === "#") return `${1 + zipf(random, 900)} ${pick(random, UNITS)}`;
    if (slot === "A") return ADJECTIVES[zipf(random, ADJECTIVES.length)];
    if (slot !== "N") return conjugate(VERBS[zipf(random, VERBS.length)], ending);

    nouns.push(word(zipf(random, VOCABULARY)));

    return nouns.at(-1);
  });

  return text[0].toUpperCase() + text.slice(1);
}

export function sentences(random, count, nouns) {
  return Array.from({ length: count }, () => fill(random, pick(random, SENTENCES), nouns)).join(
    " ",
  );
}

function templateNote(number) {
  const random = seeded(`note ${number}`);
  const nouns = [];
  const title = fill(random, pick(random, TITLES), nouns);
  const body = sentences(random, 2 + Math.floor(random() * 2), nouns);

  return { title, body, topic: pick(random, NOUNS), nouns: [...new Set(nouns)] };
}

/** Two passages. No two numbers get the same two, up to the square of the count of passages. */
function passagesOf(number) {
  const count = real.passages.length;
  const [first, round] = [number % count, Math.floor(number / count)];
  const start = Math.floor(seeded(`passage ${first}`)() * count);
  const second = (first + 1 + ((start + round) % (count - 1))) % count;

  return [real.passages[first], real.passages[second]];
}

/** Its title is a run of its own words. */
function realNote(number) {
  const random = seeded(`note ${number}`);
  const body = passagesOf(number).join("\n");
  const words = body.split(/\s+/);
  const from = Math.floor(random() * Math.max(1, words.length - TITLE.words));
  const run = words.slice(from, from + TITLE.words).join(" ");
  const title = (run.length < TITLE.least ? words.join(" ") : run).slice(0, TITLE.most);
  const nouns = [...new Set(body.match(/\b[a-z]{5,}\b/gi))];

  return { title: title.toWellFormed().trim(), body, topic: pick(random, NOUNS), nouns };
}

/** The same note for the same number, always. */
export const note = real ? realNote : templateNote;

/**
 * A question from someone who half remembers a note: three or four of its nouns, picked with no
 * regard to how rare they are, and often one that it does not hold.
 */
function questionAbout(number) {
  const random = seeded(`question ${number}`);
  const { nouns } = note(number);
  const draw = () => nouns.splice(Math.floor(random() * nouns.length), 1)[0] ?? word(0);

  return fill(random, pick(random, QUESTIONS)).replace(/@/g, draw);
}

function templateQuestion(share, notes) {
  const number = Math.floor(share * notes);

  return { text: questionAbout(number), isAnsweredBy: (found) => found === number };
}

function realQuestion(share) {
  const { text, evidence } = real.asked[Math.floor(share * real.asked.length)];

  return { text, isAnsweredBy: (found) => passagesOf(found).some((at) => evidence.includes(at)) };
}

/** Questions spread evenly over a corpus. Each tells from a note's number whether it is an answer. */
export function questions(count, notes) {
  const question = real ? realQuestion : templateQuestion;

  return Array.from({ length: count }, (_, at) => question((at + 0.5) / count, notes));
}
