import type { Solver } from "../../plugins/sdk/index.js";
import { feedbackArcSet } from "./arcs/solver.js";
import { conjugateGradient } from "./conjugate-gradient.js";
import { cordic } from "./cordic.js";
import { countMin } from "./count-min.js";
import { kalman } from "./kalman/solver.js";
import { lp, mip } from "./linear/solvers.js";
import { ising, qubo } from "./quadratic/solvers.js";
import { biquad } from "./signal/biquad.js";
import { fir } from "./signal/fir.js";
import { goertzel } from "./signal/goertzel.js";

export const solvers: Solver[] = [
  kalman,
  fir,
  biquad,
  goertzel,
  cordic,
  countMin,
  conjugateGradient,
  qubo,
  ising,
  feedbackArcSet,
  lp,
  mip,
];
