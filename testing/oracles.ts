import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { solve } from "./solver.js";

const PYTHON = process.env.TEST_ORACLES;
const ASK = fileURLToPath(new URL("oracles/ask.py", import.meta.url));

/** The answers of the oracles in a Python file to `[solver, input]` pairs, from one process. */
export async function askOracles(file, problems) {
  const { stdout } = await execa(PYTHON, ["-B", ASK, fileURLToPath(file)], {
    input: JSON.stringify(problems),
    env: { OPENBLAS_NUM_THREADS: "1", MPLBACKEND: "agg" },
  });

  return JSON.parse(stdout);
}

const leaves = (value) => [value].flat(Infinity);

/** Each field that is expected has its shape, and is within `tolerance` of its largest number. */
export function expectClose(result, expected, tolerance, label = "") {
  expect(Object.keys(expected), label).not.toEqual([]);

  for (const [field, wanted] of Object.entries(expected)) {
    const [ours, theirs] = [leaves(result[field]), leaves(wanted)];
    const place = `${label}: ${field}`;

    if (theirs.some((leaf) => typeof leaf !== "number")) {
      expect(result[field], place).toEqual(wanted);
      continue;
    }

    const scale = theirs.reduce((most, leaf) => Math.max(most, Math.abs(leaf)), 0);
    const error = theirs.reduce((most, leaf, i) => Math.max(most, Math.abs(leaf - ours[i])), 0);

    expect([result[field]?.length, ours.length], place).toEqual([wanted.length, theirs.length]);
    expect(ours.includes(null), place).toBe(false);
    expect(error, place).toBeLessThanOrEqual(tolerance * scale);
  }
}

/**
 * Compares solvers with the oracles in a Python file. A row of the table is
 * `solver: {problems: {label: input}, tolerance?, compare?(result, expected, input, label)}`.
 * Each result must be verified, and pass `compare`, or without it `expectClose`.
 */
export function oracleSuite(file, table) {
  const cases = Object.entries(table).flatMap(([name, { problems }]) =>
    Object.entries(problems).map(([label, input]) => ({ name, label, input })),
  );

  describe.skipIf(!PYTHON)("as its oracle does", () => {
    let answers;

    beforeAll(async () => {
      answers = await askOracles(
        file,
        cases.map(({ name, input }) => [name, input]),
      );
    }, 300_000);

    test.each(Object.keys(table))("%s answers", async (solver) => {
      const { tolerance = 1e-9, compare } = table[solver];

      for (const [index, { name, label, input }] of cases.entries()) {
        if (name !== solver) continue;

        const { status, verdict, detail, result } = await solve(name, input);

        expect([status, verdict], `${label}: ${detail}`).toEqual(["solved", "verified"]);
        if (compare) compare(result, answers[index], input, label);
        else expectClose(result, answers[index], tolerance, label);
      }
    });
  });
}
