import { fail } from "../../../schemas/index.js";
import { NOT_FINITE } from "./format.js";
import { refuse } from "./table.js";

export type Decimal = "point" | "comma";

export interface Field {
  text: string;
  line: number;
  /** From 1. */
  column: number;
}

const SHOWN_LENGTH = 24;

function grammar(mark: string, group: string): RegExp {
  const whole = `\\d+|[1-9]\\d{0,2}(?:[${group} '’\u00a0\u202f]\\d{3})+`;

  return new RegExp(`^[+−-]?(?:(?:${whole})(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:e[+-]?\\d+)?$`, "i");
}

const GRAMMARS = { point: grammar(".", ","), comma: grammar(",", ".") };
const GROUPING = { point: /[,\s'’]/g, comma: /[.\s'’]/g };

function numberOf(text: string, decimal: Decimal): number {
  return Number(text.replace(GROUPING[decimal], "").replace(",", ".").replace("−", "-"));
}

/** Whether a cell was meant as a number, however badly it came out. */
export function looksNumeric(text: string): boolean {
  return (
    /^[(+−\p{Sc}-]*[.,]?\d\S*$/u.test(text.normalize("NFKC")) ||
    isNumber(text) ||
    NOT_FINITE.test(text)
  );
}

const isNumber = (text: string): boolean => GRAMMARS.point.test(text) || GRAMMARS.comma.test(text);

/** A long cell is not shown: it may be a credential. */
function placeOf({ text, line, column }: Field): string {
  const shown = text && text.length <= SHOWN_LENGTH ? ` (${text})` : "";

  return `Line ${line}, column ${column} of the CSV${shown}`;
}

function notFinite(field: Field): never {
  return fail("not_finite", `${placeOf(field)} is NaN, infinite or missing.`, { field: "csv" });
}

/** The one decimal mark under which every cell reads, or under which they read the same. */
function decimalOf(fields: Field[], delimiter: string): Decimal {
  const firstMisfit = (decimal: Decimal): number =>
    fields.findIndex(({ text }) => !GRAMMARS[decimal].test(text));
  const [point, comma] = [firstMisfit("point"), firstMisfit("comma")];

  if (point >= 0) return comma < 0 || comma > point ? "comma" : "point";
  if (comma >= 0) return "point";

  // 1.234 is taken as written, except among semicolons, which go with the decimal comma.
  const unclear = fields.find(({ text }) => (delimiter === ";" ? /[.,]/ : /,/).test(text));

  return unclear
    ? refuse(`${placeOf(unclear)} reads two ways.`, "Set `decimal` to point or comma.")
    : "point";
}

export function readNumbers(fields: Field[], delimiter: string, given?: Decimal): number[] {
  const decimal = given ?? decimalOf(fields, delimiter);

  return fields.map((field) => {
    const { text } = field;
    if (text === "" || NOT_FINITE.test(text)) notFinite(field);

    if (!GRAMMARS[decimal].test(text)) {
      refuse(
        `${placeOf(field)} is not a number${isNumber(text) ? ` with a decimal ${decimal}` : ""}.`,
        "Write a plain number there, or choose other columns with `column`.",
      );
    }

    const value = numberOf(text, decimal);

    return Number.isFinite(value) ? value : notFinite(field);
  });
}
