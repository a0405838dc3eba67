import type { Solver } from "../../../plugins/sdk/index.js";

export const solvers: Solver[] = [];
