import { type Context, EMBEDDER, plural, progressNotices } from "../../sdk/index.js";
import { readingIndex, withIndex } from "./database.js";
import { type IndexRequest, indexChats } from "./indexer.js";
import { indexPath } from "./location.js";
import { activityOf, listChats, readChat } from "./reading.js";
import { filterOf } from "./scope.js";
import { searchChats } from "./search.js";
import type {
  Chat,
  ChatActivity,
  ChatTranscript,
  FilterInput,
  FoundChat,
  IndexReport,
} from "./shapes.js";

type Listing = FilterInput & { limit: number };

export async function index(
  request: Pick<IndexRequest, "agent" | "prune">,
  context: Context,
): Promise<IndexReport> {
  const signal = context.signal();
  const tell = progressNotices(context.notice);
  const path = indexPath();

  const report = await withIndex(path, (database) =>
    indexChats(
      database,
      {
        ...request,
        shouldStop: () => signal.aborted,
        onProgress: ({ files, ofFiles, messages }) =>
          tell(
            `Reading transcript ${files + 1} of ${ofFiles}: ${plural(messages, "message")} so far.`,
          ),
      },
      context,
    ),
  );

  return { index: path, ...report };
}

export function search(
  input: Listing & { query: string },
  context: Context,
): Promise<{ query: string; results: FoundChat[] }> {
  const { query, limit } = input;

  return readingIndex(context, async (database) => {
    const filter = await filterOf(database.sql, input, context);
    const [embedder] = await context.extensions(EMBEDDER);
    const now = context.now();

    return { query, results: await searchChats(database, { query, limit, now, filter, embedder }) };
  });
}

export function list(input: Listing, context: Context): Promise<{ chats: Chat[] }> {
  return readingIndex(context, async (database) => {
    const filter = await filterOf(database.sql, input, context);

    return { chats: database.read(() => listChats(database.sql, filter, input.limit)) };
  });
}

export function read(
  input: Parameters<typeof readChat>[1],
  context: Context,
): Promise<ChatTranscript> {
  return readingIndex(context, (database) => database.read(() => readChat(database.sql, input)));
}

export function activity(context: Context): Promise<ChatActivity[]> {
  return readingIndex(context, (database) => database.read(() => activityOf(database.sql)));
}
