import * as z from "zod";
import {
  type Context,
  closedObject,
  defineOperation,
  formatBytes,
  isObject,
  loadRedactor,
  messageOf,
  type OwnDatabase,
  plural,
  progressNotices,
  RecallError,
  toned,
} from "../../sdk/index.js";
import { EDITS_FILES, READABLE_AGENTS, type ReadableAgent } from "../agents.js";
import { hasIndex, indexPath, PRIVATE_READ, withIndex } from "./database.js";
import { type FileRow, readTranscript } from "./file-reader.js";
import { placeFinder } from "./places.js";
import { agentSchema } from "./scope.js";
import { DamagedTranscript } from "./sources/bytes.js";
import { MAX_LINE_BYTES } from "./sources/lines.js";
import { fileOf, findTranscripts, isPresent, type Transcript } from "./sources/transcripts.js";
import { shortcuts, totalsOf } from "./tables.js";
import { removeChat } from "./writer.js";

/** Whoever holds the lock is indexing, so a refresh need not wait long for it. */
const REFRESH_LOCK = { lockTimeoutMs: 100 };

/** Told of each batch, it answers whether to go on. What is left waits for the next run. */
type Pace = (progress: string) => boolean;

/** Newest first, so that a run which is cut short has read what matters most. */
function changed(index: OwnDatabase, transcripts: Transcript[]): Transcript[] {
  const rows = index.read(() =>
    index.sql.all<FileRow>("SELECT path, size, modified_at FROM files"),
  );
  const known = new Map(rows.map((row) => [row.path, row]));

  return transcripts
    .filter(({ path, size, modifiedAt }) => {
      const row = known.get(path);

      return row?.size !== size || row.modified_at !== modifiedAt;
    })
    .sort((a, b) => b.modifiedAt - a.modifiedAt);
}

/** Erases the chats whose transcripts are gone, from the file's free pages too. */
async function prune(index: OwnDatabase, agent: ReadableAgent | undefined): Promise<number> {
  const { sql } = index;

  const removed = await index.write(() => {
    const gone = sql
      .all<FileRow>(
        `SELECT path, chat FROM files LEFT JOIN chats ON seq = chat
         WHERE :agent IS NULL OR agent = :agent`,
        { agent: agent ?? null },
      )
      .filter(({ path }) => !isPresent(path));

    for (const { path, chat } of gone) {
      if (chat !== null) removeChat(sql, chat);
      sql.run("DELETE FROM files WHERE path = ?", path);
    }

    // A second copy of one of them may now be the only one.
    sql.run("DELETE FROM files WHERE chat IS NULL");
    sql.run("INSERT INTO terms (terms) VALUES ('optimize')");
    shortcuts.eraseVoided(sql, index.path);

    return gone.filter(({ chat }) => chat !== null).length;
  });

  await index.compact();

  return removed;
}

/** Reads what the agents have written since the last run. */
async function readNew(
  index: OwnDatabase,
  agents: readonly ReadableAgent[],
  context: Context,
  goesOn: Pace,
) {
  const problems: string[] = [];
  const transcripts = agents.flatMap((agent) =>
    findTranscripts(agent, (problem) => problems.push(problem)),
  );
  const waiting = changed(index, transcripts);
  const done = { read: 0, added: 0, redacted: 0, skipped: 0 };
  const placeOf = placeFinder(context.locate);
  let stopped = false;

  for (const transcript of waiting) {
    const batches = readTranscript(index, transcript, await loadRedactor(), placeOf);

    try {
      for await (const { messages, redacted, skipped } of batches) {
        done.added += messages;
        done.redacted += redacted;
        done.skipped += skipped;

        // A worker has other things to do, and a signal must be heard.
        await new Promise(setImmediate);
        stopped = !goesOn(
          `Reading transcript ${done.read + 1} of ${waiting.length}: ${plural(done.added, "message")} so far.`,
        );
        if (stopped) break;
      }
    } catch (error) {
      const fromDisk = !(error instanceof RecallError) && isObject(error) && "syscall" in error;
      if (!fromDisk && !(error instanceof DamagedTranscript)) throw error;

      problems.push(`${fileOf(transcript)} cannot be read (${messageOf(error)}).`);
    }

    if (stopped) break;
    done.read += 1;
  }

  return {
    files: transcripts.length,
    ...done,
    complete: !stopped && problems.length === 0,
    problems,
  };
}

