import type { Solver } from "../../../plugins/sdk/index.js";
import { feedbackArcSet } from "./arcs/solver.js";
import { qp } from "./linear/qp.js";
import { lp, mip } from "./linear/solvers.js";
import { ising, qubo } from "./quadratic/solvers.js";

export const solvers: Solver[] = [lp, mip, qp, qubo, ising, feedbackArcSet];
