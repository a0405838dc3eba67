import { existsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import {
  type Context,
  isObject,
  loadRedactor,
  messageOf,
  type OwnDatabase,
  RecallError,
} from "../../sdk/index.js";
import { AGENT_NAMES, type AgentName } from "../agents.js";
import { FileReader, type FileRow } from "./file-reader.js";
import type { IndexReport } from "./shapes.js";
import { findTranscripts, type Transcript } from "./sources/transcripts.js";
import { removeChat } from "./writer.js";

export interface IndexRequest {
  agent?: AgentName;
  prune?: boolean;
  /** Asked after each batch. What is left waits for the next run. */
  shouldStop?(): boolean;
  onProgress?(done: { files: number; ofFiles: number; messages: number }): void;
}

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
async function prune(index: OwnDatabase, agent: AgentName | undefined): Promise<number> {
  const { sql } = index;

  const removed = await index.write(() => {
    const gone = sql
      .all<FileRow>(
        `SELECT path, chat FROM files LEFT JOIN chats ON seq = chat
         WHERE :agent IS NULL OR agent = :agent`,
        { agent: agent ?? null },
      )
      .filter(({ path }) => !existsSync(path));

    for (const { path, chat } of gone) {
      if (chat !== null) removeChat(sql, chat);
      sql.run("DELETE FROM files WHERE path = ?", path);
    }

    // A second copy of one of them may now be the only one.
    sql.run("DELETE FROM files WHERE chat IS NULL");
    sql.run("INSERT INTO terms (terms) VALUES ('optimize')");

    return gone.filter(({ chat }) => chat !== null).length;
  });

  await index.compact();

  return removed;
}

/** Reads what the agents have written since the last run. */
export async function indexChats(
  index: OwnDatabase,
  request: IndexRequest,
  context: Pick<Context, "locate">,
): Promise<Omit<IndexReport, "index">> {
  const problems: string[] = [];
  const removed = request.prune ? await prune(index, request.agent) : 0;
  const transcripts = (request.agent ? [request.agent] : AGENT_NAMES).flatMap((agent) =>
    findTranscripts(agent, (problem) => problems.push(problem)),
  );
  const waiting = changed(index, transcripts);
  const done = { read: 0, added: 0, redacted: 0, skipped: 0 };
  let reader: FileReader | undefined;
  let stopped = false;

  for (const transcript of waiting) {
    reader ??= new FileReader(index, await loadRedactor(), context.locate);

    try {
      for await (const { messages, redacted, skipped } of reader.read(transcript)) {
        done.added += messages;
        done.redacted += redacted;
        done.skipped += skipped;
        request.onProgress?.({ files: done.read, ofFiles: waiting.length, messages: done.added });

        // A worker has other things to do, and a signal must be heard.
        await setImmediate();
        stopped = request.shouldStop?.() ?? false;
        if (stopped) break;
      }
    } catch (error) {
      if (error instanceof RecallError || !isObject(error) || !("syscall" in error)) throw error;

      problems.push(`${transcript.path} cannot be read (${messageOf(error)}).`);
    }

    if (stopped) break;
    done.read += 1;
  }

  const totals = index.read(() =>
    index.sql.get<{ chats: number; messages: number }>(
      "SELECT count(*) AS chats, total(messages) AS messages FROM chats WHERE messages > 0",
    ),
  );

  return {
    chats: totals?.chats ?? 0,
    messages: totals?.messages ?? 0,
    files: transcripts.length,
    ...done,
    removed,
    complete: !stopped && problems.length === 0,
    problems,
  };
}
