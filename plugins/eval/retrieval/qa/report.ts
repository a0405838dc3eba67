import * as z from "zod";
import { type Block, plural, round, toned } from "../../../sdk/index.js";

function answerSchema() {
  return z.object({
    id: z.string(),
    type: z.string(),
    abstention: z.boolean(),
    text: z.string().optional(),
    cutOff: z.boolean().optional(),
    /** Only what the judge said. */
    correct: z.boolean().optional(),
    /** Why it has no text, or no verdict. */
    problem: z.string().optional(),
  });
}

function tallySchema() {
  return z.object({
    questions: z.int(),
    judged: z.int(),
    correct: z.int(),
    unscored: z.int(),
    /** Of those that were judged. */
    accuracy: z.number().nullable(),
  });
}

export function qaSchema() {
  return tallySchema().extend({
    model: z.string(),
    judge: z.string().nullable(),
    chats: z.int(),
    replies: z.string(),
    /** Replies that were taken from that file, and not asked for. */
    reused: z.int(),
    /** The mean of the types' accuracies, which LongMemEval calls task-averaged. */
    meanOfTypes: z.number().nullable(),
    types: z.array(tallySchema().extend({ name: z.string() })),
    /** These questions count under their types too. */
    abstention: tallySchema(),
    answers: z.array(answerSchema()),
  });
}

export type Answer = z.output<ReturnType<typeof answerSchema>>;

export type QaReport = z.output<ReturnType<typeof qaSchema>>;

function tally(answers: readonly Answer[]): z.output<ReturnType<typeof tallySchema>> {
  const judged = answers.filter(({ correct }) => correct !== undefined).length;
  const correct = answers.filter((answer) => answer.correct).length;

  return {
    questions: answers.length,
    judged,
    correct,
    unscored: answers.filter(({ problem }) => problem !== undefined).length,
    accuracy: judged > 0 ? round(correct / judged, 4) : null,
  };
}

export function accuracyOf(answers: readonly Answer[]) {
  const names = [...new Set(answers.map(({ type }) => type))].sort();
  const types = names.map((name) => ({
    name,
    ...tally(answers.filter(({ type }) => type === name)),
  }));
  const sum = types.reduce((total, { correct, judged }) => total + correct / judged, 0);

  return {
    ...tally(answers),
    meanOfTypes: types.every(({ judged }) => judged > 0) ? round(sum / types.length, 4) : null,
    types,
    abstention: tally(answers.filter(({ abstention }) => abstention)),
  };
}

function accuracyTable(report: QaReport): Block {
  const rows = [
    { name: "all", ...report },
    ...report.types,
    { name: "abstention", ...report.abstention },
  ];

  return {
    columns: ["", "questions", "judged", "correct", "accuracy"],
    rows: [
      ...rows.map(({ name, questions, judged, correct, accuracy }) => [
        name,
        questions,
        judged,
        correct,
        accuracy?.toFixed(3),
      ]),
      ["mean of the types", undefined, undefined, undefined, report.meanOfTypes?.toFixed(3)],
    ],
  };
}

export function qaBlocks(report: QaReport): Block[] {
  const { model, judge, chats, replies, reused, answers } = report;
  const answered = answers.filter(({ text }) => text !== undefined).length;
  const cut = answers.filter(({ cutOff }) => cutOff).length;

  const warnings = answers.flatMap(({ id, problem }) =>
    problem ? `${id} is not scored: ${problem}.` : [],
  );
  if (cut > 0) warnings.push(`The server's limit of tokens cut off ${plural(cut, "answer")}.`);

  return [
    { text: "" },
    {
      line: [
        `${model} answered ${answered} of ${plural(answers.length, "question")}, from up to ${plural(chats, "chat")} each.`,
        judge ? `${judge} was the judge.` : "Add --judge to mark the answers.",
      ],
    },
    ...(judge ? [accuracyTable(report)] : []),
    ...warnings.map((warning) => ({ line: [toned("warn", warning)] })),
    {
      line: [toned("muted", `The replies are in ${replies}, which already had ${reused} of them.`)],
    },
  ];
}
