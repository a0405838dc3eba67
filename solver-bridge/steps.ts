import type * as z from "zod";
import {
  type Contract,
  contractSchema,
  fail,
  fieldName,
  type Solver,
  type SolverAnswer,
  type SolverCheck,
  solverAnswerSchema,
  solverCheckSchema,
} from "../plugins/sdk/index.js";
import { withFile } from "./file.js";
import { toSvg } from "./plot/svg.js";
import { assemble, findNonFinite, parseProblem, type RawInput } from "./problem.js";
import type { Details, Listing } from "./shapes.js";

export interface Posed {
  problem: unknown;
  contract: Contract;
  /** What the caller should know about how the input was read. */
  notices: string[];
}

export interface Judged {
  /** With the result as the output schema parsed it. */
  answer: SolverAnswer;
  check: SolverCheck;
  description?: string;
}

/** A run, in the parts that may happen here, on a thread or in another program. */
export interface Steps {
  pose(input: RawInput): Promise<Posed>;
  solve(posed: Posed, seed: number): Promise<SolverAnswer>;
  judge(posed: Posed, answer: SolverAnswer): Promise<Judged>;
  /** A verified result as SVG, if the solver has a picture. */
  draw?(posed: Posed, result: unknown): Promise<string>;
}

export interface Cost {
  solveMs: number;
  verifyMs: number;
}

/** What the steps tell while they run. */
export interface Watcher {
  progress(message: string): void;
  /** The time in the solver's own code, without that of passing the problem around. */
  spent(cost: Partial<Cost>): void;
}

const UNWATCHED: Watcher = { progress() {}, spent() {} };

/** A solver as the bridge uses it, whether it is a plugin's code or another program. */
export interface Entry {
  listing: Listing;
  /** The longest that a run may take, if the operator has said. */
  timeoutMs?: number;
  shapes(): Omit<Details, keyof Listing>;
  steps(signal: AbortSignal, timeoutMs: number, watcher: Watcher): Steps;
}

/** A mistake in what a solver hands back is the solver's, never the caller's. */
export function parseReply<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;

  const [first] = parsed.error.issues;
  const place = fieldName(first?.path ?? []);

  return fail(
    "solver_failed",
    `The ${what} is malformed${place ? ` at ${place}` : ""}: ${first?.message}.`,
  );
}

export function parseAnswer(reply: unknown): SolverAnswer {
  const answer = parseReply(solverAnswerSchema(), reply, "answer");
  const overflow = answer.status === "solved" && findNonFinite(answer.result);
  if (!overflow) return answer;

  const detail = `${fieldName(["result", ...overflow])} grew past what a number can hold`;

  return { status: "not_converged", detail };
}

export const NOTHING_TO_CHECK: SolverCheck = {
  verdict: "unverifiable",
  detail: "there is no result to check",
};

export function directSteps(
  solver: Solver,
  signal: AbortSignal,
  { progress, spent }: Watcher = UNWATCHED,
): Steps {
  async function timed<Value>(part: keyof Cost, work: () => Value): Promise<Awaited<Value>> {
    const start = performance.now();
    const value = await work();
    spent({ [part]: performance.now() - start });

    return value;
  }

  const plot = solver.plot?.bind(solver);

  return {
    async pose(raw) {
      const { input, notices } = await assemble(await withFile(raw, solver), solver.csv);
      const problem = parseProblem(solver.input(), input);
      const contract = parseReply(contractSchema(), solver.contract(problem), "contract");

      if (!solver.contracts.includes(contract.kind)) {
        fail(
          "solver_failed",
          `The solver promised \`${contract.kind}\`, which it does not declare.`,
        );
      }

      return { problem, contract, notices };
    },

    solve: async ({ problem }, seed) =>
      parseAnswer(await timed("solveMs", () => solver.solve(problem, { seed, signal, progress }))),

    draw: plot && (async ({ problem }, result) => toSvg(plot(problem, result))),

    async judge({ problem, contract }, answer) {
      if (answer.status !== "solved") {
        const { status } = answer;

        if (status === "not_converged" || !solver.verifyNoSolution) {
          return { answer, check: NOTHING_TO_CHECK };
        }

        const check = await timed("verifyMs", () =>
          solver.verifyNoSolution?.(problem, status, answer.certificate),
        );

        return { answer, check: parseReply(solverCheckSchema(), check, "verdict") };
      }

      const result = parseReply(solver.output(), answer.result, "result");
      const reply = await timed("verifyMs", () =>
        solver.verify(problem, result, contract, answer.certificate),
      );
      const check = parseReply(solverCheckSchema(), reply, "verdict");
      const description =
        check.verdict === "refuted" ? undefined : solver.describe?.(problem, result);

      return { answer: { status: "solved", result }, check, description };
    },
  };
}
