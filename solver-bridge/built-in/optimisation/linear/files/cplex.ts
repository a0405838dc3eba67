import { Names, quoted, refuse, type Screened } from "./source.js";

type Kind = "label" | "number" | "name" | "sign" | "comparison" | "other";

const SECTIONS = {
  maximize: "max(?:imi[sz]e|imum)?",
  minimize: "min(?:imi[sz]e|imum)?",
  st: "subject\\s+to|such\\s+that|s\\.?t\\.?",
  bounds: "bounds?",
  general: "gen(?:erals?)?|integers?",
  binary: "bin(?:ary|aries)?",
  end: "end",
  unsupported: "semi-continuous|semis?|sos|lazy\\s+constraints|user\\s+cuts|pwlobj",
};

/** A word that is followed by an operator is a variable's name, even if it is spelt as a heading. */
const HEADING = new RegExp(
  `^\\s*(?!general\\s+constraints)(?:${Object.entries(SECTIONS)
    .map(([name, words]) => `(?<${name}>${words})`)
    .join("|")})(?!\\S|\\s*(?:[:<>=]|free\\b))`,
  "i",
);

/** Modelling tools write indexes in square brackets, which otherwise enclose quadratic terms. */
const NAME = String.raw`[^\s\d.:<>=+\-*^/[\]](?:[^\s:<>=+\-*^[\]]|\[[^\s[\]:<>=^*]*\])*`;
const TOKENS: Record<Kind, string> = {
  label: String.raw`[^\s:<>=+]+\s*:`,
  number: String.raw`(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?(?![^\s<>=])`,
  name: NAME,
  comparison: "[<>]=?|=[<>]?",
  sign: "[+-](?!>)",
  other: String.raw`->|\S`,
};
const KINDS: Kind[] = ["label", "number", "name", "comparison", "sign", "other"];
const TOKEN = new RegExp(KINDS.map((kind) => `(${TOKENS[kind]})`).join("|"), "gi");

/** Rewrites the tokens of one file, and refuses those that HiGHS would misread. */
class Screen {
  readonly names = new Names();
  readonly #inObjective = new Set<string>();
  #previous: Kind | undefined;
  /** Within a constraint: before its comparison, after it, or past the number that ends it. */
  #side: "left" | "right" | "done" = "left";
  #quadratic = false;
  section: string | undefined;
  line = 0;

  #refuse(cause: string): never {
    return refuse(cause, this.line);
  }

  enter(section: string): void {
    if (this.section === "st" && this.#previous) this.#refuse("follows an unfinished constraint");

    this.section = section;
    this.#previous = undefined;
  }

  endLine(): void {
    if (this.#side !== "done") return;

    this.#side = "left";
    this.#previous = undefined;
  }

  #checkSum(kind: Kind, word: string): void {
    const previous = this.#previous;

    if ((kind === "name" || kind === "number") && (previous === "name" || previous === kind)) {
      this.#refuse(`needs a sign before ${quoted(word)}`);
    }
  }

  #checkObjective(kind: Kind, word: string): void {
    if (word === "[" || word === "]") this.#quadratic = word === "[";
    if (kind === "comparison") this.#refuse("has a constraint, but no `Subject To` before it");
    if (kind === "label" && this.#previous) this.#refuse("starts a second objective");
    if (kind === "other" && !this.#quadratic && !"]/".includes(word)) {
      this.#refuse(`has ${quoted(word)} outside square brackets`);
    }

    if (kind !== "name" || this.#quadratic) return;
    if (this.#inObjective.has(word))
      this.#refuse(`has ${quoted(word)} twice in the objective. Add its terms up`);

    this.#inObjective.add(word);
  }

  #checkConstraint(kind: Kind, word: string): void {
    if (word === "[") this.#refuse("has a quadratic constraint, which is not supported");
    if (word === "->") this.#refuse("has an indicator constraint, which is not supported");
    if (kind === "other") this.#refuse(`has ${quoted(word)} in a constraint`);
    if (kind === "label" && this.#previous) this.#refuse("follows an unfinished constraint");

    const misplaced = {
      left: this.#previous === "number" && kind !== "name",
      right: kind !== "sign" && kind !== "number",
      done: true,
    };

    if (misplaced[this.#side]) {
      this.#refuse("needs variables on the left of one comparison, and one number on its right");
    }

    if (kind === "comparison") this.#side = "right";
    else if (kind === "number" && this.#side === "right") this.#side = "done";
  }

  rewritten(kind: Kind, word: string): string {
    const inObjective = this.section === "maximize" || this.section === "minimize";
    if (!this.section) this.#refuse("starts neither MPS nor CPLEX LP");
    if (this.section === "end") this.#refuse("comes after `End`");
    if (kind === "label") this.endLine();

    if (inObjective) this.#checkObjective(kind, word);
    if (this.section === "st") this.#checkConstraint(kind, word);
    if (inObjective || this.section === "st") this.#checkSum(kind, word);

    const isFree = this.section === "bounds" && this.#previous === "name" && /^free$/i.test(word);
    this.#previous = kind === "label" ? undefined : kind;

    if (kind === "label") return "";
    if (kind === "name") return isFree ? word : this.names.standIn(word);

    return kind === "comparison" ? `${word.replace("=", "")}=` : word;
  }
}

export function screenCplex(source: string): Screened {
  const screen = new Screen();
  const output: string[] = [];
  let unsupported = "";

  for (const [index, raw] of source.split(/\r\n?|\n/).entries()) {
    const text = raw.replace(/\\.*/, "");
    const heading = HEADING.exec(text);
    const [section] = Object.entries(heading?.groups ?? {}).find(([, words]) => words) ?? [];
    const rest = text.slice(heading?.[0].length).trim();
    screen.line = index + 1;

    if (section) screen.enter(section);
    if (section && section !== "unsupported") output.push(section);
    if (section === "unsupported") unsupported = heading?.[0].trim() ?? "";

    // Some writers put the heading of an empty section, which does no harm.
    if (screen.section === "unsupported" && rest) {
      refuse(`is under ${quoted(unsupported)}, which is not supported`, screen.line);
    }

    if (/^general\s+constraints/i.test(rest)) {
      refuse("starts general constraints, which are not supported", screen.line);
    }

    const words = Array.from(rest.matchAll(TOKEN), (match) =>
      screen.rewritten(KINDS.find((_, at) => match[at + 1]) ?? "other", match[0]),
    );

    output.push(words.join(" "));
    screen.endLine();
  }

  if (screen.section !== "end") refuse("has no `End`, so it may be cut short");

  return { format: "lp", data: `${output.join("\n")}\n`, names: screen.names };
}
