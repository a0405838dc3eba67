import { IN_MEMORY, loadRedactor, type ScratchChat, type ScratchIndex } from "../../sdk/index.js";
import { withIndex } from "./database.js";
import { searchChats } from "./search.js";
import { messageSource } from "./vectors.js";
import { appendMessages, createChat, prepareMessage } from "./writer.js";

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
