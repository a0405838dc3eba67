import { expect, test } from "vitest";
import { times } from "../testing/solver.js";
import { packed, unpacked } from "./packing.js";

test("a problem arrives on a thread as it was, with its long lists of fractions packed on the way", () => {
  const fractions = times(100, (n) => n / 7);
  const problem = {
    ...JSON.parse('{"__proto__": {"a": 1}}'),
    rows: [fractions, [0.5], [...fractions, null], [...fractions, "1"], times(100, (n) => n)],
  };
  const sent = structuredClone(packed(problem));

  expect(sent.rows.map((row) => row instanceof Float64Array)).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
  expect(JSON.stringify(unpacked(sent))).toBe(JSON.stringify(problem));
});
