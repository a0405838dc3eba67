// The two files of a comparison. Whatever might make a bad canary look good is refused.
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { CSV_BYTES, fail, loadCsvReader, RecallError, readText } from "../../plugins/sdk/index.js";
import type { CompareInput, Measure } from "./input.js";

const ERRORS = /^(?:errors?|fail(?:ures|ed)|5xx)(?:[ _-]?count)?$/i;
const REQUESTS = /^(?:total[ _-]?)?(?:requests?|total|trials|attempts)(?:[ _-]?count)?$/i;
const LATENCY = /latenc|duration|elapsed|response.?time/i;
const NO_LATENCY =
  /^(?:errors?|fail|requests$|count$|(?:http.?|response.?)?(?:status|code)|success|timestamp)/i;
/** A candidate that is this many times as fast is in another unit, or is not doing the work. */
const TOO_FAST = 100;
const RUNNING_TOTAL_ROWS = 3;

type Side = "baseline" | "candidate";

export type Data = number[] | { events: number; trials: number };

export const measureOf = (data: Data): Measure => (Array.isArray(data) ? "latency" : "errors");

function refuse(message: string, remedy: string): never {
  return fail("invalid_input", message, { remedy });
}

function countColumns(names: string[]): string[] {
  const found = [ERRORS, REQUESTS].map((pattern) => names.filter((name) => pattern.test(name)));

  return found.every(({ length }) => length === 1) ? found.flat() : [];
}

function chosenFrom(names: string[], measure?: Measure): string[] {
  const latencies = measure === "errors" ? [] : names.filter((name) => LATENCY.test(name));
  const counts = measure === "latency" ? [] : countColumns(names);

  if (latencies.length > 0 && counts.length > 0) {
    refuse(
      "The CSV has both latencies and error counts.",
      "Choose with --measure, and compare each in turn.",
    );
  }

  return latencies.length === 1 ? latencies : counts;
}

/** Rows of errors and requests, or of one request each, with 1 for an error. */
function countsIn(rows: number[][]): Data {
  const counts = rows.map(([events = 0, trials = 1]) => ({ events, trials }));
  const isCount = (value: number): boolean => Number.isInteger(value) && value >= 0;

  if (
    (rows[0]?.length ?? 0) > 2 ||
    !counts.every(({ events, trials }) => isCount(events) && isCount(trials - events))
  ) {
    refuse(
      "A row must be a whole number of errors, and then of requests, which are no fewer.",
      "Name the two with --column, errors first. Or give a row for each request: 1 for an error, and otherwise 0.",
    );
  }

  const onlyRises = counts.every(
    ({ events, trials }, i) =>
      events >= (counts[i - 1]?.events ?? 0) && trials > (counts[i - 1]?.trials ?? -1),
  );

  if (onlyRises && counts.length >= RUNNING_TOTAL_ROWS) {
    refuse(
      "The counts rise in every row, as running totals do. Adding those up would count requests twice.",
      "Give one row with the totals so far.",
    );
  }

  const total = counts.reduce((a, b) => ({
    events: a.events + b.events,
    trials: a.trials + b.trials,
  }));

  return total.trials > 0
    ? total
    : refuse("There are no requests.", "Compare again when there are some.");
}

function latenciesIn(rows: number[][], names: string[], isStated: boolean): Data {
  const width = rows[0]?.length ?? 0;
  const values = rows.flat();
  const other = "For errors, name the columns `errors` and `requests`, or pass --measure errors.";

  if (width > 1 && !(rows.length === 1 && width > 2 && names.length === 0)) {
    refuse(
      `The CSV has ${width} columns.`,
      `Choose the latency with --column, or for decimal commas pass --decimal comma. ${other}`,
    );
  }

  if (values.some((value) => value < 0))
    refuse("A latency is negative.", "Give a request that timed out the time that it was allowed.");

  if (
    !isStated &&
    (names.some((name) => NO_LATENCY.test(name) && !LATENCY.test(name)) ||
      values.every((value) => value === 0 || value === 1))
  ) {
    refuse(
      "The CSV does not seem to hold latencies.",
      `If it does, pass --measure latency. ${other}`,
    );
  }

  return values;
}

async function dataIn(
  path: string,
  input: CompareInput,
  notice: (message: string) => void,
): Promise<Data> {
  const { column, header, decimal, measure } = input;
  const text = await readText(path, { maxBytes: CSV_BYTES });
  const csv = {
    text,
    column,
    header,
    decimal,
    choose: (names: string[]) => chosenFrom(names, measure),
  };
  const { value, names, notices } = (await loadCsvReader())(csv, "matrix");
  const rows: number[][] = Array.isArray(value) ? value : [];
  const counts = countColumns(names);

  for (const message of notices) notice(message);
  if (measure === "latency" || (!measure && counts.length === 0))
    return latenciesIn(rows, names, Boolean(measure));

  if (names.some((name) => /success|^ok$|pass|good|2xx/i.test(name))) {
    refuse("A column seems to count successes.", "Give the errors, and name them with --column.");
  }

  return countsIn(
    counts.length > 0 && counts[0] === names[1] ? rows.map((row) => row.toReversed()) : rows,
  );
}

const medianOf = (values: number[]): number =>
  new Float64Array(values).sort()[values.length >> 1] ?? 0;

export async function readBoth(
  input: CompareInput,
  notice: (message: string) => void,
): Promise<Record<Side, Data>> {
  const pathOf = (side: Side): string => resolve(input.dir ?? ".", input[side]);

  const read = (side: Side): Promise<Data> =>
    dataIn(pathOf(side), input, (message) => notice(`In the ${side}: ${message}`)).catch(
      (error) => {
        const [first] = RecallError.from(error).issues;

        throw new RecallError({
          ...first,
          field: side,
          message: `In the ${side}: ${first.message}`,
        });
      },
    );

  const [baseline, candidate] = [await read("baseline"), await read("candidate")];
  const areLatencies = Array.isArray(baseline) && Array.isArray(candidate);
  const isCopy =
    areLatencies && new Set(baseline).size > 2 && isDeepStrictEqual(baseline, candidate);

  if (isCopy || pathOf("baseline") === pathOf("candidate")) {
    refuse(
      "The baseline and the candidate are the same samples.",
      "Measure each version by itself.",
    );
  }

  if (measureOf(baseline) !== measureOf(candidate)) {
    refuse("One file holds latencies, and the other error counts.", "Compare like with like.");
  }

  if (areLatencies && medianOf(baseline) > TOO_FAST * medianOf(candidate)) {
    refuse(
      `The candidate is over ${TOO_FAST} times as fast as the baseline.`,
      "Check that both are in one unit, and that the canary does the work.",
    );
  }

  return { baseline, candidate };
}
