// What each hook says, given what its session has been told. This runs on the agent's machine.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Context, checkoutRoot, digestOf, messageOf, sideBranch } from "../../sdk/index.js";
import { AGENTS, type AgentName, type HookEventName } from "../agents.js";
import { type Briefing, briefingSchema, NO_BRIEFING } from "./briefing.js";
import { readMark, readSession, type Session, writeMark, writeSession } from "./marks.js";
import { ASK_AGENT, isCorrection, savedSchema, TELL_USER } from "./saving.js";

/** Not every agent says when it compacts, so a line may be given again after this many prompts. */
const REMEMBERED_PROMPTS = 20;
const MAX_FILES = 20;

export interface HookRequest {
  agent: AgentName;
  event: HookEventName;
  dir: string;
  session?: string;
  prompt?: string;
  edit?: string[];
  forgot: boolean;
  markSeen: boolean;
}

interface Turn extends HookRequest {
  context: Context;
  known: Session;
  /** False if the change was not kept. */
  keep(change: Partial<Session>): boolean;
}

async function brief({ context }: Turn, asked: object): Promise<Briefing> {
  return briefingSchema().parse(await context.call("context.briefing", asked));
}

async function savedSince({ agent, context }: Turn, mark: string | undefined) {
  return savedSchema().parse(await context.call("context.saved", { mark, agent }));
}

async function isUnsaved(turn: Turn): Promise<boolean> {
  const { corrected, asked } = turn.known;

  return corrected !== undefined && !asked && !(await savedSince(turn, corrected.head)).saved;
}

/** It is noted before it is said, since a question that cannot be noted would never end. */
async function question(turn: Turn): Promise<string> {
  const isDue = await isUnsaved(turn);

  return isDue && (turn.keep({ asked: true }) || !turn.markSeen) ? ASK_AGENT : "";
}

/** A rule file that cannot be read takes nothing from the briefing. */
async function missedRules({ agent, dir, context }: Turn): Promise<string> {
  try {
    return (await import("../rules/reminder.js")).reminderFor(agent, dir);
  } catch (error) {
    context.notice(`The repository's rules were not checked: ${messageOf(error)}`);

    return "";
  }
}

async function atStart(turn: Turn): Promise<Briefing> {
  const { agent, session, known, forgot, context } = turn;
  const viewer = {
    agent,
    db: context.server ?? context.store.path,
    project: context.caller.project,
  };

  const began = known.head === undefined ? readMark(viewer) : known.began;
  const resumed = forgot ? undefined : known.head;
  const additions = [await missedRules(turn), forgot ? await question(turn) : ""].filter(Boolean);

  const { head, ...briefing } = await brief(turn, {
    mark: resumed ?? began,
    fresh: session !== undefined && resumed === undefined,
    branch: sideBranch(turn.dir),
    leaveRoom: additions.length > 0,
  });

  try {
    if (turn.markSeen && head) writeMark(viewer, head);
    if (head) turn.keep({ began, head, ...(forgot && { shown: {}, files: [] }) });
  } catch (error) {
    context.notice(`These changes will be shown again: ${messageOf(error)}`);
  }

  return { ...briefing, text: [briefing.text, ...additions].filter(Boolean).join("\n") };
}

async function atPrompt(turn: Turn): Promise<Briefing> {
  const { agent, session, known, prompt = "" } = turn;
  const prompts = known.prompts + 1;
  const recent = Object.entries(known.shown).filter(([, at]) => prompts - at <= REMEMBERED_PROMPTS);

  const briefing = await brief(turn, { prompt, seen: recent.map(([stamp]) => stamp) });
  const given = (briefing.stamps ?? []).map((stamp) => [stamp, prompts]);

  const mayAsk = session !== undefined && AGENTS[agent].events.stop && !known.asked;
  const corrected = mayAsk &&
    isCorrection(prompt) && { head: (await savedSince(turn, undefined)).head };

  turn.keep({
    prompts,
    shown: Object.fromEntries([...recent, ...given]),
    ...(corrected && { corrected }),
  });

  return briefing;
}

/** The file need not exist yet. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);

  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

async function beforeEdit(turn: Turn): Promise<Briefing> {
  const { known, dir, edit = [] } = turn;
  const unseen = edit
    .map((file) => resolve(dir, file))
    .filter((file) => !known.files.includes(digestOf(file)))
    .slice(0, MAX_FILES);
  if (unseen.length === 0) return NO_BRIEFING;

  const { isInside, slashed } = await import("../rules/files.js");
  const root = realPath(checkoutRoot(dir) ?? resolve(dir));
  const files = unseen.map(realPath).filter((file) => isInside(root, file));

  const briefing = await brief(turn, { about: files.map((file) => slashed(root, file)) });
  turn.keep({ files: [...known.files, ...unseen.map(digestOf)] });

  return briefing;
}

const HOOKS: Record<HookEventName, (turn: Turn) => Promise<Briefing>> = {
  start: atStart,
  prompt: atPrompt,
  edit: beforeEdit,
  compact: async (turn) => ({ ...NO_BRIEFING, text: (await isUnsaved(turn)) ? TELL_USER : "" }),
  stop: async (turn) => ({ ...NO_BRIEFING, text: await question(turn) }),
};

export function answerHook(request: HookRequest, context: Context): Promise<Briefing> {
  const { agent, session, markSeen } = request;

  function keep(change: Partial<Session>): boolean {
    if (!markSeen || session === undefined) return false;

    try {
      // Read again, since the hooks of parallel tools share the file.
      writeSession(agent, session, { ...readSession(agent, session), ...change });

      return true;
    } catch (error) {
      context.notice(`This may be shown again: ${messageOf(error)}`);

      return false;
    }
  }

  return HOOKS[request.event]({ ...request, context, known: readSession(agent, session), keep });
}
