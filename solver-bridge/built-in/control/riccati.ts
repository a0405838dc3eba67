import { LuDecomposition, Matrix, QrDecomposition } from "ml-matrix";
import { sum } from "../vectors.js";
import { block, blocks, divided, sizeOf, symmetrised } from "./matrices.js";

export interface Regulator {
  A: Matrix;
  B: Matrix;
  Q: Matrix;
  R: Matrix;
  discrete: boolean;
}

const MAX_ITERATIONS = 100;
/** The iteration doubles its digits, so the step that changes this little has all there are. */
const SETTLED = 1e-9;
const MAX_REFINEMENTS = 4;
const REFINED = 1e-13;

/** The matrix with the same eigenvectors, and ±1 by the side of the plane that each eigenvalue is on. */
function signOf(matrix: Matrix): Matrix | undefined {
  let sign = matrix;

  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const factors = new LuDecomposition(sign);
    if (factors.isSingular()) return undefined;

    const logs = factors.upperTriangularMatrix.diag().map((pivot) => Math.log(Math.abs(pivot)));
    const scale = Math.exp(sum(logs) / sign.rows);
    const next = factors
      .solve(Matrix.eye(sign.rows, sign.rows, scale))
      .add(Matrix.div(sign, scale))
      .div(2);
    const change = sizeOf(Matrix.sub(next, sign)) / sizeOf(next);
    if (Number.isNaN(change)) return undefined;

    sign = next;
    if (change <= SETTLED) break;
  }

  return sign;
}

/** P spans the stable half of the Hamiltonian. Cayley's transform makes a discrete one continuous. */
function estimate({ A, B, Q, R, discrete }: Regulator): Matrix | undefined {
  const size = A.rows;
  const [zero, one] = [Matrix.zeros(size, size), Matrix.eye(size)];
  const reach = B.mmul(divided(R, B.transpose()));
  // In these units of cost, the two corners weigh alike.
  const unit = sizeOf(reach) > 0 ? Math.sqrt(sizeOf(Q) / sizeOf(reach)) || 1 / sizeOf(reach) : 1;
  const [G, cost] = [reach.mul(unit), Matrix.div(Q, -unit)];

  const now = blocks([
    [A, zero],
    [cost, one],
  ]);
  const next = blocks([
    [one, G],
    [zero, A.transpose()],
  ]);
  const sign = signOf(
    discrete
      ? divided(Matrix.add(now, next), Matrix.sub(now, next))
      : blocks([
          [A, Matrix.mul(G, -1)],
          [cost, A.transpose().neg()],
        ]),
  )?.add(Matrix.eye(2 * size));

  const factors = sign && new QrDecomposition(block(sign, 0, size, 2 * size, size));
  if (!sign || !factors?.isFullRank()) return undefined;

  return symmetrised(factors.solve(block(sign, 0, 0, 2 * size, size))).mul(-unit);
}

/** The gain that P calls for, and the regulator whose solution is what P still lacks. */
function close({ A, B, Q, R, discrete }: Regulator, P: Matrix) {
  const reached = B.transpose().mmul(P);
  const weight = discrete ? reached.mmul(B).add(R) : R;
  const K = divided(weight, discrete ? reached.mmul(A) : reached);
  const loop = Matrix.sub(A, B.mmul(K));
  const drift = discrete ? loop.transpose().mmul(P).mmul(loop).sub(P) : P.mmul(loop).mul(2);
  const left = symmetrised(K.transpose().mmul(R).mmul(K).add(Q).add(drift));

  return { K, rest: { A: loop, B, Q: left, R: weight, discrete } };
}

/** The stabilising solution of the algebraic Riccati equation, if the iteration finds one. */
export function solveRiccati(regulator: Regulator): { K: Matrix; P: Matrix } | undefined {
  const P = estimate(regulator);
  if (!P) return undefined;

  for (let refinement = 0; refinement < MAX_REFINEMENTS; refinement++) {
    const correction = estimate(close(regulator, P).rest);
    if (!correction) break;

    P.add(correction);
    if (sizeOf(correction) <= REFINED * sizeOf(P)) break;
  }

  return { K: close(regulator, P).K, P };
}
