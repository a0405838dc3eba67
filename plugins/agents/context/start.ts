import * as z from "zod";
import {
  type Context,
  candidatesFor,
  firstOf,
  PROGRAMS,
  pinnedCells,
  relatedForReading,
} from "../../sdk/index.js";
import { RULES_SIZE } from "../rules/reminder.js";
import { type Briefing, briefingBuilder } from "./briefing.js";
import { newsSince } from "./news.js";
import { offerToSettle } from "./offer.js";

const SECTIONS = [
  "pinned",
  "standing",
  "saved_state",
  "closed_gates",
  "contradicted",
  "changed",
  "findings",
  "unsettled",
] as const;

type Section = (typeof SECTIONS)[number];

/** Under Claude Code's 10,000 characters, at ten to a word, and under Codex's 2,500 tokens. */
const SIZE = { words: 900, tokens: 2400 };
const STATE_LENGTH = 1500;
const MAX_PINNED = 50;
const MAX_GATES = 10;
const MAX_STANDING = 50;
/** The changes that many standing notes cannot crowd out. */
const LEADING_CHANGES = 5;

/** The memory plugin is optional: without it there is no saved state, and no standing note. */
async function fromMemory(
  branch: string | undefined,
  context: Context,
): Promise<{ state?: string; standing: string[] }> {
  if (!context.plugins.some(({ name }) => name === "memory")) return { standing: [] };

  const loaded = z.object({ state: z.object({ id: z.string() }).nullable() });
  const listed = z.object({ ids: z.array(z.string()) });

  return {
    state: loaded.parse(await context.call("memory.load-state", { branch })).state?.id,
    standing: listed.parse(await context.call("memory.standing", { limit: MAX_STANDING })).ids,
  };
}

export async function startBriefing(
  {
    mark,
    fresh,
    branch,
    leaveRoom,
  }: { mark?: string; fresh: boolean; branch?: string; leaveRoom: boolean },
  context: Context,
): Promise<Briefing> {
  const { state, standing } = await fromMemory(branch, context);
  const [programs] = await context.extensions(PROGRAMS);
  const related = await relatedForReading(context);
  const size = leaveRoom
    ? { words: SIZE.words - RULES_SIZE.words, tokens: SIZE.tokens - RULES_SIZE.tokens }
    : SIZE;

  return context.read((graph) => {
    const pinned = firstOf(pinnedCells(graph), MAX_PINNED);
    const gates = programs?.closedGates({ limit: MAX_GATES }) ?? [];
    const { contradicted, changed, findings, capped, head } = newsSince(graph, mark, fresh);

    const news = [...changed.keys()];

    const wanted = new Set([state ?? [], pinned, standing, contradicted, news].flat());
    const builder = briefingBuilder(
      graph,
      SECTIONS,
      candidatesFor(graph, [...wanted], changed, related?.newerOf),
      size,
    );

    const homeOf = (id: string, section: Section): Section => {
      if (pinned.includes(id)) return "pinned";

      return section === "changed" && standing.includes(id) ? "standing" : section;
    };

    const add = (id: string | undefined, section: Section, longest?: number): void => {
      if (id === undefined) return;

      builder.addCell(id, ({ cell }) => homeOf(cell.id, section), longest);
    };

    add(state, "saved_state", STATE_LENGTH);
    if (findings > 0)
      builder.addLines([`- ${findings} new in the code. See \`recall lattice hunt\`.`], "findings");

    // In turns, so that many pins cannot crowd out a closed gate or a contradiction.
    for (let turn = 0; turn < MAX_PINNED; turn += 1) {
      const gate = gates[turn];

      add(pinned[turn], "pinned");
      if (gate) builder.addProgram(gate, "closed_gates");
      add(contradicted[turn], "contradicted");
      add(standing[turn], "standing");
      if (turn < LEADING_CHANGES) add(news[turn], "changed");
    }

    builder.addLines(offerToSettle(graph, related), "unsettled");
    for (const id of news) add(id, "changed");

    const more =
      capped ||
      pinned.length === MAX_PINNED ||
      gates.length === MAX_GATES ||
      standing.length === MAX_STANDING;

    return { ...builder.finish(0, more), head };
  });
}
