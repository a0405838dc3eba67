import type { Solver } from "../../../plugins/sdk/index.js";
import { conjugateGradient } from "./conjugate-gradient.js";
import { countMin } from "./count-min.js";
import { holtWinters } from "./holt-winters/solver.js";
import { hyperloglog } from "./hyperloglog.js";
import { rtsSmoother } from "./kalman/smoother.js";
import { kalman } from "./kalman/solver.js";
import { recursiveLeastSquares } from "./least-squares/recursive.js";
import { leastSquares } from "./least-squares/solver.js";
import { quantiles } from "./quantiles.js";
import { theilSen } from "./theil-sen.js";
import { viterbi } from "./viterbi.js";

export const solvers: Solver[] = [
  leastSquares,
  recursiveLeastSquares,
  theilSen,
  conjugateGradient,
  kalman,
  rtsSmoother,
  holtWinters,
  viterbi,
  quantiles,
  countMin,
  hyperloglog,
];
