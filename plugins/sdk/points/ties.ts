// A note can be tied to code or to a branch. What that means depends on the reader's checkout,
// which is on another machine when the store is on a server.
import { AsyncLocalStorage } from "node:async_hooks";
import * as z from "zod";
import type { Context, Graph, Operation } from "../../../kernel/index.js";
import { defineExtensionPoint, isObject, lazy } from "../../../schemas/index.js";

const reportSchema = lazy(() =>
  z.object({
    /** The project of the reader's folder. */
    project: z.string(),
    /** What the checkout answered to the `checkoutQuestions` of an earlier reply. */
    findings: z.record(
      z.string(),
      z.object({
        stale: z.string().optional(),
        /** Where the code is, if it has moved. */
        now: z.string().optional(),
        hidden: z.boolean().optional(),
        merged: z.boolean().optional(),
        paths: z.array(z.string()).optional(),
      }),
    ),
  }),
);

export type CheckoutReport = z.infer<ReturnType<typeof reportSchema>>;
export type Finding = CheckoutReport["findings"][string];

/** What a cell's ties come to in the reader's checkout. */
export interface Bearing {
  /** A factor for its rank. It is 0 on a branch that the cell is not for. */
  weight: number;
  stale?: string;
  /** The branch that it was limited to is part of the reader's history. */
  merged?: boolean;
  /** For its line's tag. */
  notes: string[];
}

/** Serves one read. */
export interface TieReader {
  bearing(graph: Graph, id: string): Bearing;
  /** The active cells about a file, newest first. Its path is from the checkout's root. */
  about(graph: Graph, path: string): string[];
  /** What only a distant checkout can tell, and its report did not. */
  questions: ReadonlySet<string>;
}

export interface Ties {
  /** Undefined if the store has no tie. */
  reader(report: CheckoutReport | undefined): TieReader | undefined;
  /** Ties a proposal, or each of a batch, to the files of this checkout that it names. */
  tie(proposal: unknown): unknown;
}

export const TIES = defineExtensionPoint<Ties>("ties");

const UNTIED: Bearing = { weight: 1, notes: [] };

/** It follows a read into the plugins that rank and word its lines, whose contexts are their own. */
const reading = new AsyncLocalStorage<TieReader>();

export function bearingOf(graph: Graph, id: string): Bearing {
  return reading.getStore()?.bearing(graph, id) ?? UNTIED;
}

/** False for a note that is limited to another branch. */
export function isOffered(graph: Graph, id: string): boolean {
  return bearingOf(graph, id).weight > 0;
}

export function cellsAbout(graph: Graph, path: string): string[] {
  return reading.getStore()?.about(graph, path) ?? [];
}

/** The same read, within which `bearingOf` and `cellsAbout` go by the reader's checkout. */
export function readsInCheckout<Read extends Operation>(operation: Read): Read {
  const { cli } = operation;

  const added: Pick<Operation, "input" | "fromCheckout" | "run" | "cli"> = {
    cli: { ...cli, withoutFlag: [...(cli?.withoutFlag ?? []), "checkout"] },
    input: () =>
      operation.input().extend({
        checkout: reportSchema().optional().describe("What the reader's checkout says of ties"),
      }),

    async fromCheckout(sent, context) {
      const input = (await operation.fromCheckout?.(sent, context)) ?? sent;
      if (!context.server) return input;

      return { ...input, checkout: { project: context.locate(context.cwd).project, findings: {} } };
    },

    async run({ checkout, ...input }, context) {
      // The past is not compared with today's files.
      const [ties] = input.asOf === undefined ? await context.extensions(TIES) : [];
      const reader = ties?.reader(checkout ? reportSchema().parse(checkout) : undefined);
      if (!reader) return operation.run(input, context);

      const result = await reading.run(reader, () => operation.run(input, context));

      return reader.questions.size > 0 && isObject(result)
        ? { ...result, checkoutQuestions: [...reader.questions] }
        : result;
    },
  };

  return { ...operation, ...added };
}

/** A `fromCheckout` for an operation that takes a `proposal`. */
export async function tiedProposal(input: Record<string, unknown>, context: Context) {
  const [ties] = input.proposal ? await context.extensions(TIES) : [];

  return ties ? { ...input, proposal: ties.tie(input.proposal) } : input;
}
