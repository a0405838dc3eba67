import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import * as z from "zod";
import { closedObject } from "../../../../plugins/sdk/index.js";
import {
  demandAtMost,
  demandLength,
  demandShape,
  denseMatrix,
  invalid,
  list,
  MAX_VALUES,
  vector,
} from "../../fields.js";
import { asRow } from "./rows.js";

const MAX_DIMENSION = 32;
const MAX_STEPS = 100_000;
const ROUNDING = 1e-12;

const column = () => z.union([z.number().transform((value) => [value]), vector(MAX_DIMENSION)]);
const matrix = () =>
  z.union([z.number().transform((value) => [[value]]), denseMatrix(MAX_DIMENSION)]);

/** Judged as a correlation matrix, so that the variables' units play no part. */
function demandCovariance(field: string, values: number[][], definite: boolean): void {
  const given = new Matrix(values);
  const scales = given.diag().map((variance) => Math.sqrt(Math.abs(variance)) || 1);
  const scaled = given.divRowVector(scales).divColumnVector(scales);

  if (Matrix.sub(scaled, scaled.transpose()).abs().max() > ROUNDING) {
    invalid(field, "must be symmetric");
  }

  const { realEigenvalues } = new EigenvalueDecomposition(scaled, { assumeSymmetric: true });

  if (!(Math.min(...realEigenvalues) > (definite ? ROUNDING : -ROUNDING))) {
    invalid(field, `must be positive ${definite ? "definite" : "semidefinite"}`);
  }
}

/** A number stands for a vector or a matrix of one entry. */
export const modelSchema = () =>
  closedObject({
    measurements: list(column(), MAX_STEPS).describe("z: one for each step, after its prediction"),
    transition: matrix().describe("F"),
    observation: matrix().describe("H"),
    processNoise: matrix().describe("Q"),
    measurementNoise: matrix().describe("R"),
    initialState: column(),
    initialCovariance: matrix(),
  }).transform((model) => {
    const { measurements, initialState, observation } = model;
    const [states, outputs] = [initialState.length, observation.length];

    for (const field of ["transition", "processNoise", "initialCovariance"] as const) {
      demandShape(field, model[field], states, states);
    }

    demandShape("observation", observation, outputs, states);
    demandShape("measurementNoise", model.measurementNoise, outputs, outputs);
    for (const [step, each] of measurements.entries()) {
      demandLength(`measurements.${step}`, each, outputs);
    }

    demandAtMost(measurements.length * states ** 2, MAX_VALUES, "Steps × states²");
    demandCovariance("processNoise", model.processNoise, false);
    demandCovariance("initialCovariance", model.initialCovariance, false);
    demandCovariance("measurementNoise", model.measurementNoise, true);

    return model;
  });

export type Model = z.output<ReturnType<typeof modelSchema>>;

export const inRows = (model: Model): Model => ({
  measurements: model.measurements.map(asRow),
  transition: model.transition.map(asRow),
  observation: model.observation.map(asRow),
  processNoise: model.processNoise.map(asRow),
  measurementNoise: model.measurementNoise.map(asRow),
  initialState: asRow(model.initialState),
  initialCovariance: model.initialCovariance.map(asRow),
});

export const estimatesSchema = () =>
  z.object({
    states: z.array(z.array(z.number())).describe("After each measurement"),
    covariances: z.array(z.array(z.array(z.number()))),
  });

export type Estimates = z.output<ReturnType<typeof estimatesSchema>>;
