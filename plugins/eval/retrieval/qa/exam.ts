import { type Context, clip, fail, oneLine } from "../../../sdk/index.js";
import type { Reader } from "../benchmark.js";
import type { LongMemEvalQuestion } from "../longmemeval.js";
import { Endpoint, type Problem, RESUME } from "./endpoint.js";
import { answerIn, judgePromptFor, readerPrompt, verdictIn } from "./prompts.js";
import { type Answer, accuracyOf, type QaReport } from "./report.js";
import { requestDigest, SavedReplies } from "./saved-replies.js";
import type { ChatModel, QaSettings } from "./settings.js";

/** After so many unscored questions in a row, the fault is not in the questions. */
const MAX_UNSCORED_RUN = 10;
const QUOTED_LENGTH = 80;

export interface Exam {
  take: Reader<LongMemEvalQuestion>;
  report(): QaReport;
}

/** Has one model answer each question from the chats that were found, and another mark it. */
export function startExam(settings: QaSettings, context: Context): Exam {
  const saved = new SavedReplies(settings.replies);
  const answers: Answer[] = [];
  const stop = context.signal();
  let reused = 0;

  /** A saved reply that could not be read is asked for again. */
  function asker<Value>(
    chatModel: ChatModel,
    read: (text: string) => Value | undefined,
    wanted: string,
  ) {
    const { model } = chatModel;
    const endpoint = new Endpoint(chatModel, context.notice, stop);

    return async (
      question: string,
      prompt: string,
    ): Promise<{ value: Value; cutOff: boolean } | Problem> => {
      const request = requestDigest(chatModel, prompt);
      const earlier = saved.find(request);
      const isReused = earlier !== undefined && read(earlier.text) !== undefined;
      const reply = isReused ? earlier : await endpoint.complete(prompt);
      if ("problem" in reply) return reply;

      if (isReused) reused += 1;
      else saved.save(request, { question, model }, reply);

      const value = read(reply.text);
      const quoted = JSON.stringify(clip(oneLine(reply.text), QUOTED_LENGTH));

      return value === undefined
        ? { problem: `${model} replied ${quoted}, which is not ${wanted}` }
        : { value, cutOff: reply.cutOff };
    };
  }

  const askReader = asker(settings.reader, answerIn, "an answer");
  const askJudge = settings.judge && asker(settings.judge, verdictIn, "yes or no");

  async function answerTo(question: LongMemEvalQuestion, ranking: string[]): Promise<Answer> {
    const { id, type, abstention } = question;
    const judgePrompt = askJudge && judgePromptFor(question);

    const reply = await askReader(id, readerPrompt(question, ranking.slice(0, settings.chats)));
    if ("problem" in reply) return { id, type, abstention, ...reply };

    const answer = { id, type, abstention, text: reply.value, cutOff: reply.cutOff };
    if (!askJudge || !judgePrompt) return answer;

    const verdict = await askJudge(id, judgePrompt(reply.value));

    return { ...answer, ...("problem" in verdict ? verdict : { correct: verdict.value }) };
  }

  return {
    async take(question, ranking) {
      const answer = await answerTo(question, ranking);

      answers.push(answer);
      if (answer.problem === undefined) return;

      context.notice(`Question ${answer.id} is not scored: ${answer.problem}.`);

      if (answers.length - answers.findLastIndex(({ problem }) => !problem) > MAX_UNSCORED_RUN) {
        fail(
          "model_unavailable",
          `${MAX_UNSCORED_RUN} questions in a row could not be scored. The last: ${answer.problem}.`,
          {
            remedy: `Check the model, or lower --chats if the prompts are too long. ${RESUME}`,
          },
        );
      }
    },

    report: () => ({
      model: settings.reader.model,
      judge: settings.judge?.model ?? null,
      chats: settings.chats,
      replies: settings.replies,
      reused,
      ...accuracyOf(answers),
      answers,
    }),
  };
}
