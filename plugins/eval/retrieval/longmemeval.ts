import * as z from "zod";
import { parseIsoTime, type ScratchChat } from "../../sdk/index.js";
import { type History, type Question, rowsOf } from "./rows.js";

/** As in "2023/05/30 (Tue) 23:40". */
const timeSchema = z
  .string()
  .transform((text) => parseIsoTime(text.replace(/ \(\w+\)/, "").replaceAll("/", "-")))
  .pipe(z.number("expected a time such as 2023/05/30 (Tue) 23:40"));

const turnSchema = z.object({
  role: z.string(),
  content: z.string(),
  has_answer: z.boolean().nullish(),
});

const questionSchema = z
  .object({
    question_id: z.string(),
    question_type: z.string(),
    question: z.string(),
    question_date: timeSchema,
    answer: z.union([z.string(), z.number()]).nullish(),
    haystack_dates: z.array(timeSchema),
    haystack_session_ids: z.array(z.string()),
    haystack_sessions: z.array(z.array(turnSchema)),
    answer_session_ids: z.array(z.string()),
  })
  .refine(
    ({ haystack_sessions: { length }, haystack_dates: dates, haystack_session_ids: ids }) =>
      dates.length === length && ids.length === length,
    "needs one date and one id for each session",
  );

export interface LongMemEvalQuestion extends Question {
  id: string;
  type: string;
  /** The history does not hold its answer, and the right reply says so. */
  abstention: boolean;
  /** The answer, or what a judge needs in place of one. */
  reference: string | undefined;
  /** With the turns of both sides, whichever were indexed. */
  wholeChats: ReadonlyMap<string, ScratchChat>;
}

/** The official setting indexes only the user's turns, and looks only for the evidence in those. */
export async function* longMemEvalHistories(
  file: string,
  official: boolean,
): AsyncGenerator<History<LongMemEvalQuestion>> {
  const isIndexed = ({ role }: { role: string }): boolean => !official || role === "user";

  for await (const row of rowsOf(file, questionSchema)) {
    const wholeChats = new Map<string, ScratchChat>();
    const withEvidence = new Set<string>();

    for (const [index, id] of row.haystack_session_ids.entries()) {
      const at = row.haystack_dates[index] ?? 0;
      const turns = row.haystack_sessions[index] ?? [];

      // Some haystacks hold a session twice.
      wholeChats.set(id, {
        id,
        messages: turns.map(({ role, content }) => ({ role, text: content, at })),
      });
      if (turns.some((turn) => isIndexed(turn) && turn.has_answer)) withEvidence.add(id);
    }

    const abstention = row.question_id.includes("_abs");
    const evidence = row.answer_session_ids.filter((id) => !official || withEvidence.has(id));
    const question = {
      id: row.question_id,
      type: row.question_type,
      text: row.question,
      askedAt: row.question_date,
      gold: new Set(abstention ? [] : evidence),
      groups: [row.question_type],
      abstention,
      reference: row.answer?.toString(),
      wholeChats,
    };

    yield {
      chats: Array.from(wholeChats.values(), ({ id, messages }) => ({
        id,
        messages: messages.filter(isIndexed),
      })),
      questions: [question],
    };
  }
}
