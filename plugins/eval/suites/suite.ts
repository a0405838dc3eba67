import * as z from "zod";
import {
  type Context,
  checkDepth,
  closedObject,
  failIfAny,
  type Graph,
  labelSchema,
  lazy,
  nameSchema,
  parse,
  type StoredRecord,
  withoutNulls,
} from "../../sdk/index.js";

export const PLUGIN = "evals";

const FAMILY = "eval-suite";
const MAX_CASES = 1000;

const caseSchema = lazy(() => {
  const text = z.string().trim().min(1, "must not be empty");
  const texts = z.preprocess(
    (value) => (typeof value === "string" ? [value] : value),
    z.array(text),
  );
  const common = {
    name: labelSchema(200),
    expectContains: texts.optional(),
    minResults: z.int().min(0).max(10_000).optional(),
    maxWords: z.int().min(10).optional(),
  };

  return z.preprocess(
    (value) => withoutNulls(value, 1),
    z.discriminatedUnion("kind", [
      closedObject({ ...common, kind: z.enum(["search", "semantic"]), query: text }),
      closedObject({ ...common, kind: z.literal("compile"), task: text }),
      closedObject({ ...common, kind: z.literal("subgraph"), filter: z.record(z.string(), texts) }),
    ]),
  );
});

export type Case = z.output<ReturnType<typeof caseSchema>>;

const valueSchema = lazy(() =>
  closedObject({
    name: nameSchema,
    cases: z.array(caseSchema()).min(1, "needs at least one case").max(MAX_CASES),
  }),
);

export const suiteSchema = lazy(() =>
  valueSchema().extend({
    id: z.string(),
    /** The project that its queries cover, if not the whole store. */
    project: z.string().optional(),
    actor: z.string(),
    updatedAt: z.string(),
    journalId: z.string(),
  }),
);

export type Suite = z.output<ReturnType<typeof suiteSchema>>;

function toSuite({ id, value, project, actor, updatedAt, journalId }: StoredRecord): Suite {
  return { id, ...valueSchema().parse(value), project, actor, updatedAt, journalId };
}

export function findSuite(graph: Graph, ref: string): Suite {
  return toSuite(graph.records.resolve(FAMILY, ref, "ref"));
}

/** Those in the graph's view, most recently saved first. */
export function listSuites(graph: Graph): Suite[] {
  const { projects } = graph.view;

  return graph.records
    .list(FAMILY)
    .filter(({ project }) => project === undefined || (projects?.includes(project) ?? true))
    .map(toSuite);
}

/** Keeps a suite under its name. A changed one is the next version of the one that had it. */
export async function saveSuite(sent: unknown, context: Context): Promise<Suite> {
  checkDepth(sent);

  const value = parse(valueSchema(), withoutNulls(sent, 1));
  const { name } = value;
  const project = context.caller.scoped ? context.caller.project : undefined;
  const earlier = context
    .read((graph) => graph.records.list(FAMILY, { name }))
    .find((record) => record.project === project);

  const version = { id: earlier?.id, basedOn: earlier?.journalId };
  const outcomes = await context.admit([
    { type: "record", family: FAMILY, ...version, name, project, value },
  ]);

  failIfAny(outcomes.flatMap(({ issues, held, warnings }) => (held ? warnings : issues)));

  return context.read((graph) => findSuite(graph, name));
}
