import * as z from "zod";
import {
  asOfSchema,
  Budget,
  type Context,
  candidatesFor,
  changes,
  checkBytes,
  closedObject,
  DEFAULT_WORDS,
  defineBuiltIn,
  defineOperation,
  firstOf,
  type Graph,
  isOffered,
  LIMITS,
  type NewerOf,
  PACKET_SECTIONS,
  type Packet,
  PROGRAMS,
  packetSchema,
  parseTimes,
  pinnedCells,
  projectSchema,
  READ,
  readsInCheckout,
  relatedForReading,
  textIfOver,
} from "../../sdk/index.js";
import { cellQuery } from "../words/find.js";
import { bestMatches, type CellQuery } from "../words/rank.js";
import { packetBuilder } from "./packet.js";

/** No line is shorter, so this bounds how many cells are worth fetching. */
const MIN_WORDS_PER_CELL = 7;
const CELL_RANGE = { min: 20, max: 1000 };
/** Programs get their room after this many cells, so a closed gate is not the first thing cut. */
const CELLS_BEFORE_PROGRAMS = 3;
const MAX_PROGRAMS = 8;
const MAX_PREMISES = 8;
const ASKS_FOR_CHANGES = /\b(?:chang|happen|new\b|updat|added|decided|learn|recent)/i;

// The least that holds the two sections which every packet has.
const MIN_WORDS = 10;

const MIN_TOKENS = 30;

const text = () => z.string().trim().min(1, "must not be empty");

const budget = () => ({
  words: z.int().min(MIN_WORDS).optional().describe("The most words (default: 900)"),
  tokens: z.int().min(MIN_TOKENS).optional().describe("The most tokens, by a cautious estimate"),
  project: projectSchema.optional().describe("Only this project and global cells"),
});

const compileInput = () =>
  closedObject({
    task: text().describe("What you are about to do"),
    ...budget(),
    asOf: asOfSchema(),
  });

/** What a packet should hold, most wanted first, and whether even more matched. */
function selectCells(graph: Graph, query: CellQuery, limit: number, newerOf?: NewerOf) {
  const pinned = firstOf(pinnedCells(graph), limit);
  const { text: task, period } = query;
  const matched = bestMatches(graph, query, {}, limit).map((match) => match.id);
  const changed = new Map(
    firstOf(period ? changes(graph, period) : [], limit).map((change) => [change.cell.id, change]),
  );

  const both = matched.filter((id) => changed.has(id));
  const rest = ASKS_FOR_CHANGES.test(task)
    ? [...changed.keys(), ...matched]
    : [...matched, ...changed.keys()];
  const wanted = [...new Set([...pinned, ...both, ...rest])].filter((id) => isOffered(graph, id));
  const candidates = candidatesFor(graph, wanted, changed, newerOf);

  return { candidates, capped: Math.max(pinned.length, matched.length, changed.size) >= limit };
}

/** The place of the last of these cells that is active and pinned, in whichever project. */
function lastPinned(graph: Graph, ids: string[]): number {
  const pinned = new Set(pinnedCells(graph.from({ projects: undefined }), ids));

  return ids.findLastIndex((id) => pinned.has(id));
}

async function packetFor(
  request: z.output<ReturnType<typeof compileInput>>,
  context: Context,
): Promise<Packet> {
  const { task, project } = request;
  checkBytes(task, LIMITS.queryBytes, "The task", "task");

  const { asOf } = await parseTimes(request, context.now());
  const query = await cellQuery(task, context, asOf);
  const [programs] = await context.extensions(PROGRAMS);
  const related = await relatedForReading(context);
  const sections = await context.extensions(PACKET_SECTIONS);

  const room = Math.ceil((request.words ?? request.tokens ?? DEFAULT_WORDS) / MIN_WORDS_PER_CELL);
  const limit = Math.min(CELL_RANGE.max, Math.max(CELL_RANGE.min, room));

  return context.read(
    (graph) => {
      const { candidates, capped } = selectCells(graph, query, limit, related?.newerOf);
      const packet = packetBuilder(graph, task, Budget.of(request), candidates, capped);
      const ids = [...candidates.keys()];

      const lead = lastPinned(graph, ids) + 1 + CELLS_BEFORE_PROGRAMS;

      for (const id of ids.slice(0, lead)) packet.addCell(id);
      for (const program of programs?.standingOn(ids, { asOf, limit: MAX_PROGRAMS }) ?? []) {
        packet.addProgram(program);
      }
      for (const section of sections)
        packet.addSection(section.name, section.lines({ task, cellIds: ids, asOf }));
      for (const id of ids.slice(lead)) packet.addCell(id);

      return packet.finish();
    },
    { asOf, project },
  );
}

const compile = defineOperation({
  name: "compile",
  summary: "Build the packet of what is believed about a task",
  ...READ,
  tool: { set: "core", withinBudget: textIfOver },
  input: compileInput,
  output: packetSchema,
  run: packetFor,
  cli: {
    arguments: ["task"],
    prefersText: true,
    examples: [
      'compile "tune the checkout cache" --words 300',
      'compile "what changed since Friday"',
    ],
  },
  view: (packet) => [{ text: packet.text }],
});

const inceptOutput = () =>
  z.object({ packet: packetSchema(), template: z.record(z.string(), z.unknown()) });

const incept = defineOperation({
  name: "incept",
  summary: "Build a packet, and a hypothesis template that depends on it",
  description: "Fill in the template's title and body, then pass it to `recall admit`.",
  ...READ,
  tool: {
    set: "graph",
    withinBudget: (output, input) => ({
      ...output,
      packet: textIfOver(output.packet, input) ?? output.packet,
    }),
  },
  input: () =>
    closedObject({
      objective: text().describe("What you want an idea for"),
      ...budget(),
    }),
  output: inceptOutput,
  async run({ objective, ...request }, context) {
    const packet = await packetFor({ ...request, task: objective }, context);

    // A hypothesis that rested on a broken claim would be flagged from the start.
    const premises = context.read((graph) => packet.cells.filter((id) => !graph.assess(id).broken));

    return {
      packet,
      template: {
        schema_version: "recall.write.v1",
        intent: { kind: "hypothesis" },
        content: { title: "", body: "", summary: objective },
        scope: { project: request.project },
        evidence: { depends_on: premises.slice(0, MAX_PREMISES) },
        confidence: { value: 0.5 },
      },
    };
  },
  cli: { arguments: ["objective"], examples: ['incept "cut checkout latency"'] },
  view: ({ packet, template }) => [
    { text: `${packet.text}\n\ntemplate:\n${JSON.stringify(template, null, 2)}` },
  ],
});

export const compilePlugin = defineBuiltIn({
  name: "compile",
  description: "Packets of what is believed, under a hard budget",
  operations: [readsInCheckout(compile), readsInCheckout(incept)],
});
