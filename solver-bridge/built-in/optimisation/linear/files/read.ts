import type { DetachedModelData, Hessian, SparseMatrix } from "highs";
import type { Entry } from "../../../fields.js";
import { at, range } from "../../../vectors.js";
import { OPTIONS, startHighs } from "../highs.js";
import { screenCplex } from "./cplex.js";
import { screenMps } from "./mps.js";
import { quoted, refuse, type Screened } from "./source.js";

const STARTS_AS_MPS = /^\s*(?:\*|(?:NAME|ROWS|OBJSENSE|OBJNAME)\s)/i;
const COMPLAINT = /^(?:WARNING|ERROR): +(.*)/;
/** These change nothing in the model. Every other warning means that a part of the file was dropped. */
const HARMLESS = /inconsistent bounds|values summed|summing them|No objective row/;

function entriesIn({ starts, indices, values }: SparseMatrix | Hessian): Entry[] {
  return range(starts.length - 1).flatMap((row) =>
    range(at(starts, row + 1) - at(starts, row)).map((offset): Entry => {
      const index = at(starts, row) + offset;

      return [row, at(indices, index), at(values, index)];
    }),
  );
}

/** By a HiGHS of its own, since a file that it cannot parse can leave it broken. */
async function parse({ format, data, names }: Screened) {
  const complaints: string[] = [];

  const highs = await startHighs((line) => {
    const [, complaint] = COMPLAINT.exec(line) ?? [];
    if (complaint && !HARMLESS.test(complaint) && complaints.length === 0)
      complaints.push(complaint);
  });

  const model = highs.createModel();
  let read: DetachedModelData | undefined;

  try {
    model.options.set({ ...OPTIONS, output_flag: true });
    model.readModel({ format, data });
    read = model.getModel("csr");
  } catch {
    complaints.push(`it is not valid ${format === "mps" ? "MPS" : "CPLEX LP"}`);
  }

  const [complaint] = complaints;
  if (!read || complaint)
    refuse(`cannot be read whole by HiGHS: ${names.restore(complaint ?? "")}`);

  return { ...read, names: range(read.numCols).map((j) => names.restore(model.getColName(j))) };
}

/** An MPS or CPLEX LP file, as the input of the solver that is named. */
export async function readProgram(
  text: string,
  solver: "lp" | "mip" | "qp",
): Promise<Record<string, unknown>> {
  if (text.trim() === "") refuse("is empty");

  const model = await parse(STARTS_AS_MPS.test(text) ? screenMps(text) : screenCplex(text));
  const { names, hessian } = model;
  const integer = range(model.numCols).filter((j) => at(model.integrality, j) > 0);
  const [whole] = integer;
  const squares = (hessian ? entriesIn(hessian) : []).filter(([, , value]) => value !== 0);

  if (names.length === 0) refuse("has no variables");
  if (squares.length > 0 && whole !== undefined) {
    refuse("has both whole variables and a quadratic objective, which no solver takes");
  }

  if (squares.length > 0 && solver !== "qp") refuse("has a quadratic objective. Run `qp` on it");
  if (whole !== undefined && solver !== "mip") {
    refuse(`has whole variables, such as ${quoted(names[whole] ?? "")}. Run \`mip\` on it`);
  }

  const bounds = (values: Float64Array, none: number) =>
    Array.from(values, (value) => (value === none ? null : value));

  return {
    sense: model.sense < 0 ? "maximize" : "minimize",
    objective: Array.from(model.colCost),
    constant: model.offset + 0,
    entries: entriesIn(model.matrix),
    rowLower: bounds(model.rowLower, Number.NEGATIVE_INFINITY),
    rowUpper: bounds(model.rowUpper, Number.POSITIVE_INFINITY),
    lower: bounds(model.colLower, Number.NEGATIVE_INFINITY),
    upper: bounds(model.colUpper, Number.POSITIVE_INFINITY),
    names,
    ...(solver === "mip" && { integer }),
    // HiGHS keeps one triangle.
    ...(solver === "qp" && {
      quadraticEntries: squares.map(([i, j, value]) => [i, j, i === j ? value : 2 * value]),
    }),
  };
}
