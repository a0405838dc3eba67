import * as z from "zod";
import type { Solver } from "../plugins/sdk/index.js";
import type { Details, Listing } from "./shapes.js";
import { directSteps, type Steps } from "./steps.js";
import { threadSteps } from "./threads.js";

/** A solver as the bridge uses it, whether it is a plugin's code or another program. */
export interface Entry {
  listing: Listing;
  /** The longest that a run may take, if the operator has said. */
  timeoutMs?: number;
  shapes(): Omit<Details, keyof Listing>;
  steps(signal: AbortSignal, timeoutMs: number): Steps;
}

export function entryOf(solver: Solver): Entry {
  const { name, version, summary, contracts, csv, example, module } = solver;

  return {
    listing: { name, version, summary, contracts: [...contracts], external: false },
    shapes: () => ({
      input: z.toJSONSchema(solver.input(), { io: "input", unrepresentable: "any" }),
      output: z.toJSONSchema(solver.output(), { unrepresentable: "any" }),
      csv,
      example,
    }),
    steps: (signal) => (module ? threadSteps(module, name, signal) : directSteps(solver, signal)),
  };
}
