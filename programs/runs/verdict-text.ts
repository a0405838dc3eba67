import * as z from "zod";
import {
  type Conclusion,
  clip,
  EDGE,
  type Graph,
  lazy,
  type MemberCheck,
  oneLine,
} from "../../plugins/sdk/index.js";

const MAX_FAILURES = 5;
const NAME_LENGTH = 200;
const LINE_LENGTH = 500;

const line = (length: number) =>
  z.string().transform((text) => clip(oneLine(text.slice(0, 4 * length)), length));

/** An edge that was added by hand may use these keys for something else, and a purged one has none. */
const edgeSchema = lazy(() =>
  z.object({
    metadata: z.object({
      reason: line(LINE_LENGTH).optional().catch(undefined),
      runUrl: line(LINE_LENGTH).optional().catch(undefined),
      /** The names of the first tests in the report's `failed`, in that order. */
      failures: z.array(line(NAME_LENGTH)).optional().catch(undefined),
    }),
  }),
);

type Text = Pick<MemberCheck, "reason" | "runUrl" | "failures" | "from">;

/** Tells what the verdicts behind a conclusion say in words. Each is read once. */
export function verdictTexts(graph: Graph): (conclusion: Conclusion) => Text {
  const known = new Map<string, Text>();

  function textOf(id: string): Text {
    const text =
      known.get(id) ?? edgeSchema().safeParse(graph.records.get(EDGE, id)?.value).data?.metadata;
    known.set(id, text ?? {});

    return text ?? {};
  }

  return ({ report, refutations }) => {
    const names = refutations.flatMap(({ report: { id, tests }, failed }) => {
      const named = textOf(id).failures ?? [];
      const digests = tests?.failed?.split(" ", named.length) ?? [];

      return named.filter((_, at) => failed.includes(digests[at] ?? ""));
    });
    const failures = [...new Set(names)].sort().slice(0, MAX_FAILURES);
    const { reason, runUrl } = textOf(report.id);
    const from = refutations.map((each) => each.report.id);

    return { reason, runUrl, ...(failures.length > 0 ? { failures, from } : {}) };
  };
}
