// Poles are placed one, or one pair, at a time, and each is then split off by a rotation. That takes
// any number of inputs and repeated poles, and forms no power of A.
import { Matrix, SingularValueDecomposition } from "ml-matrix";
import { seeded } from "../random.js";
import { range } from "../vectors.js";
import { balance, block, blocks, type Complex, divided, sizeOf } from "./matrices.js";
import { complementOf, orthonormal } from "./reach.js";

/** With several inputs many gains place a pole. The smallest of this many is taken. */
const TRIES = 40;

/** The columns span every [x; u] with (A − pole)·x = B·u. For a pair: its real and then its imaginary part. */
function motionsAt(A: Matrix, B: Matrix, { re, im }: Complex): Matrix {
  const size = A.rows;
  const own = blocks([[Matrix.eye(size, size, -re).add(A), Matrix.mul(B, -1)]]);
  const turn = Matrix.eye(size, own.columns, im);
  const system =
    im === 0
      ? own
      : blocks([
          [own, turn],
          [Matrix.mul(turn, -1), own],
        ]);

  const { rows, columns } = system;
  const square = blocks([[system], [Matrix.zeros(columns - rows, columns)]]);
  const { rightSingularVectors } = new SingularValueDecomposition(square, {
    computeLeftSingularVectors: false,
  });

  return block(rightSingularVectors, 0, rows, columns, columns - rows);
}

/** The gain that gives the pole its own directions, and acts on no other. */
function gainFor(motion: Matrix, states: number, inputs: number) {
  const parts = Matrix.from1DArray(
    motion.rows / (states + inputs),
    states + inputs,
    motion.to1DArray(),
  );
  const [x, u] = [
    block(parts, 0, 0, parts.rows, states),
    block(parts, 0, states, parts.rows, inputs),
  ];
  const directions = orthonormal(x.to2DArray());
  const basis = new Matrix(directions);

  return { directions, gain: divided(x.mmul(basis.transpose()), u).transpose().mmul(basis) };
}

function placeAll(A: Matrix, B: Matrix, [pole, ...others]: Complex[]): Matrix {
  if (!pole) throw new RangeError("There are fewer poles than states.");

  const random = seeded(A.rows);
  const motions = motionsAt(A, B, pole);
  const mixes = range(B.columns > 1 ? TRIES : 1).map(() =>
    Matrix.columnVector(range(motions.columns).map(() => random() - 0.5)),
  );
  const { directions, gain } = mixes
    .map((mix) => gainFor(motions.mmul(mix), A.rows, B.columns))
    .reduce((best, each) => (each.gain.norm() < best.gain.norm() ? each : best));

  if (others.length === 0 || !Number.isFinite(sizeOf(gain))) return gain;

  const rest = complementOf(directions, A.rows);
  const back = rest.transpose();

  return placeAll(back.mmul(A).mmul(rest), back.mmul(B), others).mmul(back).add(gain);
}

/** A gain K that gives A − BK the poles, among which each complex one has its conjugate. */
export function place(A: Matrix, B: Matrix, poles: Complex[]): Matrix {
  const { balanced, units } = balance(A);
  const inputs = B.clone().divColumnVector(units);
  const scale = (sizeOf(balanced) || 1) / sizeOf(inputs);
  const upper = poles.filter(({ im }) => im >= 0);

  return placeAll(balanced, inputs.mul(scale), upper).mul(scale).divRowVector(units);
}
