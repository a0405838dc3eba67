import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  anyText,
  damaged,
  forAll,
  misshapen,
  outcomeOf,
  saving,
} from "../../../testing/properties.js";
import { newKdf, seal, unseal } from "./cipher.js";
import { FORMAT, readVault } from "./vault-file.js";

const key = randomBytes(32);
const details = { id: "1", name: "db", createdAt: "then", updatedAt: "now" };

const fileWith = (text) => ({
  value: {
    format: FORMAT,
    kdf: newKdf(),
    check: seal(key, "", FORMAT),
    secrets: [{ details, sealed: seal(key, text, "1") }],
  },
});

function valuesIn(text) {
  const path = join(homedir(), "secrets.json");
  writeFileSync(path, text);

  return readVault(path).secrets.map(({ sealed }) => unseal(key, sealed, "1"));
}

test("any value reads back, however the file was saved again", () =>
  forAll(
    { value: anyText, save: saving },
    ({ value, save }) => {
      expect(valuesIn(save(JSON.stringify(fileWith(value), null, 2)))).toEqual([value]);
    },
    30,
  ));

test("a broken file is refused, and never gives another value", () => {
  const file = fc.constant(fileWith("right"));

  return forAll(
    { text: fc.oneof(damaged(file.map(JSON.stringify)), misshapen(file).map(JSON.stringify)) },
    async ({ text }) => {
      const { value: values = [], refusal } = await outcomeOf(() => valuesIn(text));

      if (refusal) expect(refusal.code).toBeOneOf(["store_invalid", "store_too_new"]);
      for (const value of values) expect(value).toBeOneOf(["right", undefined]);
    },
    200,
  );
});
