import { type FinalResults, Parser, type Result } from "tap-parser";
import { withoutEscapes } from "../../plugins/sdk/index.js";
import { SCANNED_LENGTH } from "../excerpt.js";
import { appended, type Reader, type Sink } from "./reader.js";

const POINT = /^(?: {4})*(?:not )?ok(?: |$)/;
const STRUCTURE = /^(?: {4})*(?:\d+\.\.\d+(?:\s|$)|bail out!|# Subtest\b|[{}]$)/i;
const PLAN = /^\d+\.\.\d/;
const YAML_START = /^( +)---$/;
const SUITE_DETAIL = /^type: ['"]?suite\b/m;

async function* batchesOfLines(chunks: AsyncIterable<string>): AsyncGenerator<string[]> {
  let rest = "";

  for await (const chunk of chunks) {
    const lines = (rest + chunk).split(/\r\n?|\n/);
    rest = lines.pop()?.slice(0, SCANNED_LENGTH) ?? "";

    yield lines;
  }

  yield [rest];
}

/** Notices a test number that is repeated or left out, and keeps only those out of order. */
class Numbering {
  readonly #ahead = new Set<number>();
  #next = 1;
  #repeated = false;

  add(id: number): void {
    if (id < this.#next || this.#ahead.has(id)) this.#repeated = true;
    else this.#ahead.add(id);

    while (this.#ahead.delete(this.#next)) this.#next += 1;
  }

  get sound(): boolean {
    return !this.#repeated && this.#ahead.size === 0;
  }
}

/**
 * Gives the parser only the lines that make up the structure. It would keep all others in memory,
 * and parse the YAML of every passing test.
 */
class Stream {
  readonly #sink: Sink;
  readonly #parser = new Parser();
  /** What follows the latest test point. The parser reports a point when the next one begins. */
  #detail = "";
  #yamlIndent: string | undefined;
  #afterPoint = false;
  #unreported = 0;
  #failures = 0;
  #isTap = false;
  #hasPlan = false;

  constructor(sink: Sink) {
    this.#sink = sink;
    this.#follow(this.#parser);
  }

  line(raw: string): void {
    const line = withoutEscapes(raw).trimEnd();
    if (line === "" || this.#takeYaml(line)) return;

    this.#afterPoint = POINT.test(line);

    if (!this.#afterPoint && !STRUCTURE.test(line)) {
      this.#detail = appended(this.#detail, `${line.replace(/^\s*# ?/, "")}\n`);

      return;
    }

    this.#isTap ||= /\w/.test(line);
    this.#hasPlan ||= PLAN.test(line);
    this.#parser.write(`${line.replace(/[\u2028\u2029]/g, " ")}\n`);

    if (this.#afterPoint) {
      this.#unreported += 1;
      this.#detail = "";
    }
  }

  end(): void {
    if (!this.#isTap) throw new Error("it is not JUnit XML, TAP or SARIF");

    this.#parser.end();
    if (this.#unreported > 0) this.#sink.problem("it has tests outside its plan");
  }

  #takeYaml(line: string): boolean {
    const indent = this.#yamlIndent;

    if (indent === undefined || !line.startsWith(indent)) {
      this.#yamlIndent = this.#afterPoint ? YAML_START.exec(line)?.[1] : undefined;
      this.#afterPoint = false;

      return this.#yamlIndent !== undefined;
    }

    if (line === `${indent}...`) this.#yamlIndent = undefined;
    else this.#detail = appended(this.#detail, `${line.slice(indent.length)}\n`);

    return true;
  }

  #follow(parser: Parser): void {
    const numbering = new Numbering();
    let failuresBeforeChild: number | undefined;

    parser.on("child", (child: Parser) => {
      failuresBeforeChild = this.#failures;
      this.#follow(child);
    });

    parser.on("assert", (point: Result) => {
      this.#unreported -= 1;
      numbering.add(point.id || parser.count);
      this.#count(point, failuresBeforeChild);
      failuresBeforeChild = undefined;

      // The parser would keep every test until the end.
      parser.pointsSeen.clear();
      for (const kept of [parser.failures, parser.skips, parser.todos, parser.comments]) {
        kept.length = 0;
      }
    });

    parser.on("complete", ({ bailout, plan, count }: FinalResults) => {
      // The parser makes up an empty plan for a stream that ends within its first subtest.
      const planned = this.#hasPlan || parser !== this.#parser ? (plan.end ?? -1) : -1;

      if (bailout) this.#sink.problem(`it bailed out${bailout === true ? "" : `: ${bailout}`}`);
      else if (planned < 0) this.#sink.problem("it has no plan, so it may be cut off");
      else if (planned !== count) this.#sink.problem(`it plans ${planned} tests and has ${count}`);
      else if (!numbering.sound) this.#sink.problem("it repeats or leaves out a test's number");
    });
  }

  /** A point that sums up subtests is no test itself, unless it alone has failed. */
  #count(point: Result, failuresBeforeChild: number | undefined): void {
    const status = point.todo || point.skip ? "skipped" : point.ok ? "passed" : "failed";
    const isSuite = failuresBeforeChild !== undefined || SUITE_DETAIL.test(this.#detail);
    const explained = this.#failures > (failuresBeforeChild ?? this.#failures);
    if (isSuite && status === "passed") this.#sink.clear(point.fullname);
    if (isSuite && (status !== "failed" || explained)) return;

    if (status === "failed") this.#failures += 1;
    this.#sink.add({ name: point.fullname, status, detail: this.#detail });
  }
}

export const readTap: Reader = async (chunks, sink) => {
  const stream = new Stream(sink);

  for await (const lines of batchesOfLines(chunks)) for (const line of lines) stream.line(line);

  stream.end();
};
