import type { Solver } from "../../../plugins/sdk/index.js";
import { discretize } from "./discretize.js";
import { lqr } from "./lqr.js";
import { lyapunov } from "./lyapunov.js";
import { mpc } from "./mpc.js";
import { polePlacement } from "./pole-placement.js";
import { stabilityMargins } from "./stability-margins.js";
import { stepResponse } from "./step-response.js";

export const solvers: Solver[] = [
  lqr,
  lyapunov,
  polePlacement,
  discretize,
  stepResponse,
  stabilityMargins,
  mpc,
];
