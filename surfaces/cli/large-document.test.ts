import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { temporaryFolder } from "../../testing/store.js";
import { readDocument } from "./document.js";
import { Output } from "./output.js";

/** Over 8 MiB, in lines whose ends fall between the pieces that a file is read in. */
const ROWS = Array.from({ length: 140 }, (_, at) => ({ text: "x".repeat(65_523 + (at === 0)) }));
const LINES = ROWS.map((row) => JSON.stringify(row));

function read(text) {
  const path = join(temporaryFolder(), "rows.json");
  writeFileSync(path, text);

  return readDocument(path);
}

test.each([
  ["JSON Lines", () => LINES.join("\n")],
  ["JSON Lines from Windows", () => `${LINES.join("\r\n")}\r\n`],
  ["lines that end in CR, after a byte order mark", () => `\ufeff${LINES.join("\r")}`],
  ["an array on one line", () => JSON.stringify(ROWS)],
  ["an indented array", () => JSON.stringify(ROWS, null, 2)],
])("a large batch is read whole as %s", async (_, text) => {
  expect(await read(text())).toEqual(ROWS);
});

test("a large batch that is broken near its end is refused, with the place", async () => {
  await expect(read([...LINES, "{oops"].join("\r\n"))).rejects.toThrow("at line 141,");
  await expect(read(`[\n${LINES.join(",\n")},\n{oops}]`)).rejects.toThrow("at line 142.");
  await expect(read(`[${LINES}`)).rejects.toMatchObject({ code: "invalid_json" });
});

test("a long result is printed in pieces as the same JSON", async () => {
  const value = { results: [...ROWS.slice(0, 3), { lines: ["a\nb"] }, undefined] };
  const pieces = [];
  const write = vi
    .spyOn(process.stdout, "write")
    .mockImplementation((piece, done) => pieces.push(piece) && done());

  await new Output().result(value).finally(() => write.mockRestore());

  expect(pieces.length).toBeGreaterThan(1);
  expect(pieces.join("")).toBe(`${JSON.stringify(value, null, 2)}\n`);
});
