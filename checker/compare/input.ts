import * as z from "zod";
import { closedObject, csvFields } from "../../plugins/sdk/index.js";
import { dirField, resultFields } from "../fields.js";

export const MEASURES = ["latency", "errors"] as const;

export type Measure = (typeof MEASURES)[number];

export const compareInput = () =>
  closedObject({
    ...resultFields(),
    baseline: z
      .string()
      .min(1)
      .describe(
        "A CSV of latencies, or of `errors` and `requests`, from the version that is trusted",
      ),
    candidate: z
      .string()
      .min(1)
      .describe("The same from the canary, with all that it has given so far"),
    margin: z
      .string()
      .optional()
      .describe(
        "How much worse it may be: 10% of the baseline, or +5 in its unit (default: 10% for latency, +0.001 for the error rate)",
      ),
    percentile: z
      .array(z.string())
      .default([])
      .describe("A percentile of the latency to judge (default: 50 and 95)"),
    measure: z
      .enum(MEASURES)
      .optional()
      .describe("What the files hold, if their header does not say"),
    ...csvFields(),
    dir: dirField(),
  });

export type CompareInput = z.output<ReturnType<typeof compareInput>>;
