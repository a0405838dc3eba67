import * as z from "zod";
import {
  type AdmitResult,
  admitBlocks,
  admitResult,
  admitResultSchema,
  type Block,
  type Context,
  closedObject,
  defineOperation,
  fail,
  findingBlocks,
  type Issue,
  isObject,
  issueSchema,
  outcomeSchema,
  plural,
  RELATED,
  refSchema,
  refusalsIn,
  relatedBlocks,
  relatedSchema,
  tiedProposal,
  toned,
  type WriteInput,
  withRelated,
} from "../../sdk/index.js";
import { DESTRUCTIVE, READ, reasonField, WRITE } from "../declarations.js";

/** A terminal shows this many rows of a batch in full. */
const ROWS_SHOWN = 20;
/** A larger batch is a bulk load, whose notes are compared with others later. */
const ROWS_COMPARED = 200;

/** The gate checks a proposal itself. This is only what a caller is shown of its shape. */
function proposalInput() {
  const block = (description: string) => ({ type: "object", description });

  return closedObject({
    proposal: z.unknown().meta({
      description: 'A recall.write.v1 proposal, or a list. The least is {"content":{"title":"…"}}',
      properties: {
        content: block("{title, body, summary}"),
        intent: block("{kind}: observation, decision, risk, task, constraint, hypothesis…"),
        evidence: block(
          "Cell ids in: supersedes (now out of date), contradicts (wrong), supports, " +
            "concerns, depends_on. source_refs lists files or URLs",
        ),
        confidence: block("{value: 0 to 1, source_quality: low|medium|high}"),
        provenance: block("{verification: unverified|checked|tested|external}"),
        tags: block('Lists by family, such as {"topics":["cache"]}'),
        policy: block("{pinned, expires_at}"),
      },
    }),
  });
}

function cellWrites(proposal: unknown): WriteInput[] {
  const rows: unknown[] = Array.isArray(proposal) ? proposal : [proposal];

  return rows.map((row) => ({ type: "cell", proposal: row }));
}

/** Gives the result the very string that was sent, so that a batch's text is in memory once. */
function sharingBody(result: AdmitResult, write: WriteInput | undefined): AdmitResult {
  const content = write?.type === "cell" && isObject(write.proposal) && write.proposal.content;
  const sent = isObject(content) ? content.body : undefined;

  if (result.node && typeof sent === "string" && sent === result.node.body) result.node.body = sent;

  return result;
}

async function admitMany(context: Context, writes: WriteInput[]): Promise<AdmitResult[]> {
  const outcomes = await context.admit(writes);

  return context.read((graph) =>
    outcomes.map((outcome, at) => sharingBody(admitResult(graph, outcome), writes[at])),
  );
}

export async function admitOne(context: Context, write: WriteInput): Promise<AdmitResult> {
  const [result] = await admitMany(context, [write]);

  return result ?? fail("internal", "A write had no outcome.");
}

async function admitBatch(context: Context, writes: WriteInput[]): Promise<AdmitResult[]> {
  const results = await admitMany(context, writes);
  const [related] = writes.length <= ROWS_COMPARED ? await context.extensions(RELATED) : [];
  await related?.compare(results.flatMap(({ node }) => node?.id ?? []));

  return results;
}

function inRow(index: number, issues: Issue[]): Issue[] {
  return issues.map((found) => ({ ...found, message: `Row ${index + 1}: ${found.message}` }));
}

function batchBlocks(results: AdmitResult[]): Block[] {
  const issues = results.flatMap((row, index) => inRow(index, refusalsIn([row])));

  if (issues.length > 0) {
    const blocks = findingBlocks({ issues: issues.slice(0, ROWS_SHOWN), warnings: [] });

    return [...blocks, { line: [`Nothing was written: ${plural(issues.length, "problem")}.`] }];
  }

  const held = results.filter((row) => row.held).length;
  const repeated = results.filter((row) => row.duplicateOf).length;
  const added = results.length - held - repeated;

  return [
    ...results.slice(0, ROWS_SHOWN).flatMap(admitBlocks),
    { line: [`${added} admitted, ${repeated} already there, ${held} held.`] },
  ];
}

export const admit = defineOperation({
  name: "admit",
  summary: "Write a proposal, or a batch of them, through the gate",
  description: "A batch is an array or JSON Lines, written whole or not at all.",
  ...WRITE,
  tool: { name: "recall_write", set: "core" },
  input: proposalInput,
  fromCheckout: tiedProposal,
  output: () =>
    z.union([
      admitResultSchema().and(relatedSchema()),
      z.object({ results: z.array(admitResultSchema()) }),
    ]),
  run: async ({ proposal }, context) =>
    Array.isArray(proposal)
      ? { results: await admitBatch(context, cellWrites(proposal)) }
      : withRelated(await admitOne(context, { type: "cell", proposal }), context),
  failure: (output) => refusalsIn("results" in output ? output.results : [output])[0],
  cli: {
    document: "proposal",
    examples: ["admit --json decision.json", "admit --json - < notes.jsonl"],
  },
  view: (output) =>
    "results" in output
      ? batchBlocks(output.results)
      : [...admitBlocks(output), ...relatedBlocks(output)],
});

export const validate = defineOperation({
  name: "validate",
  summary: "Take a proposal through the whole gate, and write nothing",
  ...READ,
  permission: "write",
  input: proposalInput,
  output: () =>
    z.object({
      ok: z.boolean(),
      held: z.boolean(),
      issues: z.array(issueSchema()),
      warnings: z.array(issueSchema()),
      attenuations: outcomeSchema().shape.attenuations,
    }),
  async run({ proposal }, context) {
    const outcomes = await context.admit(cellWrites(proposal), { dryRun: true });
    const label = (found: Issue[], index: number): Issue[] =>
      Array.isArray(proposal) ? inRow(index, found) : found;

    const issues = outcomes.map((row) => refusalsIn([row])).flatMap(label);

    return {
      ok: issues.length === 0,
      held: outcomes.some((outcome) => outcome.held),
      issues,
      warnings: outcomes.map((outcome) => outcome.warnings).flatMap(label),
      attenuations: outcomes.flatMap((outcome) => outcome.attenuations),
    };
  },
  failure: (output) => output.issues[0],
  cli: { document: "proposal", examples: ["validate --json decision.json"] },
  view: (output) => [
    ...findingBlocks(output),
    ...output.attenuations.map(({ to, reason }) => ({
      line: [toned("warn", "capped:"), `confidence would become ${to}: ${reason}`],
    })),
    {
      line: [
        output.ok ? toned("good", "Valid.") : toned("bad", "Not valid."),
        "Nothing was written.",
      ],
    },
  ],
});

export const forget = defineOperation({
  name: "forget",
  summary: "Withdraw a cell, and keep its history",
  ...DESTRUCTIVE,
  input: () => closedObject({ ref: refSchema.describe("The cell"), reason: reasonField() }),
  output: admitResultSchema,
  run: (input, context) => admitOne(context, { type: "withdraw", ...input }),
  failure: (output) => output.issues[0],
  cli: { arguments: ["ref"], examples: ['forget 6eba1114 --reason "measured on the wrong host"'] },
  view: admitBlocks,
});
