import * as z from "zod";
import { closedObject, defineSolver, plural } from "../../../plugins/sdk/index.js";
import { judgeErrors, relative, WRONG_SIZE } from "../checks.js";
import { demandOneOf, list, MAX_VALUES } from "../fields.js";
import { at, range } from "../vectors.js";

const MAX_ITERATIONS = 48;
const MAX_ANGLE = 1e9;
const ROUNDING = 2e-14;

const TURN = 2 * Math.PI;
/** What a double lacks of 2π. Over many turns it adds up. */
const TURN_REMAINDER = 2.4492935982947064e-16;

const SHIFTS = range(MAX_ITERATIONS).map((step) => 2 ** -step);
const ANGLES = SHIFTS.map(Math.atan);

interface State {
  x: number;
  y: number;
  z: number;
}

/** Turns (x, y) by ever smaller angles, each way that `anticlockwise` says, and takes them off z. */
function iterate(
  { x, y, z }: State,
  iterations: number,
  anticlockwise: (y: number, z: number) => boolean,
): State {
  let growth = 1;

  for (let step = 0; step < iterations; step++) {
    const sign = anticlockwise(y, z) ? 1 : -1;
    const shift = sign * at(SHIFTS, step);

    [x, y] = [x - shift * y, y + shift * x];
    z -= sign * at(ANGLES, step);
    growth *= 1 + shift * shift;
  }

  return { x: x / Math.sqrt(growth), y: y / Math.sqrt(growth), z };
}

function cosAndSin(angle: number, iterations: number): [number, number] {
  const rest = angle % TURN;
  const reduced = rest - Math.round((angle - rest) / TURN) * TURN_REMAINDER;

  // The steps reach only a little past a quarter turn, so half turns are taken out first.
  const halves = Math.round(reduced / Math.PI);
  const start = { x: halves % 2 === 0 ? 1 : -1, y: 0, z: reduced - halves * Math.PI };
  const { x, y } = iterate(start, iterations, (_, z) => z >= 0);

  return [x, y];
}

function lengthAndAngle([x, y]: [number, number], iterations: number): [number, number] {
  const scale = Math.max(Math.abs(x), Math.abs(y));
  if (scale === 0) return [0, 0];

  const halfTurn = y < 0 ? -Math.PI : Math.PI;
  const start = { x: Math.abs(x) / scale, y: (x < 0 ? -y : y) / scale, z: x < 0 ? halfTurn : 0 };
  const end = iterate(start, iterations, (height) => height < 0);

  return [end.x * scale, end.z];
}

const pair = () => z.tuple([z.number(), z.number()]);

export const cordic = defineSolver({
  name: "cordic",
  version: "1",
  summary: "Cosines and sines of angles, or lengths and angles of points, by shifts and adds",
  contracts: ["tolerance"],
  limit: "1,000,000 angles or points; 48 iterations",
  verifiedBy: "the platform's trigonometry",
  csv: { field: "angles", shape: "vector" },
  example: { angles: [0.5, 3], iterations: 32 },
  input: () =>
    closedObject({
      angles: list(z.number().min(-MAX_ANGLE).max(MAX_ANGLE), MAX_VALUES)
        .optional()
        .describe("In radians"),
      points: list(pair(), MAX_VALUES).optional().describe("[x, y], in place of angles"),
      iterations: z.int().min(1).max(MAX_ITERATIONS).default(40).describe("One bit each"),
    }).transform((problem) => {
      demandOneOf({ angles: problem.angles, points: problem.points });

      return problem;
    }),
  output: () =>
    z.object({
      values: z.array(pair()).describe("[cos, sin] for an angle, [length, angle] for a point"),
    }),
  contract: ({ iterations }) => ({
    kind: "tolerance",
    bound: 2 ** (1 - iterations) + ROUNDING,
    measure: "error on the unit circle",
  }),

  solve({ angles = [], points = [], iterations }) {
    const values = [
      ...angles.map((angle) => cosAndSin(angle, iterations)),
      ...points.map((point) => lengthAndAngle(point, iterations)),
    ];

    return { status: "solved", result: { values } };
  },

  verify({ angles, points = [] }, { values }, contract) {
    if (values.length !== (angles ?? points).length) return WRONG_SIZE;

    const errors = values.flatMap(([first, second], index) => {
      if (angles)
        return [first - Math.cos(at(angles, index)), second - Math.sin(at(angles, index))];

      // Adding 0 turns −0 into 0, which JSON cannot tell from it.
      const [x = 0, y = 0] = points[index]?.map((each) => each + 0) ?? [];
      const length = Math.hypot(x, y);

      return [relative(first - length, length), second - Math.atan2(y, x)];
    });

    return judgeErrors(errors, contract, "the platform's trigonometry");
  },

  describe: ({ angles, iterations }, { values }) =>
    `${plural(values.length, angles ? "angle" : "point")} in ${plural(iterations, "iteration")}`,
});
