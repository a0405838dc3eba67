import type { Solver } from "../../../plugins/sdk/index.js";
import { biquad } from "./biquad.js";
import { cordic } from "./cordic.js";
import { fir } from "./fir.js";
import { goertzel } from "./goertzel.js";

export const solvers: Solver[] = [fir, biquad, goertzel, cordic];
