import * as z from "zod";
import {
  type Block,
  type Context,
  EMBEDDER,
  type Embedder,
  fail,
  plural,
  progressNotices,
  provider,
  SCRATCH_CHATS,
  toned,
} from "../../sdk/index.js";
import { baselineRanker } from "./baseline.js";
import {
  DEPTH,
  type Metrics,
  measure,
  metricsSchema,
  scoresOf,
  scoresSchema,
  table,
} from "./metrics.js";
import type { History, Question } from "./rows.js";

const comparedSchema = () => scoresSchema().extend({ baseline: metricsSchema() });

interface Outcome {
  groups: string[];
  ours: Metrics;
  baseline: Metrics;
}

function compared(outcomes: Outcome[]) {
  const baseline = scoresOf(outcomes.map((each) => each.baseline)).metrics;

  return { ...scoresOf(outcomes.map(({ ours }) => ours)), baseline };
}

/** A score that fell back to keywords half-way would be a wrong one, so here a failure is an error. */
async function strictEmbedder(context: Context): Promise<Embedder> {
  const [embedder = fail("usage", "--hybrid needs the semantic plugin.")] =
    await context.extensions(EMBEDDER);

  return {
    ...embedder,
    queryVector: (text, source) => embedder.queryVector(text, source, { strict: true }),
  };
}

export function endIfStopped(signal: AbortSignal): void {
  if (signal.aborted) fail("interrupted", "The benchmark was stopped before its end.");
}

/** Takes each question further once it has been searched for, also one whose search is not scored. */
export type Reader<Asked> = (question: Asked, ranking: string[]) => Promise<void>;

/** Each history is indexed in memory and searched by the code that `recall chats` runs. */
export async function runBenchmark<Asked extends Question>(
  histories: AsyncIterable<History<Asked>>,
  { hybrid, read }: { hybrid: boolean; read?: Reader<Asked> },
  context: Context,
) {
  const withIndex = await provider(context, SCRATCH_CHATS);
  const embedder = hybrid ? await strictEmbedder(context) : undefined;
  const tell = progressNotices(context.notice);
  const signal = context.signal();
  const outcomes: Outcome[] = [];
  let model: string | null = null;
  let [total, done] = [0, 0];

  for await (const { chats, questions } of histories) {
    const asked = read ? questions : questions.filter(({ gold }) => gold.size > 0);

    total += questions.length;
    if (asked.length === 0) continue;

    await withIndex(chats, async (index) => {
      const baseline = baselineRanker(chats);
      model = (await embedder?.embedAll(index.source))?.model ?? null;

      for (const question of asked) {
        const { text, askedAt, gold, groups } = question;
        const found = await index.search({ query: text, now: askedAt, limit: DEPTH, embedder });
        const ranking = found.map(({ id }) => id);

        if (gold.size > 0) {
          outcomes.push({
            groups,
            ours: measure(ranking, gold),
            baseline: measure(baseline(text), gold),
          });
        }

        await read?.(question, ranking);
      }
    });

    done += asked.length;
    tell(`Finished ${plural(done, "question")} so far.`);
    await new Promise(setImmediate);
    endIfStopped(signal);
  }

  if (done === 0) {
    fail("invalid_input", "The file holds no question that can be scored.", { field: "file" });
  }

  const names = [...new Set(outcomes.flatMap(({ groups }) => groups))].sort();
  const groups = names.map((name) => ({
    name,
    ...compared(outcomes.filter((outcome) => outcome.groups.includes(name))),
  }));

  return { model, dropped: total - outcomes.length, ...compared(outcomes), groups };
}

export function reportSchema() {
  return comparedSchema().extend({
    benchmark: z.string(),
    official: z.boolean(),
    /** The embedding model, with `--hybrid`. */
    model: z.string().nullable(),
    dropped: z.int(),
    groups: z.array(comparedSchema().extend({ name: z.string() })),
  });
}

export function reportBlocks(report: z.output<ReturnType<typeof reportSchema>>): Block[] {
  const { questions, metrics, baseline, model, dropped } = report;
  const note = `The benchmark's rules score no search for ${plural(dropped, "question")}.`;

  return [
    table([
      { name: model ? `Recall with ${model}` : "Recall", questions, metrics },
      { name: "plain BM25", questions, metrics: baseline },
    ]),
    { text: "" },
    table(report.groups),
    { line: [toned("muted", note)] },
  ];
}
