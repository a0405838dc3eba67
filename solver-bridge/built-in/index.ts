import type { Solver } from "../../plugins/sdk/index.js";
import { solvers as control } from "./control/index.js";
import { solvers as estimation } from "./estimation/index.js";
import { solvers as optimisation } from "./optimisation/index.js";
import { solvers as signal } from "./signal/index.js";
import { solvers as statistics } from "./statistics/index.js";

const FAMILIES = { statistics, estimation, signal, control, optimisation };

export const solvers: Solver[] = Object.entries(FAMILIES).flatMap(([family, members]) =>
  members.map((solver) => ({ ...solver, family })),
);
