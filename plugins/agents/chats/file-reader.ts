import { closeSync, existsSync, openSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Context, OwnDatabase, ReadSql, Sql } from "../../sdk/index.js";
import { folderFinder } from "../auto-memory/project-folders.js";
import { type Batch, batchesOf } from "./sources/batches.js";
import { markOf } from "./sources/lines.js";
import type { Transcript } from "./sources/transcripts.js";
import { appendMessages, createChat, type Redactor, removeChat, setTitle } from "./writer.js";

/** How far a transcript has been read. */
export interface FileRow {
  path: string;
  /** Null for a second copy of a chat. */
  chat: number | null;
  /** As it was when it was read to its end. */
  size: number;
  modified_at: number;
  read_bytes: number;
  mark: string;
}

export interface Added {
  messages: number;
  redacted: number;
  skipped: number;
}

const UNFINISHED = -1;

function fileRow(sql: ReadSql, path: string): FileRow | undefined {
  return sql.get("SELECT * FROM files WHERE path = ?", path);
}

function resumeAt(known: FileRow | undefined, transcript: Transcript, file: number): number {
  if (!known || known.chat === null || known.read_bytes > transcript.size) return 0;

  // Written to, and no longer than before: something in it was replaced.
  if (known.size >= transcript.size) return 0;

  return markOf(file, known.read_bytes) === known.mark ? known.read_bytes : 0;
}

/** A chat that moved, as an archived one does, is replaced. Of two copies the longer counts. */
function startChat(sql: Sql, transcript: Transcript, id: string): number | null {
  const twin = sql.get<{ seq: number; path: string | null; read_bytes: number }>(
    `SELECT seq, path, read_bytes FROM chats LEFT JOIN files ON chat = seq
     WHERE id = ? AND agent = ?`,
    id,
    transcript.agent,
  );

  if (twin?.path && existsSync(twin.path) && twin.read_bytes >= transcript.size) return null;
  if (twin) removeChat(sql, twin.seq);

  return createChat(sql, transcript.agent, id);
}

/** Brings the index up to date with one transcript at a time. */
export class FileReader {
  readonly #index: OwnDatabase;
  readonly #redact: Redactor;
  readonly #locate: Context["locate"];
  readonly #projects = new Map<string, string>();
  readonly #folders = new Map<string, string | undefined>();
  #findFolder: ReturnType<typeof folderFinder> | undefined;

  constructor(index: OwnDatabase, redact: Redactor, locate: Context["locate"]) {
    this.#index = index;
    this.#redact = redact;
    this.#locate = locate;
  }

  /** Each batch commits with its offset, so the caller may stop after any of them. */
  async *read(transcript: Transcript): AsyncGenerator<Added> {
    const { sql } = this.#index;
    const file = openSync(transcript.path, "r");

    try {
      let known = this.#index.read(() => fileRow(sql, transcript.path));
      if (known?.size === transcript.size && known.modified_at === transcript.modifiedAt) return;

      let offset = resumeAt(known, transcript, file);

      for (const batch of batchesOf(transcript, file, offset, this.#redact)) {
        const mark = markOf(file, batch.end);
        const place = this.#placeOf(batch.cwd ?? this.#folderOf(transcript.slug));

        const messages = await this.#index.write(() => {
          // Another process has read this file meanwhile, and will finish it.
          if (JSON.stringify(fileRow(sql, transcript.path)) !== JSON.stringify(known)) return;

          if (offset === 0 && known?.chat) removeChat(sql, known.chat);

          const chat =
            offset === 0 ? startChat(sql, transcript, batch.id ?? transcript.name) : known?.chat;

          sql.run(
            "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)",
            transcript.path,
            chat ?? null,
            batch.last || !chat ? transcript.size : UNFINISHED,
            transcript.modifiedAt,
            batch.end,
            mark,
          );
          known = fileRow(sql, transcript.path);

          return chat ? this.#store(chat, batch, place) : undefined;
        });
        if (messages === undefined) return;

        offset = batch.end;
        const redacted = batch.messages.filter((message) => message.redacted).length;

        yield { messages, redacted, skipped: batch.skipped };
      }
    } finally {
      closeSync(file);
    }
  }

  #store(
    chat: number,
    batch: Batch,
    place: { cwd: string | null; project: string | null },
  ): number {
    const { sql } = this.#index;

    const row = sql.get<{ title: string | null }>(
      `UPDATE chats SET cwd = coalesce(cwd, :cwd), project = coalesce(project, :project),
                        branch = coalesce(:branch, branch)
       WHERE seq = :chat RETURNING title`,
      { ...place, branch: batch.branch ?? null, chat },
    );
    const title = batch.title ?? row?.title ?? batch.summary;
    if (title) setTitle(sql, chat, title);

    return appendMessages(sql, chat, batch.messages);
  }

  /** Cursor's slug is Claude Code's without the leading dash, and with one dash after a drive. */
  #folderOf(slug: string | undefined): string | undefined {
    if (slug === undefined) return undefined;

    if (!this.#folders.has(slug)) {
      this.#findFolder ??= folderFinder();

      const rooted = process.platform === "win32" ? slug.replace(/^(\w)-+/, "$1--") : `-${slug}`;
      this.#folders.set(slug, this.#findFolder(rooted) ?? this.#findFolder(slug));
    }

    return this.#folders.get(slug);
  }

  #placeOf(cwd: string | undefined): { cwd: string | null; project: string | null } {
    if (cwd === undefined) return { cwd: null, project: null };

    const project = this.#projects.get(cwd) ?? this.#projectOf(cwd);
    this.#projects.set(cwd, project);

    return { cwd, project };
  }

  /** The folder may be gone, another machine's, or no longer ours to read. */
  #projectOf(cwd: string): string {
    try {
      return isAbsolute(cwd) ? this.#locate(cwd).project : cwd;
    } catch {
      return cwd;
    }
  }
}
