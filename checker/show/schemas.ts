import * as z from "zod";
import { checkRulesSchema, VERDICTS } from "../../plugins/sdk/index.js";
import { ledgerEntrySchema } from "../verdict.js";

const pointSchema = () =>
  z.object({
    commit: z.string(),
    value: z.number(),
    /** It broke a limit, by the rules of its time. */
    broken: z.boolean(),
  });

const metricSchema = () =>
  z.object({
    name: z.string(),
    /** Those of the applied policy. */
    limits: checkRulesSchema().shape.metrics.unwrap().valueType.optional(),
    /** Missing if it was not measured on this commit. */
    own: pointSchema().optional(),
    /** On the tracked branch's commits before this one, oldest first. */
    earlier: z.array(pointSchema()),
  });

const reportSchema = () =>
  ledgerEntrySchema()
    .omit({ cells: true, otherJournalIds: true })
    .extend({
      /** The first of the notes that it bears on. */
      about: z.array(z.object({ id: z.string(), title: z.string() })),
      /** It did not pass, and later reports have made up for that. */
      cleared: z.boolean(),
      /** Those of `failures` that have not passed since, and how many such tests there are. */
      failing: z.array(z.string()),
      failingCount: z.int(),
    });

export const shownCheckSchema = () =>
  z.object({
    check: z.string(),
    /** Where an applied policy declares it. */
    project: z.string().optional(),
    verdict: z.enum(VERDICTS),
    reason: z.string().optional(),
    /** The shards or parts that it still waits for. */
    lacks: z.string().optional(),
    /** Those that count against it first. */
    reports: z.array(reportSchema()),
    reportCount: z.int(),
    metrics: z.array(metricSchema()),
  });

export type Point = z.infer<ReturnType<typeof pointSchema>>;
export type ShownMetric = z.infer<ReturnType<typeof metricSchema>>;
export type ShownReport = z.infer<ReturnType<typeof reportSchema>>;
export type ShownCheck = z.infer<ReturnType<typeof shownCheckSchema>>;
