import { finished, pipeline } from "node:stream/promises";
import { Assembler } from "stream-json/assembler.js";
import { parser, type Token } from "stream-json/parser.js";
import * as z from "zod";
import { fieldName, isObject, messageOf } from "../../plugins/sdk/index.js";
import { SARIF_LEVELS } from "../fields.js";
import { SEPARATOR } from "../tally.js";
import type { Reader, Sink } from "./reader.js";

const MAX_DEPTH = 256;
const PARSER_ERROR = /^parser(?: cannot parse input)?:? (.*)/i;

/** How deep the assembler is inside `runs`, and inside a list that belongs to a run. */
const IN_RUNS = 2;
const IN_LIST = 4;

/** From this `security-severity` on, code scanning services call a finding high. */
const HIGH_SEVERITY = 7;

/** A scanner for secrets, or its rule. Several give no level, which SARIF takes for a warning. */
const ABOUT_SECRETS =
  /secret|credential|password|(?:git|better)leaks|trufflehog|ggshield|gitguardian|nosey.?parker|kingfisher|(?:api|access|private).?(?:key|token)|cwe-798/i;

const propertiesSchema = z
  .object({
    "security-severity": z.coerce.number().optional().catch(undefined),
    tags: z.array(z.string()).optional().catch(undefined),
  })
  .nullish()
  .catch(undefined);

const levelSchema = z.enum([...SARIF_LEVELS, "none"]).nullish();

const placeSchema = z.object({
  artifactLocation: z.object({ uri: z.string().nullish() }).nullish(),
  region: z.object({ startLine: z.number().nullish() }).nullish(),
});

const resultSchema = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.number().nullish(),
  rule: z
    .object({
      id: z.string().nullish(),
      index: z.number().nullish(),
      toolComponent: z.object({ index: z.number().nullish() }).nullish(),
    })
    .nullish(),
  properties: propertiesSchema,
  kind: z.enum(["fail", "pass", "open", "review", "informational", "notApplicable"]).nullish(),
  level: levelSchema,
  baselineState: z.string().nullish(),
  suppressions: z.array(z.object({ status: z.string().nullish() })).nullish(),
  message: z.object({ text: z.string().nullish() }).nullish(),
  locations: z.array(z.object({ physicalLocation: placeSchema.nullish() })).nullish(),
});

const componentSchema = z.object({
  name: z.string().nullish(),
  rules: z
    .array(
      z.object({
        id: z.string(),
        defaultConfiguration: z.object({ level: levelSchema }).nullish(),
        properties: propertiesSchema,
      }),
    )
    .nullish(),
});

const runSchema = z.object({
  tool: z.object({ driver: componentSchema, extensions: z.array(componentSchema).nullish() }),
  results: z.array(z.unknown()).nullish(),
  invocations: z
    .array(
      z.object({
        executionSuccessful: z.boolean().nullish(),
        toolExecutionNotifications: z.array(z.object({ level: levelSchema })).nullish(),
      }),
    )
    .nullish(),
});

/** The results of one rule at one level. They wait for the run's end, where the rules may be. */
interface Group {
  rule: string | number;
  /** The extension whose rules an index counts, if it is not the driver's. */
  component: number | undefined;
  level: z.infer<typeof levelSchema>;
  count: number;
  detail: string;
}

function valid<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;

  throw new Error(`it is not SARIF 2.1 (${fieldName([what, ...(error.issues[0]?.path ?? [])])})`);
}

function isSevere({ properties }: { properties?: z.infer<typeof propertiesSchema> } = {}): boolean {
  return (properties?.["security-severity"] ?? 0) >= HIGH_SEVERITY;
}

