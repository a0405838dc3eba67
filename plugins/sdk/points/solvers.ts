import * as z from "zod";
import { defineExtensionPoint } from "../../../schemas/extension.js";
import { labelSchema } from "../../../schemas/fields.js";
import { lazy } from "../../../schemas/lazy.js";
import { closedObject } from "../../../schemas/parse.js";
import type { Plot } from "./plots.js";

type MaybePromise<Value> = Value | Promise<Value>;

export const SOLVE_PROTOCOL = "recall.solve.v1";

export const CONTRACT_KINDS = ["exact", "tolerance", "heuristic"] as const;

/** It is also a file's name. */
export const solverNameSchema = lazy(() =>
  z.string().regex(/^[a-z][a-z0-9-]{0,63}$/, "expected a name in kebab case, such as `my-solver`"),
);

/** What a result promises. A heuristic one is valid, and says nothing of how good it is. */
export const contractSchema = lazy(() =>
  z.discriminatedUnion("kind", [
    closedObject({ kind: z.literal("exact") }),
    closedObject({
      kind: z.literal("tolerance"),
      bound: z.number().positive(),
      /** The quantity that is at most `bound`, such as "relative residual". */
      measure: labelSchema(200),
    }),
    closedObject({ kind: z.literal("heuristic") }),
  ]),
);

export type Contract = z.infer<ReturnType<typeof contractSchema>>;

export const NO_SOLUTION = ["infeasible", "unbounded", "not_converged"] as const;

export type NoSolution = (typeof NO_SOLUTION)[number];

/** A `certificate` is for the verifier, which must check it. It is not shown or stored. */
export type SolverAnswer<Result = unknown> =
  | { status: "solved"; result: Result; certificate?: unknown }
  | { status: NoSolution; detail?: string; certificate?: unknown };

export const solverAnswerSchema = lazy(() =>
  z.discriminatedUnion("status", [
    z.object({
      status: z.literal("solved"),
      result: z.unknown().nonoptional(),
      certificate: z.unknown().optional(),
    }),
    z.object({
      status: z.enum(NO_SOLUTION),
      detail: z.string().optional(),
      certificate: z.unknown().optional(),
    }),
  ]),
);

/** `partial`: the result is valid, but the verifier could not confirm how good it is. */
export const solverCheckSchema = lazy(() =>
  z.object({
    verdict: z.enum(["verified", "partial", "refuted", "unverifiable"]),
    detail: z.string(),
  }),
);

export type SolverCheck = z.infer<ReturnType<typeof solverCheckSchema>>;

/** The field of the input that a CSV file fills, and with what. */
export const csvTargetSchema = lazy(() =>
  closedObject({
    field: z.string().min(1),
    shape: z.enum(["vector", "matrix", "labels", "edges", "samples"]),
    /** The field that the last column fills, unless the JSON has it. With `samples`, the second sample. */
    last: z.string().min(1).optional(),
  }),
);

export type CsvTarget = z.infer<ReturnType<typeof csvTargetSchema>>;

export interface SolveOptions {
  /** The only source of chance: the same problem and seed must give the same result. */
  seed: number;
  /** Aborted at the deadline. A solver that runs on a thread is stopped without it. */
  signal: AbortSignal;
  /** Says how far the solve is, in a sentence. Call it freely: few are shown, and only if it is long. */
  progress(message: string): void;
}

export interface Solver<Problem = unknown, Result = unknown> {
  /** In kebab case. */
  name: string;
  /** Change it whenever results may change: claims of another version are not reused. */
  version: string;
  summary: string;
  /** The heading that `solver list` puts it under, such as "statistics". */
  family?: string;
  /** The largest problem that it takes, in words: "1,000,000 samples". */
  limit?: string;
  /** The route that `verify` takes, in words: "substitution". */
  verifiedBy?: string;
  /** The kinds that `contract` may return. */
  contracts: readonly Contract["kind"][];
  csv?: CsvTarget;
  /** A small input, for `solver show`. */
  example?: unknown;
  /**
   * The URL of an ES module whose export `solvers` lists this solver. With it, the functions below
   * run on a thread, which is ended at the deadline. Without it they run in the caller's process.
   */
  module?: string;
  /** The fields of the input that a file in the problem's own format holds, for `--file`. */
  readFile?(text: string): MaybePromise<Record<string, unknown>>;
  /** What it parses to is the problem, which must be JSON. Equal problems share a claim. */
  input(): z.ZodType<Problem>;
  output(): z.ZodType<Result>;
  /** The promise for this problem, made before it is solved. */
  contract(problem: Problem): Contract;
  solve(problem: Problem, options: SolveOptions): MaybePromise<SolverAnswer<Result>>;
  /** Must trust nothing in the result, and reach its verdict by another route than `solve`. */
  verify(
    problem: Problem,
    result: Result,
    contract: Contract,
    certificate?: unknown,
  ): MaybePromise<SolverCheck>;
  /** Without it, an answer that there is no solution is reported but never becomes a claim. */
  verifyNoSolution?(
    problem: Problem,
    status: "infeasible" | "unbounded",
    certificate?: unknown,
  ): MaybePromise<SolverCheck>;
  /** A few words for the claim's title. They must not call the result optimal. */
  describe?(problem: Problem, result: Result): string;
  /** The picture of a verified result, for `--plot`. */
  plot?(problem: Problem, result: Result): Plot;
}

export function defineSolver<Problem, Result>(
  solver: Solver<Problem, Result>,
): Solver<Problem, Result> {
  return solver;
}

export const SOLVERS = defineExtensionPoint<Solver[]>("solvers");

export const MAX_SOLVE_MS = 3_600_000;

const MIB = 1024 * 1024;

/** `recall.solver.v1`: a program that speaks SOLVE_PROTOCOL. */
export const externalSolverSchema = lazy(() => {
  const command = z.tuple([z.string().min(1)], z.string(), {
    error: 'expected a list of words, such as ["python3", "solve.py"]',
  });
  const jsonSchema = z.record(z.string(), z.json());

  return closedObject({
    schemaVersion: z.literal("recall.solver.v1").optional(),
    name: solverNameSchema(),
    version: labelSchema(64),
    summary: labelSchema(200).optional(),
    command,
    /** The solver whose problems it takes, and whose verifier judges it. */
    solves: solverNameSchema().optional(),
    contract: contractSchema().optional(),
    input: jsonSchema.optional(),
    output: jsonSchema.optional(),
    verifier: command.optional(),
    csv: csvTargetSchema().optional(),
    timeoutMs: z.int().min(1).max(MAX_SOLVE_MS).default(60_000),
    maxOutputBytes: z
      .int()
      .min(1)
      .max(64 * MIB)
      .default(16 * MIB),
  });
});

export type ExternalSolver = z.output<ReturnType<typeof externalSolverSchema>>;
