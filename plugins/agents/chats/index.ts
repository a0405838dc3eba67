import {
  BACKGROUND_TASKS,
  contribute,
  defineBuiltIn,
  periodicTask,
  SCRATCH_CHATS,
  VECTOR_SOURCES,
} from "../../sdk/index.js";
import { indexChats, refreshChats, refreshIndex } from "./indexer.js";
import { list, read } from "./reading.js";
import { search, withScratchIndex } from "./search.js";
import { lendMessages } from "./vectors.js";

const REFRESH_MS = 60_000;

export const chatsPlugin = defineBuiltIn({
  name: "chats",
  description: "A private, searchable index of past chats with Claude Code, Codex and Cursor",
  operations: [indexChats, refreshChats, search, read, list],
  contributions: [
    contribute(SCRATCH_CHATS, () => withScratchIndex),
    contribute(BACKGROUND_TASKS, (context) => ({
      ...periodicTask("chats", REFRESH_MS, context.log, async (signal) => {
        const added = await refreshIndex(context, { signal });

        if (added > 0) context.log("info", "chats_indexed", { added });
      }),
      housekeeping: true,
    })),
    contribute(VECTOR_SOURCES, () => lendMessages),
  ],
});
