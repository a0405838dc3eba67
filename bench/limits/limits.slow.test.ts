import { homedir } from "node:os";
import { expect, test } from "vitest";
import { CASES } from "./cases.js";
import { capHolds, tryLimit } from "./trial.js";

const onLinux = test.runIf(process.platform === "linux");

onLinux("a process cannot pass the memory cap", async () => {
  expect(await capHolds(homedir())).toBe(true);
});

onLinux.each(CASES.filter(({ cheap }) => cheap))("$name: the limit holds", async (limit) => {
  expect((await tryLimit(limit, homedir())).faults).toEqual([]);
});

onLinux("a limit that is stated too low is found out", async () => {
  const { faults } = await tryLimit({ ...CASES[0], figure: CASES[0].figure - 1 }, homedir());

  expect(faults).toEqual(["it works above the limit"]);
});