/** Brings the index up to date, if the user has made one. Returns how many messages it added. */
export async function refreshIndex(
  context: Context,
  { budgetMs = Infinity, signal = context.signal() }: { budgetMs?: number; signal?: AbortSignal },
): Promise<number> {
  if (!hasIndex()) return 0;

  const deadline = performance.now() + budgetMs;
  const goesOn: Pace = () => !signal.aborted && performance.now() <= deadline;
  const refresh = (index: OwnDatabase) => readNew(index, READABLE_AGENTS, context, goesOn);

  try {
    return (await withIndex(indexPath(), refresh, REFRESH_LOCK)).added;
  } catch (error) {
    if (error instanceof RecallError && error.code === "store_busy") return 0;

    throw error;
  }
}

export const indexChats = defineOperation({
  name: "chats.index",
  summary: "Index the chats of Claude Code, Codex and Cursor on this machine",
  description:
    "It reads only what is new, redacts credentials and drops tool output. After the first run, " +
    "the start hook and the worker keep the index current.",
  ...EDITS_FILES,
  permission: "write",
  input: () =>
    closedObject({
      agent: agentSchema(),
      prune: z.boolean().default(false).describe("Erase the chats whose transcripts are gone"),
    }),
  output: () =>
    z.object({
      index: z.string(),
      /** In the index now. */
      chats: z.int(),
      messages: z.int(),
      /** Transcripts found, and those that had something new. */
      files: z.int(),
      read: z.int(),
      /** Messages added, and those of them that held a credential. */
      added: z.int(),
      redacted: z.int(),
      /** Lines that could not be read. */
      skipped: z.int(),
      removed: z.int(),
      complete: z.boolean(),
      problems: z.array(z.string()),
    }),
  run: ({ agent, prune: prunes }, context) =>
    withIndex(indexPath(), async (index) => {
      const signal = context.signal();
      const tell = progressNotices(context.notice);

      const removed = prunes ? await prune(index, agent) : 0;
      const done = await readNew(index, agent ? [agent] : READABLE_AGENTS, context, (progress) => {
        tell(progress);

        return !signal.aborted;
      });
      const { chats, messages } = index.read(() => totalsOf(index.sql));

      return { index: indexPath(), chats, messages, ...done, removed };
    }),
  failure: ({ problems }) => (problems.length > 0 ? { code: "file_unreadable" } : undefined),
  cli: { examples: ["chats index", "chats index --prune"] },
  view(report) {
    const { added, redacted, skipped, removed, problems } = report;
    const holds = `${plural(report.messages, "message")} in ${plural(report.chats, "chat")}`;

    const notes = [
      report.files === 0 && "No transcript of Claude Code, Codex or Cursor was found.",
      redacted > 0 && `Credentials were redacted in ${plural(redacted, "message")}.`,
      skipped > 0 &&
        `Skipped ${plural(skipped, "line")}: not JSON, or over ${formatBytes(MAX_LINE_BYTES)}.`,
      removed > 0 && `Removed ${plural(removed, "chat")} with no transcript.`,
      !report.complete && problems.length === 0 && "Stopped early. The next run goes on from here.",
    ];

    return [
      { line: [toned("good", "Added"), `${plural(added, "message")}. The index holds ${holds}.`] },
      ...notes.flatMap((note) => (note ? [{ line: [note] }] : [])),
      ...problems.map((problem) => ({ line: [toned("warn", problem)] })),
    ];
  },
});

export const refreshChats = defineOperation({
  name: "chats.refresh",
  summary: "Bring the index of chats up to date, if there is one",
  ...PRIVATE_READ,
  local: true,
  internal: true,
  input: () => closedObject({ budgetMs: z.number().min(0).optional() }),
  output: () => z.object({ added: z.int() }),
  run: async ({ budgetMs }, context) => ({
    added: await refreshIndex(context, { budgetMs }),
  }),
});