function collect(value: unknown, groups: Map<string, Group>): void {
  const result = valid(resultSchema, value, "result");
  const { kind, suppressions, baselineState } = result;
  const level = isSevere(result) ? "error" : result.level;

  const suppressed =
    suppressions?.length &&
    suppressions.every(({ status }) => (status ?? "accepted") === "accepted");
  if (suppressed || baselineState === "absent" || (kind ?? "fail") !== "fail") return;

  const rule = result.ruleId ?? result.rule?.id ?? result.ruleIndex ?? result.rule?.index ?? "";
  const component = result.rule?.toolComponent?.index ?? undefined;
  const key = `${level} ${component} ${rule}`;
  const group = groups.get(key);

  if (group) {
    group.count += 1;
  } else {
    const place = result.locations?.[0]?.physicalLocation;
    const where = [place?.artifactLocation?.uri, place?.region?.startLine].filter(Boolean);

    const detail = `${where.join(":")} ${result.message?.text ?? ""}`;
    groups.set(key, { rule, component, level, count: 1, detail });
  }
}

function judgeRun(value: unknown, groups: Iterable<Group>, sink: Sink): void {
  const { tool, results, invocations } = valid(runSchema, value, "run");
  const name = tool.driver.name ?? "analysis";
  const rules = [tool.driver, ...(tool.extensions ?? [])].flatMap((part) => part.rules ?? []);
  const rulesById = new Map(rules.map((rule) => [rule.id, rule]));
  const failing: readonly string[] = SARIF_LEVELS.slice(0, SARIF_LEVELS.indexOf(sink.failOn) + 1);
  let [clean, mild] = [true, 0];

  for (const { rule, component, level, count, detail } of groups) {
    const indexed = component === undefined ? rules : tool.extensions?.[component]?.rules;
    const known = typeof rule === "number" ? indexed?.[rule] : rulesById.get(rule);
    const id = known?.id ?? rule;

    const isSecret = ABOUT_SECRETS.test([name, id, ...(known?.properties?.tags ?? [])].join(" "));
    const given = level ?? known?.defaultConfiguration?.level ?? (isSecret ? "error" : "warning");

    if (isSevere(known) || failing.includes(given)) {
      // A tool's next run has all of its findings, so it takes the place of this one.
      const test = { name: `${name}${SEPARATOR}${id}`, clearedBy: name, detail };

      clean = false;
      sink.add({ ...test, status: "failed" }, count);
    } else {
      mild += count;
    }
  }

  sink.passOver(mild);

  const broke = invocations?.some(
    (invocation) =>
      invocation.executionSuccessful === false ||
      invocation.toolExecutionNotifications?.some(({ level }) => level === "error"),
  );

  // In SARIF an empty list means that nothing was found, and no list that nothing was looked for.
  if (broke || !results) sink.problem(`${name} did not finish its analysis`);
  else if (clean) sink.add({ name, status: "passed" });
}

/** Each element of a run's lists is taken out as soon as it is whole, so that none piles up. */
export const readSarif: Reader = async (chunks, sink) => {
  const tokens = parser.asStream({ streamValues: false, maxDepth: MAX_DEPTH });
  const assembler = new Assembler();
  const groups = new Map<string, Group>();

  function consume(token: Token): void {
    const { depth, current } = assembler.consume(token);
    if (depth !== IN_RUNS && depth !== IN_LIST) return;
    if (!Array.isArray(current) || current.length === 0) return;

    const [top, , list] = assembler.path;
    if (top !== "runs" || list === "invocations") return;

    const element: unknown = current.pop();

    if (list === "results") collect(element, groups);
    else if (depth === IN_RUNS) {
      judgeRun(element, groups.values(), sink);
      groups.clear();
    }
  }

  tokens.on("data", (token: Token) => {
    try {
      consume(token);
    } catch (error) {
      tokens.destroy(error instanceof Error ? error : undefined);
    }
  });

  try {
    await Promise.all([pipeline(chunks, tokens), finished(tokens)]);
  } catch (error) {
    const [, cause] = PARSER_ERROR.exec(messageOf(error)) ?? [];

    throw cause ? new Error(`it is cut off, or is not valid JSON (${cause})`) : error;
  }

  const log = assembler.current;
  if (!isObject(log) || !Array.isArray(log.runs)) throw new Error("it is JSON, but not SARIF");
};
