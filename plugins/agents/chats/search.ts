import * as z from "zod";
import {
  closedObject,
  defineOperation,
  EMBEDDER,
  IN_MEMORY,
  limitSchema,
  loadRedactor,
  type OwnDatabase,
  parseQuery,
  round,
  type ScratchChat,
  type ScratchIndex,
  toned,
} from "../../sdk/index.js";
import { PRIVATE_READ, readingIndex, withIndex } from "./database.js";
import { excerpt } from "./excerpt.js";
import { rankChats } from "./ranking/rank.js";
import { chatAt, chatSchema, heading, messageAt, messageSchema } from "./reading.js";
import { type Filter, filterFields, filterOf, scopeOf } from "./scope.js";
import { messageSource } from "./vectors.js";
import { appendMessages, createChat, prepareMessage } from "./writer.js";

type ChatSearch = Parameters<ScratchIndex["search"]>[0] & { filter?: Filter };

/** `now` is what "yesterday" in the query counts back from. */
async function searchChats(index: OwnDatabase, request: ChatSearch) {
  const { sql } = index;
  const query = await parseQuery(request.query, request.now);
  const vector = await request.embedder?.queryVector(request.query, messageSource(index));

  return index.read(() =>
    rankChats(index, { ...query, vector }, scopeOf(sql, request.filter ?? {}), request.limit).map(
      ({ seq, score, hits }) => {
        const chat = chatAt(sql, seq);

        return {
          ...chat,
          score: round(score, 6),
          hits: hits
            .map((id) => messageAt(sql, chat.id, id))
            .map((message) => ({ ...message, text: excerpt(message.text, query.terms) })),
        };
      },
    ),
  );
}

export async function withScratchIndex<Result>(
  chats: readonly ScratchChat[],
  body: (index: ScratchIndex) => Promise<Result>,
): Promise<Result> {
  const redact = await loadRedactor();

  return withIndex(IN_MEMORY, async (index) => {
    const { sql } = index;

    await index.write(() => {
      for (const { id, messages } of chats) {
        const prepared = messages.map((message) => prepareMessage(message, redact));

        appendMessages(sql, createChat(sql, "scratch", id), prepared);
      }
    });

    return body({ source: messageSource(index), search: (request) => searchChats(index, request) });
  });
}

export const search = defineOperation({
  name: "chats.search",
  summary: "Find past chats, each with its best messages",
  description:
    "The query may name a time, such as last week. A chat is a source and not a belief: cite a " +
    "hit's ref in a cell's source_refs.",
  ...PRIVATE_READ,
  tool: { name: "search_chats", openWorld: true },
  input: () =>
    closedObject({
      query: z.string().describe("Words, identifiers or a question"),
      ...filterFields(),
      limit: limitSchema(10),
    }),
  output() {
    const found = chatSchema().extend({ score: z.number(), hits: z.array(messageSchema()) });

    return z.object({ query: z.string(), results: z.array(found) });
  },
  run(input, context) {
    const { query, limit } = input;

    return readingIndex(context, async (index) => {
      const filter = await filterOf(index.sql, input, context);
      const [embedder] = await context.extensions(EMBEDDER);
      const now = context.now();

      return { query, results: await searchChats(index, { query, limit, now, filter, embedder }) };
    });
  },
  cli: {
    arguments: ["query"],
    examples: [
      'chats search "why did we drop the retry queue last month"',
      "chats search maxPoolSize --agent codex --project . --since 2w",
    ],
  },
  view({ results }) {
    if (results.length === 0) return [{ line: ["No chat matches."] }];

    return results.flatMap((chat, at) => [
      ...(at > 0 ? [{ text: "" }] : []),
      ...heading(chat),
      ...chat.hits.map((hit) => ({
        line: [toned("muted", `#${hit.position} ${hit.role}:`), hit.text],
      })),
    ]);
  },
});
