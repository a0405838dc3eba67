import { oracleSuite } from "../../../testing/oracles.js";
import { chance } from "../../../testing/solver.js";
import { verifierSuite } from "../../../testing/verifiers.js";
import { solvers } from "./index.js";

const random = chance(1);

oracleSuite(new URL("oracle.py", import.meta.url), {
  fir: { problems: { "a prime length": { signal: random.vector(101), taps: random.vector(7) } } },
});

verifierSuite(solvers);
