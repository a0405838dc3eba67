import * as z from "zod";
import { fail, findTimes, parse, type ScratchChat } from "../../sdk/index.js";
import { type History, rowsOf } from "./rows.js";

/** Category 5 is adversarial: its questions have no answer to find. */
const SCORED = [1, 2, 3, 4];

const turnsSchema = z.array(
  z.object({ speaker: z.string(), text: z.string(), blip_caption: z.string().nullish() }),
);

const sampleSchema = z.object({
  sample_id: z.string(),
  conversation: z.record(z.string(), z.unknown()),
  qa: z.array(
    z.object({ question: z.string(), evidence: z.array(z.string()).nullish(), category: z.int() }),
  ),
});

/** As in "1:56 pm on 8 May, 2023". */
async function timeOf(written: unknown, field: string, now: number): Promise<number> {
  const [found] = typeof written === "string" ? await findTimes(written, { now }) : [];

  return found?.start ?? fail("invalid_input", `${field} is not a time.`, { field });
}

async function chatsOf(conversation: Record<string, unknown>, now: number): Promise<ScratchChat[]> {
  const chats: ScratchChat[] = [];

  for (const [key, turns] of Object.entries(conversation)) {
    const [, id] = /^session_(\d{1,6})$/.exec(key) ?? [];
    if (id === undefined) continue;

    const at = await timeOf(conversation[`${key}_date_time`], `${key}_date_time`, now);
    const messages = parse(turnsSchema, turns, "conversation", key).map((turn) => ({
      role: turn.speaker,
      text: [turn.text, turn.blip_caption].filter(Boolean).join("\n"),
      at,
    }));

    chats.push({ id: String(Number(id)), messages });
  }

  return chats;
}

/** The questions have no date, so they are taken to be asked when the last chat took place. */
export async function* locomoHistories(file: string, now: number): AsyncGenerator<History> {
  for await (const { sample_id: sample, conversation, qa } of rowsOf(file, sampleSchema)) {
    const chats = await chatsOf(conversation, now);
    const askedAt = chats.reduce((last, { messages }) => Math.max(last, messages[0]?.at ?? 0), 0);

    const questions = qa.map(({ question, evidence, category }) => {
      const cited = SCORED.includes(category) ? (evidence ?? []).join(" ") : "";
      const gold = new Set(
        Array.from(cited.matchAll(/D:?(\d+):\d+/g), ([, id]) => String(Number(id))),
      );
      const need = gold.size > 1 ? "needs several chats" : "needs one chat";

      return { text: question, askedAt, gold, groups: [`category ${category}`, need, sample] };
    });

    yield { chats, questions };
  }
}
