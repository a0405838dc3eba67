import { expect, test } from "vitest";
import { readCsv } from "./shapes.js";

const read = (shape, text, options) =>
  readCsv({ text, column: [], header: false, ...options }, shape);
const volts = { column: ["volts"] };

test.each([
  ["1.5\n-2\n1000\n"],
  ["1.5,-2,1e3"],
  ["1.5 -2  1000\n"],
  ["\ufeffvolts\r\n1.5\r\n−2\r\n1000\r\n\r\n"],
  ["volts\r1.5\r-2\r1000"],
  ['"volts"\n"1.5"\n  \n"-2"\n"1,000.0"\n'],
  ["Bench log\n\ntime,Volts \n0,1.5\n1,-2\n2,1000\n,\n", volts],
  ["time;volts\n0;1,5\n1;-2\n2;1.000,0\n", volts],
  ["sep=|\ntime|volts\n0|1.5\n1|-2\n2|1000\n", volts],
  ["0\t1.5\n1\t-2\n2\t1000\n", { column: ["2"] }],
  ["1,5\n-2\n1.000\n", { decimal: "comma" }],
  [",volts\n0,1.5\n1,-2\n2,1000\n"],
  [",0\n0,1.5\n1,-2\n2,1000\n"],
  ["at,volts\n2026-01-02T10:00:00Z,1.5\n2026-01-02 10:01,-2\n2026-01-03,1000\n"],
  ["Tag;volts\n02.01.2026;1,5\n03.01.2026;-2\n04.01.2026;1000\n"],
  ["2026\n1.5\n-2\n1000\n", { header: true }],
])("%j is the same three numbers", (text, options) => {
  expect(read("vector", text, options).value).toEqual([1.5, -2, 1000]);
});

test.each([
  ["1\nNaN\n", "not_finite", "Line 2, column 1"],
  ["volts\n#DIV/0!\n1\n", "not_finite", "Line 2, column 1"],
  ['volts\n1\n""\n2\n', "not_finite", "Line 3, column 1"],
  ['volts\n""\n2\n', "not_finite", "Line 2, column 1"],
  ["1\n1e999\n", "not_finite", "Line 2, column 1"],
  ["time,volts\n0,\n1,2\n", "not_finite", "Line 2, column 2", volts],
  ["volts\nabout 1.5\n2\n", "invalid_input", "(about 1.5) is not a number"],
  ["volts\n１５\n2\n", "invalid_input", "(１５) is not a number"],
  ["time;volts\n0;1.234\n", "invalid_input", "(1.234) reads two ways", volts],
  ["time,volts\n0,1\n1,2\nTotal,3\n", "invalid_input", "Line 4 of the CSV is a total", volts],
  ["time,volt\n0,1\n", "invalid_input", "no column `volts`", volts],
  ["volts,volts\n0,1\n", "invalid_input", "Two columns", volts],
  ['1\n"2\n3\n', "invalid_input", "unclosed quote"],
  ["volts\n", "invalid_input", "holds no numbers"],
  ["1,5\n2,5\n", "dimension_mismatch", "has 2 columns"],
  ["time,volts\n0,1\n1,2,5\n", "dimension_mismatch", "Line 3 of the CSV has 3 cells", volts],
])("%j is refused as %s", (text, code, cause, options) => {
  expect(() => read("vector", text, options)).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(cause) }),
  );
});

test.each([
  ["vector", "1\n\n2\n", "empty rows"],
  ["vector", "volts\n\n2\n", "empty rows"],
  ["vector", "Sensor 1\n2\n", "Line 1 of the CSV is read as a header"],
  ["matrix", "0,1,2\n5,5,5\n", "Line 1 of the CSV is read as data"],
  ["labels", "item\nget\n", "Line 1 of the CSV is read as data"],
])("a guess about the %s %j is said aloud", (shape, text, notice) => {
  expect(read(shape, text).notices).toEqual([expect.stringContaining(notice)]);
});

test("a matrix keeps its rows, and edges are found by their columns' names", () => {
  expect(read("matrix", "a,b\n1,2\n3,4\n")).toEqual({
    value: [
      [1, 2],
      [3, 4],
    ],
    names: ["a", "b"],
    notices: [],
  });
  expect(read("edges", 'Cost;Target;Source\n1,5;db;"a;b"\n').value).toEqual([
    { from: "a;b", to: "db", weight: 1.5 },
  ]);
});

test.each([
  ["1\n", 2 ** 20 + 1, "rows"],
  ["1,", 4_000_001, "separators"],
])("%j, %d times over, is past the limit of %s", (piece, count, what) => {
  expect(() => read("matrix", piece.repeat(count))).toThrow(
    expect.objectContaining({ code: "limit_exceeded", message: expect.stringContaining(what) }),
  );
});

test.each([
  ["old,new\n1,4\n2,5.5\n3,\n"],
  ["old;new\r\n1;4\r\n2;5,5\r\n3;\r\n"],
  [",old,new\n0,1,4\n1,2,5.5\n2,3,\n"],
  ["group,ms\nold,1\nnew,4\nold,2\nold,3\nnew,5.5\n"],
])("%j is the same two samples", (text) => {
  expect(read("samples", text).value).toEqual([
    [1, 2, 3],
    [4, 5.5],
  ]);
});

test.each([
  ["old,new\n1,4\n2,\n3,5\n", "Line 3, column 2"],
  ["a,1\nb,2\nc,3\n", "needs 2 groups, and names 3"],
  ["1\n2\n", "has 1 column"],
])("%j is refused as two samples", (text, cause) => {
  expect(() => read("samples", text)).toThrow(cause);
});
