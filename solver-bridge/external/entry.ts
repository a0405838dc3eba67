import { isDeepStrictEqual } from "node:util";
import {
  type Contract,
  clip,
  didYouMean,
  fail,
  schemaProblem,
  solverCheckSchema,
} from "../../plugins/sdk/index.js";
import { assemble } from "../problem.js";
import {
  type Entry,
  NOTHING_TO_CHECK,
  parseAnswer,
  parseReply,
  type Steps,
  type Watcher,
} from "../steps.js";
import { exchange } from "./protocol.js";
import type { Registration } from "./registry.js";

const PROBLEM_LENGTH = 500;

/** All that a solver declares besides the solving itself. */
interface Judging extends Pick<Entry, "shapes"> {
  contracts: Contract["kind"][];
  summary: string;
  steps(signal: AbortSignal, timeoutMs: number, watcher: Watcher): Omit<Steps, "solve">;
}

function refuse(field: string, cause: string): never {
  return fail("invalid_input", `manifest.${field}: ${cause}`, { field: `manifest.${field}` });
}

/** The schemas and the verifier of the solver that the manifest names in `solves`. */
function borrowed({ manifest }: Registration, solves: string, entries: Entry[]): Judging {
  const names = entries.map((entry) => entry.listing.name);
  const base =
    entries[names.indexOf(solves)] ??
    refuse("solves", `no built-in or plugin's solver has that name.${didYouMean(solves, names)}`);
  const { contract } = manifest;
  const { contracts, summary } = base.listing;

  for (const field of ["input", "output", "verifier", "csv"] as const) {
    if (manifest[field]) refuse(field, `comes from \`${solves}\`, so leave it out`);
  }

  // A verifier knows how to confirm only the promises that its own solver makes.
  if (contract && !(contract.kind === "heuristic" && contracts.includes("heuristic"))) {
    refuse("contract", `leave it out, to promise what \`${solves}\` does`);
  }

  return {
    contracts: contract ? [contract.kind] : contracts,
    summary,
    shapes: base.shapes,
    steps(signal, timeoutMs, watcher) {
      const { pose, judge, draw } = base.steps(signal, timeoutMs, watcher);

      return {
        judge,
        draw,
        pose: contract ? async (raw) => ({ ...(await pose(raw)), contract }) : pose,
      };
    },
  };
}

function declared(registration: Registration): Judging {
  const { manifest } = registration;
  const missing = (field: string): never => refuse(field, "is required without `solves`");
  const {
    verifier = missing("verifier"),
    contract = missing("contract"),
    input: inputSchema = missing("input"),
    output: outputSchema = missing("output"),
    csv,
  } = manifest;

  if (isDeepStrictEqual(verifier, manifest.command)) {
    refuse("verifier", "must be another command than the solver");
  }

  return {
    contracts: [contract.kind],
    summary: manifest.name,
    shapes: () => ({ input: inputSchema, output: outputSchema, csv }),
    steps: (signal) => ({
      async pose(raw) {
        const { input: problem, notices } = await assemble(raw, csv);
        const fault = await schemaProblem(inputSchema, problem, "input");
        if (fault) fail("invalid_input", clip(fault, PROBLEM_LENGTH), { field: "input" });

        return { problem, contract, notices };
      },

      async judge({ problem }, answer) {
        if (answer.status !== "solved") return { answer, check: NOTHING_TO_CHECK };

        const { result } = answer;
        const fault = await schemaProblem(outputSchema, result, "result");
        if (fault)
          fail("solver_failed", `The result is malformed: ${clip(fault, PROBLEM_LENGTH)}.`);

        const request = { action: "verify", contract, problem, result } as const;
        const reply = await exchange(registration, verifier, request, signal);

        return { answer, check: parseReply(solverCheckSchema(), reply, "verdict") };
      },
    }),
  };
}

/** Throws if the manifest does not add up to a solver with a verifier. */
export function externalEntry(registration: Registration, entries: Entry[]): Entry {
  const { name, version, summary, solves, command, timeoutMs } = registration.manifest;
  const judging = solves ? borrowed(registration, solves, entries) : declared(registration);
  const { contracts, shapes } = judging;

  return {
    listing: {
      name,
      version,
      summary: summary ?? judging.summary,
      family: "external",
      contracts,
      external: true,
    },
    timeoutMs,
    shapes,
    steps: (signal, timeoutMs, watcher) => ({
      ...judging.steps(signal, timeoutMs, watcher),

      async solve({ problem, contract }, seed) {
        const request = { action: "solve", seed, timeoutMs, contract, problem } as const;

        return parseAnswer(await exchange(registration, command, request, signal));
      },
    }),
  };
}
