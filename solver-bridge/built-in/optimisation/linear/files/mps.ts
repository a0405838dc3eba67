import { Names, quoted, refuse, type Screened } from "./source.js";

interface Line {
  number: number;
  text: string;
}

interface Section {
  name: string;
  line: number;
  /** What follows the name on its line. */
  rest: string;
  lines: Line[];
}

const NUMBER = /^[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[de][+-]?\d+)?|inf(?:inity)?)$/i;
/** The six fields of the fixed format, in which a name may hold spaces. */
const FIXED = /^ (.{2}) (.{8}) {2}(.{8}) {2}(.{12}) {3}(.{8}) {2}(.{12})$/;
const FIXED_WIDTH = 61;
/** PuLP states the sense only in a comment. */
const SENSE_COMMENT = /^\*SENSE: ?(\w+)/m;

const HEADINGS =
  /^(?:NAME|OBJSENSE|OBJNAME|ROWS|COLUMNS|RHS|RANGES|BOUNDS|QUADOBJ|QMATRIX|QSECTION|ENDATA)$/;
const TAKES_WORDS = /^(?:NAME|OBJSENSE|OBJNAME|QSECTION)$/;
const UNSUPPORTED: Record<string, string> = {
  SOS: "special ordered sets",
  SETS: "special ordered sets",
  QCMATRIX: "quadratic constraints",
  CSECTION: "cones",
  INDICATORS: "indicator constraints",
  LAZYCONS: "lazy constraints",
  USERCUTS: "user cuts",
  GENCONS: "general constraints",
  PWLOBJ: "a piecewise linear objective",
};

const wordsOf = (text: string): string[] => text.trim().split(/\s+/);

function fixedFields(text: string): string[] | undefined {
  const fields = FIXED.exec(text.padEnd(FIXED_WIDTH))?.slice(1);

  return fields?.map((field) => field.trim()).filter(Boolean);
}

function sectionsOf(source: string): Section[] {
  const sections: Section[] = [];

  for (const [index, raw] of source.split(/\r\n?|\n/).entries()) {
    const text = raw.trimEnd();
    if (text === "" || text.startsWith("*")) continue;

    const [first = "", ...rest] = wordsOf(text);
    const name = first.toUpperCase();
    const line = index + 1;
    const current = sections.at(-1);

    // Notes and branching priorities may follow the end, but no more of the model.
    if (current?.name === "ENDATA") {
      if (/^\S/.test(text) && /^(?:NAME|Q[A-Z]+)$/.test(first))
        refuse("goes on after ENDATA", line);
      continue;
    }

    // Free MPS need not indent its data, so a heading is told by its words too.
    const mayHead = rest.length === 0 || ((!current || /^\S/.test(text)) && rest.length < 2);

    if (mayHead && UNSUPPORTED[name]) {
      refuse(`starts ${name}, but ${UNSUPPORTED[name]} are not supported`, line);
    }

    if (name === "NAME" && !current) {
      sections.push({ name, line, rest: "", lines: [] });
    } else if (mayHead && HEADINGS.test(name) && (rest.length === 0 || TAKES_WORDS.test(name))) {
      sections.push({ name, line, rest: rest.join(" "), lines: [] });
    } else if (current && (rest.length > 0 || current.name.startsWith("OBJ"))) {
      current.lines.push({ number: line, text });
    } else {
      refuse(`has ${quoted(first)}, which is no section of MPS`, line);
    }
  }

  if (sections.at(-1)?.name !== "ENDATA") refuse("has no ENDATA, so it may be cut short");

  return sections;
}

/** Whether a row or a column has a space in its name, which only the fixed format allows. */
function needsFixed({ name, lines }: Section): boolean {
  const counts = name === "ROWS" ? [2] : name === "COLUMNS" ? [3, 5] : [];

  return lines.some(({ text }) => {
    const fields = counts.length > 0 ? fixedFields(text) : undefined;

    return fields && counts.includes(fields.length) && wordsOf(text).length > fields.length;
  });
}

/** Rewrites the lines of one file, and remembers what later lines depend on. */
class Screen {
  readonly names = new Names();
  /** The rows of type N. The first, or the one that OBJNAME names, is the objective. */
  readonly #free = new Set<string>();
  readonly #rows = new Set<string>();
  readonly #columns = new Set<string>();
  readonly #sets = new Map<string, string>();
  readonly #withLower = new Set<string>();
  readonly #negativeUpper = new Map<string, number>();
  #column: string | undefined;
  objective: string | undefined;
  line = 0;

