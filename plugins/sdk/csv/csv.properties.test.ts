import fc from "fast-check";
import { expect, test } from "vitest";
import {
  anyText,
  damaged,
  forAll,
  outcomeOf,
  phrase,
  saving,
} from "../../../testing/properties.js";
import { readCsv } from "./shapes.js";

const number = fc.oneof(
  fc.integer({ min: -9, max: 9 }),
  fc.integer({ min: -5e6, max: 5e6 }).map((count) => count / 1000),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
);
const matrix = fc
  .integer({ min: 1, max: 4 })
  .chain((width) =>
    fc.array(fc.array(number, { minLength: width, maxLength: width }), { minLength: 2 }),
  );
const delimiter = fc.constantFrom(",", ";", "\t", "|");

const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
const table = (rows, between) => `${rows.map((row) => row.join(between)).join("\n")}\n`;
const headerFor = ([row]) => row.map((_, n) => `volts_${"abcd"[n]}`);
const read = (text, shape, rest) => readCsv({ text, column: [], header: false, ...rest }, shape);

test("a matrix reads back under any delimiter, header, title and quoting", () =>
  forAll(
    { matrix, delimiter, above: fc.nat(2), quote: fc.boolean(), save: saving },
    ({ matrix, delimiter, above, quote, save }) => {
      const rows = [...[["Readings"], headerFor(matrix)].slice(2 - above), ...matrix];
      const text = table(quote ? rows.map((row) => row.map(quoted)) : rows, delimiter);

      expect(read(save(text), "matrix", { decimal: "point" }).value).toEqual(matrix);
    },
  ));

test("numbers as a locale writes them are read right or refused, and read once the mark is given", () =>
  forAll(
    {
      values: fc.array(fc.integer({ min: -5e9, max: 5e9 }), { minLength: 2, maxLength: 5 }),
      scale: fc.constantFrom(1, 100, 1000),
      locale: fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "sv-SE"),
    },
    async ({ values, scale, locale }) => {
      const { format } = new Intl.NumberFormat(locale);
      const rows = values.map((value) => [value / scale, 7]);
      const cells = rows.map((row) => row.map(format));
      const text = table(cells, ";");
      const decimal = format(0.5).includes(",") ? "comma" : "point";
      const { value, refusal } = await outcomeOf(() => read(text, "matrix").value);

      if (refusal) expect(refusal.message).toContain("reads two ways");
      else expect(value).toEqual(rows);

      expect(read(text, "matrix", { decimal }).value).toEqual(rows);
    },
  ));

test("edges read back by their columns' names, whatever their labels hold", () =>
  forAll(
    {
      edges: fc.array(fc.record({ from: phrase, to: phrase, weight: fc.nat() }), { minLength: 1 }),
      order: fc.shuffledSubarray(["from", "to", "weight"], { minLength: 3 }),
      delimiter,
      save: saving,
    },
    ({ edges, order, delimiter, save }) => {
      // As a spreadsheet does, it quotes only what it must.
      const cell = (value) => (new RegExp(`["${delimiter}]`).test(value) ? quoted(value) : value);
      const rows = edges.map((edge) => order.map((name) => cell(edge[name])));

      expect(read(save(table([order, ...rows], delimiter)), "edges").value).toEqual(edges);
    },
  ));

test("any text gives finite numbers or a refusal", () =>
  forAll(
    {
      text: fc.oneof(
        anyText,
        anyText.map((text) => `sep=${text}`),
        damaged(fc.tuple(matrix, delimiter).map((args) => table(...args))),
      ),
      shape: fc.constantFrom("vector", "matrix", "labels", "edges"),
      header: fc.boolean(),
      column: fc.constantFrom([], [], ["2"], ["volts_a"]),
    },
    async ({ text, shape, ...options }) => {
      const { value, refusal } = await outcomeOf(() => read(text, shape, options).value);

      if (refusal) expect(refusal.field).toBe("csv");
      else if (shape === "vector" || shape === "matrix") {
        expect(value.flat().filter((entry) => !Number.isFinite(entry))).toEqual([]);
      }
    },
    400,
  ));
