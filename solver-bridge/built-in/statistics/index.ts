import type { Solver } from "../../../plugins/sdk/index.js";
import { changePoints } from "./change-points/solver.js";
import { kolmogorovSmirnov } from "./kolmogorov-smirnov/solver.js";
import { mannWhitney } from "./mann-whitney.js";
import { sequentialTest } from "./sequential-test/solver.js";
import { twoProportions } from "./two-proportions.js";
import { welchT } from "./welch-t.js";

export const solvers: Solver[] = [
  mannWhitney,
  welchT,
  twoProportions,
  kolmogorovSmirnov,
  sequentialTest,
  changePoints,
];
