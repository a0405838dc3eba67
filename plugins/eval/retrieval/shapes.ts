import * as z from "zod";
import { closedObject, isObject, projectSchema } from "../../sdk/index.js";
import { metricsSchema } from "./metrics.js";

const MAX_CASES = 10_000;

function scoresSchema() {
  return z.object({ questions: z.int(), metrics: metricsSchema(), baseline: metricsSchema() });
}

export function benchmarkSchema() {
  return scoresSchema().extend({
    benchmark: z.string(),
    official: z.boolean(),
    /** The embedding model, with `--hybrid`. */
    model: z.string().nullable(),
    dropped: z.int(),
    groups: z.array(scoresSchema().extend({ name: z.string() })),
  });
}

export function casesSchema() {
  const query = z.string().trim().min(1, "must not be empty");
  const cases = z
    .array(
      closedObject({
        query,
        paraphrases: z.array(query).default([]),
        expect: z.preprocess(
          (value) => (typeof value === "string" ? [value] : value),
          z.array(query).min(1),
        ),
        project: projectSchema.optional(),
      }),
    )
    .min(1)
    .max(MAX_CASES);

  return z.preprocess((value) => (isObject(value) ? (value.cases ?? [value]) : value), cases);
}

export function casesReportSchema() {
  const scores = z.object({ questions: z.int(), metrics: metricsSchema() });

  return scores.extend({
    /** The queries as written, and their paraphrases. */
    groups: z.array(scores.extend({ name: z.string() })),
    /** The queries whose first five results lack something that was expected. */
    misses: z.array(
      z.object({ query: z.string(), missing: z.array(z.string()), found: z.array(z.string()) }),
    ),
  });
}

export type Scores = z.infer<ReturnType<typeof scoresSchema>>;
export type BenchmarkReport = z.infer<ReturnType<typeof benchmarkSchema>>;
export type Case = z.output<ReturnType<typeof casesSchema>>[number];
export type CasesReport = z.infer<ReturnType<typeof casesReportSchema>>;
