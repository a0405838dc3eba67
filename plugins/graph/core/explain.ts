import * as z from "zod";
import {
  defineOperation,
  explanationSchema,
  fallenPremises,
  type Graph,
  type Span,
  sameCommit,
  shortId,
  toned,
  type Voice,
  voiceSchema,
} from "../../sdk/index.js";
import { READ } from "../declarations.js";
import { cellInput, readCell, statusSpan } from "./cells.js";

/** A check may have posted a verdict for each of years of commits. */
const VERDICTS_SHOWN = 100;

/** Why an edge that nothing bars is still not among those that count. */
function outweighed({ kind, weight, commit }: Voice, decidingCommit?: string): string {
  if (kind !== "verdict") return "one voice each: this actor has another edge at least as heavy";
  if (!weight) return "it neither verifies nor refutes";

  return commit !== undefined && sameCommit(decidingCommit, commit)
    ? "it adds up with this check's other reports on its commit"
    : "this check has a later verdict";
}

/** The assessment, plus the edges that it left out and why. */
function explanationOf(graph: Graph, id: string, all: boolean) {
  const keyOf = (voice: Voice): string => `${voice.kind} ${voice.id}`;
  const titled = (voice: Voice) => ({ ...voice, title: voice.check ?? graph.cell(voice.id).title });

  const { title, actor } = graph.cell(id);
  const assessment = graph.assess(id);
  const counted = new Set([...assessment.supporters, ...assessment.challengers].map(keyOf));
  const deciding = new Map<string | undefined, string | undefined>(
    graph.checks(id).map((each) => [each.check, each.conclusion(graph.view.commit)?.report.commit]),
  );

  const perCheck = all ? Infinity : VERDICTS_SHOWN;
  const seen = new Map<string | undefined, number>();
  const voices = graph.voices(id, perCheck + 1);
  const shown = voices.filter(({ check }) => {
    seen.set(check, (seen.get(check) ?? 0) + 1);

    return check === undefined || (seen.get(check) ?? 0) <= perCheck;
  });

  const leftOut = shown
    .filter((voice) => voice.bar || !counted.delete(keyOf(voice)))
    .map(({ bar, ...voice }) => ({
      ...titled(voice),
      reason: bar ?? outweighed(voice, deciding.get(voice.check)),
    }));

  return {
    ...assessment,
    title,
    actor,
    supporters: assessment.supporters.map(titled),
    challengers: assessment.challengers.map(titled),
    leftOut,
    ...(shown.length < voices.length && { earlierVerdicts: true as const }),
    fallenPremises: fallenPremises(graph, id),
  };
}

function voiceRow(voice: Voice & { title: string; reason?: string }, weight: Span): Span[] {
  const claim = voice.reason ? `${voice.title} (${voice.reason})` : voice.title;

  return [weight, voice.verdict ?? voice.kind, voice.actor, shortId(voice.id), claim];
}

export const explain = defineOperation({
  name: "explain",
  summary: "Show why a cell's confidence is what it is",
  ...READ,
  input: () =>
    cellInput().extend({
      all: z.boolean().default(false).describe("Every verdict"),
    }),
  output() {
    const voice = voiceSchema().extend({ title: z.string() });

    return explanationSchema().extend({
      title: z.string(),
      actor: z.string(),
      supporters: z.array(voice),
      challengers: z.array(voice),
      leftOut: z.array(voice.extend({ reason: z.string() })),
      /** Some check has earlier verdicts than those in `leftOut`. */
      earlierVerdicts: z.literal(true).optional(),
    });
  },
  run: (input, context) =>
    readCell(context, input, (graph, id) => explanationOf(graph, id, input.all)),
  cli: { arguments: ["ref"], examples: ["explain 6eba1114", "explain 6eba1114 --as-of friday"] },
  view(output) {
    const { effective, stated, trust, support, challenge } = output;
    const sum = `${stated} stated × ${trust} trust + 0.15·tanh(${support}) − 0.6·tanh(${challenge})`;

    return [
      { line: [toned("strong", output.title), `by ${output.actor},`, statusSpan(output.status)] },
      {
        line: [`effective ${effective}`, output.status === "active" ? `= ${sum}` : "(not active)"],
      },
      {
        columns: ["weight", "edge", "actor", "from", "claim"],
        rows: [
          ...output.supporters.map((voice) => voiceRow(voice, toned("good", `+${voice.weight}`))),
          ...output.challengers.map((voice) => voiceRow(voice, toned("bad", `-${voice.weight}`))),
          ...output.leftOut.map((voice) => voiceRow(voice, toned("muted", "left out"))),
        ],
        empty: "Nothing supports or challenges it.",
      },
      ...(output.earlierVerdicts
        ? [{ line: [toned("muted", "--all lists the earlier verdicts.")] }]
        : []),
      ...output.fallenPremises.map(({ id, reason }) => ({
        line: [toned("warn", "Its premise"), shortId(id), `is ${reason.replace("_", " ")}.`],
      })),
    ];
  },
});
