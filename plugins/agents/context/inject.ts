import { type Context, GLOBAL_PROJECT, messageOf } from "../../sdk/index.js";
import { AGENTS } from "../agents.js";
import { readSettings } from "../settings.js";
import { NO_BRIEFING } from "./briefing.js";
import { readMark, writeMark } from "./marks.js";
import { briefingSchema, type Injection, type InjectionRequest } from "./shapes.js";

/** A rule file that cannot be read takes nothing from the briefing. */
async function missedRules({ agent, dir }: InjectionRequest, context: Context): Promise<string> {
  try {
    return (await import("../rules/reminder.js")).reminderFor(agent, dir);
  } catch (error) {
    context.notice(`The repository's rules were not checked: ${messageOf(error)}`);

    return "";
  }
}

export async function inject(request: InjectionRequest, context: Context): Promise<Injection> {
  const { agent, prompt, markSeen } = request;
  const { project = GLOBAL_PROJECT } = context.caller;
  const about = { agent, event: prompt === undefined ? "start" : "prompt", project } as const;

  const off = (reason: string): Injection => {
    context.notice(reason);

    return { ...about, enabled: false, ...NO_BRIEFING };
  };

  if (readSettings().projectsOff.includes(project)) {
    return off(`The hooks are off for ${project}. \`recall hooks on\` turns them on.`);
  }

  if (prompt !== undefined && !AGENTS[agent].promptHook) {
    return off(`${AGENTS[agent].title} takes context only at the start of a session.`);
  }

  const viewer = {
    agent,
    db: context.server ?? context.store.path,
    project: context.caller.project,
  };
  const rules = prompt === undefined ? await missedRules(request, context) : "";
  const asked =
    prompt === undefined ? { mark: readMark(viewer), leaveRoom: rules !== "" } : { prompt };
  const { head, ...briefing } = briefingSchema().parse(
    await context.call("context.briefing", asked),
  );

  try {
    if (markSeen && head) writeMark(viewer, head);
  } catch (error) {
    context.notice(`These changes will be shown again: ${messageOf(error)}`);
  }

  const text = [briefing.text, rules].filter(Boolean).join("\n");

  return { ...about, enabled: true, ...briefing, text };
}
