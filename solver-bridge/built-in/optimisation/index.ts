import type { Solver } from "../../../plugins/sdk/index.js";
import { feedbackArcSet } from "./arcs/solver.js";
import { assignment } from "./assignment/solver.js";
import { qp } from "./convex/qp.js";
import { maxFlow } from "./flows/max-flow.js";
import { minCostFlow } from "./flows/min-cost-flow.js";
import { knapsack } from "./knapsack.js";
import { lp, mip } from "./linear/solvers.js";
import { makespan } from "./makespan/solver.js";
import { ising, qubo } from "./quadratic/solvers.js";
import { setCover } from "./set-cover.js";
import { tsp } from "./tsp/solver.js";

export const solvers: Solver[] = [
  lp,
  mip,
  qp,
  assignment,
  maxFlow,
  minCostFlow,
  knapsack,
  setCover,
  makespan,
  tsp,
  qubo,
  ising,
  feedbackArcSet,
];