  #refuse(cause: string): never {
    return refuse(cause, this.line);
  }

  #number(word = ""): string {
    return NUMBER.test(word) ? word : this.#refuse(`has ${quoted(word)} where a number belongs`);
  }

  #knownColumn(name = ""): string {
    if (!this.#columns.has(name)) this.#refuse(`names ${quoted(name)}, which is not in COLUMNS`);

    return this.names.standIn(name);
  }

  #oneSet(section: string, name: string): void {
    if ((this.#sets.get(section) ?? name) !== name) {
      this.#refuse(`starts a second set of ${section}, ${quoted(name)}. Keep one`);
    }

    this.#sets.set(section, name);
  }

  /** One line for each name and number. Free rows other than the objective constrain nothing. */
  #pairs(owner: string, fields: string[]): string[] {
    if (fields.length !== 2 && fields.length !== 4) this.#refuse("has too few or too many fields");

    return [fields.slice(0, 2), fields.slice(2)].flatMap(([row, value]) => {
      if (row === undefined || (this.#free.has(row) && row !== this.objective)) return [];
      if (!this.#rows.has(row)) this.#refuse(`names ${quoted(row)}, which is not in ROWS`);

      return [` ${owner} ${this.names.standIn(row)} ${this.#number(value)}`];
    });
  }

  row([type = "", name, extra]: string[]): string[] {
    if (!/^[NLGE]$/i.test(type) || !name || extra) this.#refuse("is not a row's type and name");

    if (this.#rows.has(name)) this.#refuse(`has a second row called ${quoted(name)}`);

    this.#rows.add(name);

    if (type.toUpperCase() === "N") {
      this.#free.add(name);
      this.objective ??= name;
      if (name !== this.objective) return [];
    }

    return [` ${type.toUpperCase()} ${this.names.standIn(name)}`];
  }

  column([name = "", ...fields]: string[]): string[] {
    if (/^['"]?MARKER['"]?$/.test(fields[0] ?? "")) {
      const [, mark] = /^['"]?(INTORG|INTEND)['"]?$/.exec(fields[1] ?? "") ?? [];

      return [` M 'MARKER' '${mark ?? this.#refuse("has a marker other than INTORG and INTEND")}'`];
    }

    if (name !== this.#column && this.#columns.has(name)) {
      this.#refuse(`returns to the column ${quoted(name)}, whose lines must stand together`);
    }

    const isNew = name !== this.#column;
    this.#column = name;
    this.#columns.add(name);

    const lines = this.#pairs(this.names.standIn(name), fields);

    // A column that is only in rows that were left out must still exist.
    return isNew && lines.length === 0
      ? this.#pairs(this.names.standIn(name), [this.objective ?? "", "0"])
      : lines;
  }

  /** A line of RHS or RANGES, which may leave out its set's name. */
  side(section: string, fields: string[]): string[] {
    const named = fields.length % 2;
    if (named) this.#oneSet(section, fields[0] ?? "");

    return this.#pairs("SET", fields.slice(named));
  }

  bound([word = "", ...fields]: string[]): string[] {
    const type = word.toUpperCase();
    const hasValue = /^(?:LO|UP|FX|LI|UI)$/.test(type);

    if (/^S[CI]$/.test(type))
      this.#refuse("has a semi-continuous variable, which is not supported");
    if (!hasValue && !/^(?:FR|MI|PL|BV)$/.test(type)) this.#refuse(`has the bound ${quoted(word)}`);
    if (fields.length > 3) this.#refuse("has too many fields");

    const named = fields.length === 3 || (!hasValue && this.#columns.has(fields[1] ?? ""));
    const [name = "", value] = fields.slice(Number(named));
    if (named) this.#oneSet("BOUNDS", fields[0] ?? "");

    if (!/^(?:UP|UI|PL)$/.test(type)) this.#withLower.add(name);
    else if (Number.parseFloat(value ?? "") < 0) this.#negativeUpper.set(name, this.line);

    return [` ${type} SET ${this.#knownColumn(name)} ${hasValue ? this.#number(value) : ""}`];
  }

  square([first, second, value, ...more]: string[]): string[] {
    const line = ` ${this.#knownColumn(first)} ${this.#knownColumn(second)} ${this.#number(value)}`;

    return more.length > 0 ? [line, ...this.square([first ?? "", ...more])] : [line];
  }

  finish(): void {
    if (this.objective !== undefined && !this.#free.has(this.objective)) {
      refuse(`names ${quoted(this.objective)} in OBJNAME, which is no row of type N`);
    }

    // Some solvers then take the lower bound for −∞, and others keep 0 and find no solution.
    for (const [name, line] of this.#negativeUpper) {
      if (!this.#withLower.has(name)) {
        refuse(`gives ${quoted(name)} a negative upper bound and no lower one. Add MI or LO`, line);
      }
    }
  }
}

function rewritten(screen: Screen, section: string, fields: string[]): string[] {
  switch (section) {
    case "ROWS":
      return screen.row(fields);
    case "COLUMNS":
      return screen.column(fields);
    case "RHS":
    case "RANGES":
      return screen.side(section, fields);
    case "BOUNDS":
      return screen.bound(fields);
    default:
      return screen.square(fields);
  }
}

export function screenMps(source: string): Screened {
  const sections = sectionsOf(source);
  const fixed = sections.some(needsFixed);
  const screen = new Screen();

  function setting(name: string): string | undefined {
    const section = sections.find((each) => each.name === name);

    return section && (section.rest || (section.lines[0]?.text.trim() ?? ""));
  }

  const sense = setting("OBJSENSE") ?? SENSE_COMMENT.exec(source)?.[1] ?? "MIN";
  if (!/^M(?:AX|IN)/i.test(sense)) refuse(`has the sense ${quoted(sense)}, and needs MAX or MIN`);

  const output = ["NAME", "OBJSENSE", ` ${sense.slice(0, 3).toUpperCase()}`];
  screen.objective = setting("OBJNAME");

  for (const { name, line, rest, lines } of sections) {
    if (/^(?:NAME|OBJ)/.test(name)) continue;

    if (name === "QSECTION" && rest !== screen.objective) {
      refuse("starts a quadratic constraint, which is not supported", line);
    }

    output.push(name === "QSECTION" ? `${name} ${screen.names.standIn(rest)}` : name);

    for (const { number, text } of lines) {
      screen.line = number;
      output.push(...rewritten(screen, name, (fixed && fixedFields(text)) || wordsOf(text)));
    }
  }

  screen.finish();

  return { format: "mps", data: `${output.join("\n")}\n`, names: screen.names };
}
