import * as z from "zod";
import {
  admitBlocks,
  admitResultSchema,
  type Context,
  closedObject,
  defineOperation,
  parseTime,
  refSchema,
  relatedBlocks,
  relatedSchema,
  toIso,
  unitSchema,
  WRITE,
  wordSchema,
} from "../../sdk/index.js";
import { setBlocks, setResultSchema } from "../facts/write.js";
import { tieFields, tiesOf, withTies } from "../ties/fields.js";
import {
  demandAbsent,
  factInputs,
  given,
  projectField,
  refuse,
  tagsField,
  typeField,
} from "./fields.js";
import { redactedSchema, startRedaction } from "./note.js";
import { writeNote } from "./remember.js";

const TYPES = "bug, decision, setting, preference or constraint";

const refList = (meaning: string) => z.array(refSchema).optional().describe(meaning);

const importance = () => unitSchema.optional().describe("0 to 1; moves rank (default: 0.5)");

const policyFields = () => ({
  expires: z.string().optional().describe("When it ends, such as 2w or friday"),
  pin: z.boolean().optional().describe("Put it first in every packet"),
});

async function expiryOf(
  expires: string | undefined,
  context: Context,
): Promise<string | undefined> {
  const when = { now: context.now(), direction: "future", edge: "end", field: "expires" } as const;

  return expires === undefined ? undefined : toIso(await parseTime(expires, when));
}

const rememberedSchema = () =>
  admitResultSchema().and(redactedSchema().extend({ type: z.string(), ...relatedSchema().shape }));

export const rememberLine = defineOperation({
  name: "remember",
  summary: "Write one claim in one line",
  description: "A credential in it is redacted, and the reply says so.",
  ...WRITE,
  tool: { set: "graph" },
  input: () =>
    closedObject({
      text: z.string().describe("The claim. Its first line is the title"),
      kind: wordSchema.optional().describe("Such as decision, risk or task (default: observation)"),
      type: typeField().describe(`Such as ${TYPES} (default: inferred)`),
      title: z.string().optional().describe("A title other than the first line"),
      confidence: unitSchema.optional().describe("How sure you are, from 0 to 1 (default: 0.7)"),
      importance: importance(),
      tag: z.array(z.string()).default([]).describe("A topic"),
      supports: refList("A cell that it supports"),
      contradicts: refList("A cell that it shows to be wrong"),
      concerns: refList("A cell that it casts doubt on"),
      supersedes: refList("A cell that was right in its time, and that it replaces"),
      dependsOn: refList("A cell that it takes as a premise"),
      ...policyFields(),
      withheld: z.boolean().optional().describe("Give it to no model unasked"),
      ...tieFields(),
      project: projectField("Its project; `global` is seen by all"),
    }),
  output: rememberedSchema,
  fromCheckout: (input, context) => withTies(input, [input.title, input.text], context),
  async run({ text, tag, pin, expires, withheld, ...input }, context) {
    const { supports, contradicts, concerns, supersedes, dependsOn, ...details } = input;
    const expiresAt = await expiryOf(expires, context);

    return writeNote(
      {
        ...details,
        content: text,
        tags: tag,
        pinned: pin,
        allowBackgroundUse: withheld ? false : undefined,
        expiresAt,
        ties: tiesOf(input, context),
      },
      { supports, contradicts, concerns, supersedes, depends_on: dependsOn },
      context,
    );
  },
  failure: (output) => output.issues[0],
  cli: {
    arguments: ["text"],
    withoutFlag: ["anchors"],
    examples: [
      'remember "Cache TTL is 60s" --kind decision --tag cache',
      'remember "Cache TTL is 300s" --supersedes 6eba1114',
      'remember "Totals are in cents" --about src/cart.ts#total',
    ],
  },
  view: (output) => [...admitBlocks(output), ...relatedBlocks(output)],
});

export const remember = defineOperation({
  name: "memory.remember",
  summary: "Store one note {content} or one typed fact {subject, predicate, value}",
  description:
    "Use it when you learn something that a later session would need. To correct a memory, " +
    "pass its id in supersedes. If the reply has related notes, settle each. Credentials are redacted.",
  ...WRITE,
  tool: { name: "remember", set: "core" },
  input: () =>
    closedObject({
      content: z.string().optional().describe("One claim; with a fact, the words it came from"),
      type: typeField().describe(`Such as ${TYPES} (default: inferred)`),
      title: z.string().optional().describe("Default: the first line"),
      tags: tagsField().describe("Topics"),
      project: projectField(),
      importance: importance(),
      supersedes: refList("Ids of memories now out of date"),
      contradicts: refList("Ids of memories that were wrong"),
      supports: refList("Ids of memories that you confirmed"),
      ...policyFields(),
      ...tieFields(),
      ...factInputs(),
    }),
  output: () => z.union([rememberedSchema(), setResultSchema().extend(redactedSchema().shape)]),
  fromCheckout: async (input, context) =>
    input.subject ? input : withTies(input, [input.title, input.content], context),
  async run(request, context) {
    const { subject, predicate, value, content, project, ...rest } = request;
    const remedy = "Send {content} for a note, or {subject, predicate, value} for a typed fact.";

    if (given({ subject, predicate, value }).length === 0) {
      const { supersedes, contradicts, supports, pin, expires, ...details } = rest;
      if (!content?.trim()) refuse("content", "is required", remedy);

      const expiresAt = await expiryOf(expires, context);

      return writeNote(
        { ...details, content, project, pinned: pin, expiresAt, ties: tiesOf(rest, context) },
        { supersedes, contradicts, supports },
        context,
      );
    }

    demandAbsent(rest, "a typed fact", remedy);

    const redaction = await startRedaction();
    const result = setResultSchema().parse(
      await context.call("fact.set", {
        subject,
        predicate,
        value: typeof value === "string" ? redaction.text(value) : value,
        quote: content && redaction.text(content),
        project,
      }),
    );

    return redaction.addedTo(result);
  },
  failure: (output) => ("issues" in output ? output.issues[0] : undefined),
  cli: {
    arguments: ["content"],
    withoutFlag: ["anchors"],
    examples: ['memory remember "Staging listens on port 8443"'],
  },
  view: (output) =>
    "change" in output ? setBlocks(output) : [...admitBlocks(output), ...relatedBlocks(output)],
});
