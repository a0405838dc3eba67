import * as z from "zod";
import { closedObject, correctsAgent, defineOperation, READ } from "../../sdk/index.js";
import { AGENT_NAMES, AGENTS } from "../agents.js";

/** A long prompt is mostly pasted material, and a correction comes at its start. */
const PROMPT_LENGTH = 600;

export const ASK_AGENT =
  "Recall: the user seems to have corrected you in this session, and nothing was saved since. " +
  "If it will hold in later sessions, call remember with it now, with the type preference or " +
  "constraint for a standing rule. If not, carry on. You will not be asked again.";

/** An agent gets no turn between this hook and the compaction. */
export const TELL_USER =
  "recall: your correction has not been saved. The agent will be asked to save it after compacting.";

export function isCorrection(prompt: string): boolean {
  const [prose = ""] = prompt.slice(0, PROMPT_LENGTH).split("```", 1);

  return prose.split(/\n|(?<=[.!?])\s/).some((sentence) => correctsAgent(sentence.trim()));
}

export const savedSchema = () => z.object({ saved: z.boolean(), head: z.string().optional() });

export const savedSince = defineOperation({
  name: "context.saved",
  summary: "Say whether an agent or its user has written a note since a journal entry",
  ...READ,
  internal: true,
  input: () =>
    closedObject({
      mark: z.string().optional().describe("An earlier `head`"),
      agent: z.enum(AGENT_NAMES).describe("Whose session it is"),
    }),
  output: savedSchema,
  run: ({ mark, agent }, context) =>
    context.read((graph) => {
      const { journal, sql } = graph;
      const { condition, params } = graph.where();
      const from = (mark && journal.get(mark)?.seq) || 0;

      // On a server an agent writes under its token's name. Here it may write under any but another agent's.
      const { remote, actor } = context.caller;
      const others = AGENT_NAMES.filter((name) => name !== agent).map((name) => AGENTS[name].actor);
      const isOwn = remote ? "actor = :who" : "actor NOT IN (SELECT value FROM json_each(:who))";
      const who = remote ? actor : JSON.stringify(others);

      const written = sql.get(
        `SELECT 1 FROM cells_v1 AS cells WHERE seq > :from AND kind <> 'state' AND ${isOwn}
           AND actor NOT GLOB 'plugin:*' AND actor NOT GLOB 'program:*' AND ${condition} LIMIT 1`,
        { ...params, from, who },
      );
      const [last] = journal.newestFirst({});

      return { saved: written !== undefined, head: last?.id };
    }),
});
