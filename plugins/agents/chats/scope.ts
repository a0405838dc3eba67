import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import * as z from "zod";
import {
  type Context,
  didYouMean,
  MIN_PREFIX,
  parseTimes,
  projectSchema,
  type ReadSql,
} from "../../sdk/index.js";
import { READABLE_AGENTS } from "../agents.js";
import { lineOf, parseChatRef } from "./refs.js";
import { type ChatRow, chatOf, POSITIONS } from "./tables.js";

export function agentSchema() {
  return z.enum(READABLE_AGENTS).optional().describe("Only this agent's chats");
}

export function filterFields() {
  return {
    agent: agentSchema(),
    project: projectSchema.optional().describe("Only this project: its name or its folder"),
    since: z.string().optional().describe("Only messages from this time on, such as 2w"),
    until: z.string().optional().describe("Only messages up to this time"),
    exclude: z
      .array(z.string())
      .max(1000)
      .optional()
      .describe("Ids of chats to leave out, such as the current one"),
  };
}

type FilterInput = z.infer<z.ZodObject<ReturnType<typeof filterFields>>>;

export type Filter = Partial<Awaited<ReturnType<typeof filterOf>>>;

/** A chat that passes the filter, with the ids and times of its first and last message that do. */
interface InScope {
  first: number;
  last: number;
  start: number;
  end: number;
}

export type Scope = Map<number, InScope>;

/** A project's names. A folder stands for its project, and `api` for `github.com/acme/api`. */
function projectsNamed(sql: ReadSql, name: string, context: Context): string[] {
  const isFolder = (isAbsolute(name) || /^\.\.?(?:[\\/]|$)/.test(name)) && existsSync(name);
  const located = isFolder ? [context.locate(resolve(name)).project] : [];
  const places = sql.all<{ project: string; cwd: string }>(
    "SELECT DISTINCT project, cwd FROM chats WHERE project IS NOT NULL",
  );
  const names = [name, ...located].flatMap((each) => context.projectNames(each, places));

  if (places.some(({ project, cwd }) => names.includes(project) || names.includes(cwd))) {
    return names;
  }

  const known = places.map(({ project }) => project);
  const ending = known.filter((project) => project.replaceAll("\\", "/").endsWith(`/${name}`));

  if (ending.length === 0 && known.length > 0) {
    context.notice(`No indexed chat belongs to that project.${didYouMean(name, known)}`);
  }

  return ending.flatMap((project) => context.projectNames(project, places));
}

export async function filterOf(sql: ReadSql, input: FilterInput, context: Context) {
  const { since, until } = await parseTimes(input, context.now());
  const { caller } = context;
  const project = input.project ?? (caller.scoped ? caller.project : undefined);

  return {
    agent: input.agent,
    /** Projects or folders. */
    projects: project === undefined ? undefined : projectsNamed(sql, project, context),
    since,
    until,
    exclude: input.exclude?.map((ref) => parseChatRef(ref).id),
  };
}

export function scopeOf(sql: ReadSql, filter: Filter): Scope {
  const { since, until, exclude = [] } = filter;
  const isExcluded = (id: string): boolean =>
    exclude.some((ref) => id === ref || (ref.length >= MIN_PREFIX && id.startsWith(ref)));

  const chats = sql
    .all<Pick<ChatRow, "seq" | "id" | "messages" | "started_at" | "updated_at">>(
      `SELECT seq, id, messages, started_at, updated_at FROM chats
       WHERE messages > 0 AND (:agent IS NULL OR agent = :agent)
         AND (:projects IS NULL OR project IN (SELECT value FROM json_each(:projects))
                                OR cwd IN (SELECT value FROM json_each(:projects)))`,
      {
        agent: filter.agent ?? null,
        projects: filter.projects ? JSON.stringify(filter.projects) : null,
      },
    )
    .filter(({ id }) => !lineOf(id).some(isExcluded));

  const scope: Scope = new Map(
    chats.map(({ seq, messages, started_at: start, updated_at: end }) => [
      seq,
      { first: seq * POSITIONS + 1, last: seq * POSITIONS + messages, start, end },
    ]),
  );
  if (since === undefined && until === undefined) return scope;

  const parts = sql.all<InScope & { chat: number }>(
    `SELECT id / ${POSITIONS} AS chat, min(id) AS first, max(id) AS last,
            min(at) AS start, max(at) AS end
     FROM messages WHERE at BETWEEN ? AND ? GROUP BY chat`,
    since ?? Number.MIN_SAFE_INTEGER,
    until ?? Number.MAX_SAFE_INTEGER,
  );

  return new Map(parts.filter(({ chat }) => scope.has(chat)).map((part) => [part.chat, part]));
}

export function inScope(scope: Scope, id: number): boolean {
  const part = scope.get(chatOf(id));

  return part !== undefined && (id % POSITIONS === 0 || (id >= part.first && id <= part.last));
}
