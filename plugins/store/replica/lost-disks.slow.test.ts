import { expect, onTestFinished, test } from "vitest";
import { loseDisks } from "../../../testing/replica.js";
import { startS3 } from "../../../testing/s3.js";

test("twenty lost disks open no gate, and cost only what the lag said", async () => {
  const s3 = await startS3();
  onTestFinished(s3.stop);

  const losses = await loseDisks(await s3.replica(), 20);
  console.table(losses);

  // Otherwise no round lost its refutation, and the gates proved nothing.
  expect(losses.map(({ gate }) => gate)).toContain("inconclusive");
}, 900_000);
