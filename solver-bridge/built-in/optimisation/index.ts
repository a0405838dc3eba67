import type { Solver } from "../../../plugins/sdk/index.js";
import { feedbackArcSet } from "./arcs/solver.js";
import { lp, mip } from "./linear/solvers.js";
import { ising, qubo } from "./quadratic/solvers.js";

export const solvers: Solver[] = [lp, mip, qubo, ising, feedbackArcSet];
