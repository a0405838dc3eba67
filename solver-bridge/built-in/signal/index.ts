import type { Solver } from "../../../plugins/sdk/index.js";
import { biquad } from "./biquad.js";
import { butterworth } from "./butterworth.js";
import { cordic } from "./cordic.js";
import { crossCorrelation } from "./cross-correlation.js";
import { fft } from "./fft.js";
import { fir } from "./fir.js";
import { firDesign } from "./fir-design.js";
import { goertzel } from "./goertzel.js";
import { resample } from "./resample.js";
import { savitzkyGolay } from "./savitzky-golay.js";
import { welchPsd } from "./welch-psd.js";

export const solvers: Solver[] = [
  fft,
  goertzel,
  welchPsd,
  firDesign,
  fir,
  butterworth,
  biquad,
  savitzkyGolay,
  resample,
  crossCorrelation,
  cordic,
];
