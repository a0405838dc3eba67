import type { Solver } from "../../../plugins/sdk/index.js";
import { conjugateGradient } from "./conjugate-gradient.js";
import { countMin } from "./count-min.js";
import { kalman } from "./kalman/solver.js";

export const solvers: Solver[] = [kalman, conjugateGradient, countMin];
