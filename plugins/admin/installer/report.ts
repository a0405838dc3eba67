import * as z from "zod";
import { type Block, type Span, toned } from "../../sdk/index.js";
import { settingsSchema } from "./registry.js";

export function reportSchema() {
  return z.object({
    name: z.string(),
    enabled: z.boolean(),
    version: z.string().optional(),
    description: z.string().optional(),
    tier: z.enum(["sandboxed", "trusted", "built-in"]).optional(),
    /** What it may do, by permission. */
    permissions: z.record(z.string(), z.string()).optional(),
    entry: z.string().optional(),
    /** Of the sandboxed code that runs. */
    sha256: z.string().optional(),
    hooks: z.array(z.string()).optional(),
    operations: z.array(z.string()).optional(),
    settings: settingsSchema().omit({ config: true }).optional(),
    problem: z.string().optional(),
  });
}

export type PluginReport = z.infer<ReturnType<typeof reportSchema>>;

export function stateOf({ enabled, problem, settings }: PluginReport): Span {
  if (!enabled) return toned("muted", "not enabled");
  if (problem) return toned("bad", "broken");

  return settings?.reportOnly ? toned("warn", "report only") : toned("good", "enabled");
}

export function reportBlocks(report: PluginReport): Block[] {
  const { name, version, tier, permissions = {}, settings = {} } = report;

  return [
    { line: [toned("strong", name), version, tier && `(${tier})`, stateOf(report)] },
    {
      fields: [
        ["about", report.description],
        ["problem", report.problem],
        ...Object.entries(permissions).map(([permission, meaning]): [string, Span] => [
          "may",
          `${meaning} (${permission})`,
        ]),
        ["hooks", report.hooks?.join(", ") || undefined],
        ["operations", report.operations?.join(", ") || undefined],
        ["sha256", report.sha256],
        ...Object.entries(settings).map(([key, value]): [string, Span] => [key, String(value)]),
      ],
    },
  ];
}
