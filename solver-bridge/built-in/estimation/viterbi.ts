import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, refuted, relative, verified, WRONG_SIZE } from "../checks.js";
import { demandAtMost, demandShape, invalid, list, MAX_VALUES, mismatch } from "../fields.js";
import { indexed, panel } from "../pictures.js";
import { at, sum } from "../vectors.js";

const MAX_STATES = 256;
const MAX_SYMBOLS = 4096;
const MAX_WORK = 1e9;
/** Probabilities are often typed to a few places. */
const ROUNDED = 0.011;

const chances = (max: number) => list(z.number().min(0).max(1), max);

function demandWhole(field: string, row: number[]): void {
  if (Math.abs(sum(row) - 1) > ROUNDED) invalid(field, "must add up to 1");
}

const problemSchema = () =>
  closedObject({
    observations: list(z.int().min(0), MAX_VALUES).describe("Symbols, counted from 0"),
    initial: chances(MAX_STATES).describe("The chance of each state at the first observation"),
    transition: list(chances(MAX_STATES), MAX_STATES).describe(
      "From the row's state to the column's",
    ),
    emission: list(chances(MAX_SYMBOLS), MAX_STATES).describe(
      "Of the column's symbol in the row's state",
    ),
  }).transform((problem) => {
    const { observations, initial, transition, emission } = problem;
    const [states, symbols] = [initial.length, emission[0]?.length ?? 0];
    const unknown = observations.findIndex((symbol) => symbol >= symbols);

    demandShape("transition", transition, states, states);
    demandShape("emission", emission, states, symbols);
    demandAtMost(observations.length * states ** 2, MAX_WORK, "Observations × states²");
    if (unknown >= 0)
      mismatch(`observations.${unknown}`, `is not one of the ${symbols} symbols, counting from 0`);

    demandWhole("initial", initial);
    for (const [i, row] of transition.entries()) demandWhole(`transition.${i}`, row);
    for (const [i, row] of emission.entries()) demandWhole(`emission.${i}`, row);

    return problem;
  });

type Problem = z.output<ReturnType<typeof problemSchema>>;

function inLogs({ initial, transition, emission }: Problem) {
  const logs = (values: number[]) => new Float64Array(values).map(Math.log);

  return {
    start: logs(initial),
    moves: logs(transition.flat()),
    emits: logs(emission.flat()),
    symbols: emission[0]?.length ?? 0,
  };
}

/** The best log probability of any path, from the last observation back, with no path kept. */
function bestFromTheEnd(problem: Problem): number {
  const { start, moves, emits, symbols } = inLogs(problem);
  const { observations } = problem;
  const states = start.length;
  const [ahead, here] = [new Float64Array(states), new Float64Array(states)];

  for (let step = observations.length - 1; step >= 0; step--) {
    const symbol = observations[step] ?? 0;
    for (let i = 0; i < states; i++) here[i] = (ahead[i] ?? 0) + (emits[i * symbols + symbol] ?? 0);

    for (let i = 0; i < states; i++) {
      let best = -Infinity;

      for (let j = 0; j < states; j++) {
        const score = (moves[i * states + j] ?? 0) + (here[j] ?? 0);
        if (score > best) best = score;
      }

      ahead[i] = best;
    }
  }

  return Math.max(...here.map((score, i) => score + at(start, i)));
}

export const viterbi = defineSolver({
  name: "viterbi",
  version: "1",
  summary: "The likeliest states of a hidden Markov model",
  contracts: ["tolerance"],
  limit: "256 states; 4,096 symbols; 1,000,000 observations; 10⁹ observations × states²",
  verifiedBy: "the path's own probability, and the best from the end backwards",
  csv: { field: "observations", shape: "vector" },
  example: {
    observations: [0, 0, 1, 1, 1],
    initial: [0.9, 0.1],
    transition: [
      [0.9, 0.1],
      [0.2, 0.8],
    ],
    emission: [
      [0.95, 0.05],
      [0.3, 0.7],
    ],
  },
  input: problemSchema,
  output: () =>
    z.object({
      path: z.array(z.int().min(0)).describe("A state for each observation, counted from 0"),
      logProbability: z.number().describe("Of the path and the observations together"),
    }),
  contract: () => ({ kind: "tolerance", bound: 1e-9, measure: "relative gap in log probability" }),

  solve(problem) {
    const { start, moves, emits, symbols } = inLogs(problem);
    const { observations } = problem;
    const states = start.length;
    const cameFrom = new Uint8Array(states * observations.length);
    const [before, scores] = [new Float64Array(states), start];

    for (const [step, symbol] of observations.entries()) {
      before.set(scores);

      for (let j = 0; j < states; j++) {
        let best = step === 0 ? (before[j] ?? 0) : -Infinity;

        for (let i = 0; i < states && step > 0; i++) {
          const score = (before[i] ?? 0) + (moves[i * states + j] ?? 0);
          if (score <= best) continue;

          best = score;
          cameFrom[step * states + j] = i;
        }

        scores[j] = best + (emits[j * symbols + symbol] ?? 0);
      }
    }

    const logProbability = Math.max(...scores);
    if (logProbability === -Infinity)
      return { status: "infeasible", detail: "no path of states can give these observations" };

    const path = [scores.indexOf(logProbability)];
    for (let step = observations.length - 1; step > 0; step--)
      path.push(cameFrom[step * states + (path.at(-1) ?? 0)] ?? 0);

    return { status: "solved", result: { path: path.reverse(), logProbability } };
  },

  verify(problem, { path, logProbability }, contract) {
    const { start, moves, emits, symbols } = inLogs(problem);
    const { observations } = problem;
    if (path.length !== observations.length) return WRONG_SIZE;
    if (path.some((state) => state >= start.length))
      return refuted("the path has a state that the model lacks");

    const own = path.reduce((total, state, step) => {
      const entering =
        step === 0 ? start[state] : moves[(path[step - 1] ?? 0) * start.length + state];

      return total + (entering ?? 0) + (emits[state * symbols + (observations[step] ?? 0)] ?? 0);
    }, 0);
    const errors = [own, bestFromTheEnd(problem)].map((found) =>
      relative(found - logProbability, 1 + Math.abs(logProbability)),
    );

    return judgeErrors(errors, contract, "working backwards");
  },

  verifyNoSolution: (problem, status) =>
    status === "infeasible" && bestFromTheEnd(problem) === -Infinity
      ? verified("working backwards, every path has probability 0")
      : refuted("the probability of the likeliest path is neither 0 nor unbounded"),

  describe: (_, { path }) =>
    `ends in state ${path.at(-1)} after ${plural(path.length, "observation")}`,

  plot: ({ observations }, { path }) => ({
    title: "The likeliest states",
    panels: [
      panel("Step", "Symbol", indexed("observed", observations, { style: "points" })),
      panel("Step", "State", indexed("state", path, { style: "steps" })),
    ],
  }),
});
