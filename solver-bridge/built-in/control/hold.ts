// What a system does over one step while its input is held: e to the power [[A, B], [0, 0]]·dt.
import { Matrix } from "ml-matrix";
import { block, blocks, divided, sizeOf } from "./matrices.js";

/** e^X − 1 for an X of norm at most ½. Without the 1, a slow mode keeps its digits beside a fast one. */
type Growth = (small: Matrix) => Matrix;

/** Padé's approximant of degree 6, for the solvers. */
export const byPade: Growth = (small) => {
  const one = (factor: number) => Matrix.eye(small.rows, small.rows, factor);
  const square = small.mmul(small);
  const fourth = square.mmul(square);

  const odd = small.mmul(one(332_640).add(Matrix.mul(square, 10_080)).add(Matrix.mul(fourth, 42)));
  const even = fourth.mmul(one(840).add(square)).add(square.mul(75_600)).add(one(665_280));

  return divided(even.sub(odd), odd.mul(2));
};

const TAYLOR_TERMS = 12;

/** The series, for their verifiers. */
export const byTaylor: Growth = (small) => {
  let rest = Matrix.div(small, TAYLOR_TERMS);
  for (let term = TAYLOR_TERMS - 1; term > 0; term--) rest = small.mmul(rest).add(small).div(term);

  return rest;
};

export function hold(A: Matrix, B: Matrix, dt: number, growthOf: Growth): { A: Matrix; B: Matrix } {
  const [states, inputs] = [A.rows, B.columns];
  // Beyond this the norm is infinite, and the result is no number anyway.
  const halvings = Math.min(Math.max(0, Math.ceil(Math.log2(2 * A.norm() * dt))), 1024);
  const whole = blocks([[A, B], [Matrix.zeros(inputs, states + inputs)]]);
  const growth = growthOf(whole.mul(dt / 2 ** halvings));

  let change = block(growth, 0, 0, states, states);
  let step = Matrix.eye(states).add(change);
  const gain = block(growth, 0, states, states, inputs);

  for (let doubling = 0; doubling < halvings; doubling++) {
    gain.add(step.mmul(gain));

    // Once every mode has died away, it is the step that has the digits.
    if (states * sizeOf(step) < 0.5) {
      step = step.mmul(step);
    } else {
      change = change.mmul(change).add(change.mul(2));
      step = Matrix.eye(states).add(change);
    }
  }

  return { A: step, B: gain };
}
