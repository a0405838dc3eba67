import type { TestCase } from "../tally.js";
import { compareCounters, Retries, type Shown } from "./outcomes.js";
import { appended, countOf, nameOf, type Sink } from "./reader.js";
import { type Element, logOf, type Visitor, type XmlFormat } from "./xml.js";

const SUITES = ["testsuites", "testsuite"];
const FAILURES = ["failure", "error", "rerunfailure", "rerunerror"];
const RETRIES = ["flakyfailure", "flakyerror"];

/** Some runners say it in an attribute, with no element. */
const FAILED_STATUS = /^(?:fail|error|abort|broken|cancel|crash|interrupt|panic|timed?.?out)/i;
const SKIPPED_STATUS =
  /^(?:skip|not.?(?:run|executed)|disabled|filtered|ignored|inconclusive|pending|suppressed|todo|untested)/i;

/** ctest writes a test that it could not start as skipped. These are the skips that were meant. */
const MEANT_BY_CTEST = /^(?:SKIP_|Disabled|$)/i;

class Junit implements Visitor {
  readonly #sink: Sink;
  readonly #retries: Retries;
  /** The open suites, each with what the report had shown before it. */
  readonly #suites: { name: string; before: Shown & { skips: number } }[] = [];
  readonly #shown = { tests: 0, failures: 0, skips: 0 };
  #test: (TestCase & { element: Element; todo?: boolean }) | undefined;
  /** Held back, since pytest repeats a test that was retried or that failed in teardown. */
  #previous: TestCase | undefined;
  /** Its tests' names are unique, where other runners give one name to many. */
  #isPytest = false;
  /** pytest counts subtests as `tests`, and Catch2 and doctest count assertions. */
  #countsMore = false;
  /** Mocha counts skipped tests at the root, and does not write them. */
  #unwrittenSkips = 0;

  constructor(sink: Sink) {
    this.#sink = sink;
    this.#retries = new Retries(sink);
  }

  open(element: Element): void {
    const { tag } = element;
    // Surefire counts each attempt as a test.
    if (this.#test && /^(?:flaky|rerun)/.test(tag)) this.#shown.tests += 1;

    if (tag === "testcase") this.#begin(element);
    else if (SUITES.includes(tag)) this.#beginSuite(element);
    else if (FAILURES.includes(tag)) this.#fail(element);
    else if (tag === "skipped") this.#skip(element);
    else if (this.#test && RETRIES.includes(tag)) {
      this.#test.flaky = true;
      this.#shown.failures += 1;
    } else if (tag === "system-out" && this.#test?.status === "failed" && !this.#test.detail) {
      element.text = "";
    }
  }

  close(element: Element): void {
    if (this.#test && element.text) {
      this.#test.detail = appended(this.#test.detail ?? "", logOf(element));
    }

    if (element === this.#test?.element) this.#end();
    else if (SUITES.includes(element.tag)) this.#endSuite(element);
  }

  finish(): void {
    if (this.#previous) this.#retries.add(this.#previous);
    this.#retries.finish();
  }

  #beginSuite({ tag, attributes }: Element): void {
    const { name = "", skipped, hostname, doctest_version } = attributes;

    this.#isPytest ||= /^pytest( tests)?$/.test(name);
    this.#countsMore ||= this.#isPytest || hostname === "tbd" || doctest_version !== undefined;
    this.#suites.push({ name: tag === "testsuite" ? name : "", before: { ...this.#shown } });
    if (tag === "testsuites") this.#unwrittenSkips = countOf(skipped);
  }

  #endSuite({ attributes: { tests, failures, errors, skipped, disabled } }: Element): void {
    const { before } = this.#suites.pop() ?? { before: this.#shown };
    const shown = {
      tests: this.#shown.tests - before.tests,
      failures: this.#shown.failures - before.failures,
    };

    const skips = Math.max(countOf(skipped, disabled), this.#unwrittenSkips);
    const unwritten = Math.max(0, skips - (this.#shown.skips - before.skips));
    const claimed = {
      tests: this.#countsMore && shown.tests > 0 ? 0 : countOf(tests) - unwritten,
      failures: countOf(failures, errors),
    };

    compareCounters(this.#sink, claimed, shown);
  }

  #begin(element: Element): void {
    const { name, classname = "", status = "", result = "" } = element.attributes;
    const says = (pattern: RegExp): boolean => pattern.test(status) || pattern.test(result);
    const isNameless = name === undefined || name + classname === "";
    if (this.#test) this.#end();

    // Node's runner gives every test the class `test`.
    const owner = classname === "test" || classname === this.#suites.at(-1)?.name ? "" : classname;
    const isSkipped = isNameless || says(SKIPPED_STATUS);

    this.#test = {
      name: this.#inSuites(owner, name),
      status: says(FAILED_STATUS) ? "failed" : isSkipped ? "skipped" : "passed",
      element,
    };

    this.#shown.tests += 1;
    if (isNameless) this.#sink.problem("it has a test with no name, as an interrupted run leaves");
  }

  #inSuites(...names: (string | undefined)[]): string {
    return nameOf(...this.#suites.map((suite) => suite.name), ...names);
  }

  #fail(element: Element): void {
    const { message } = element.attributes;

    this.#test ??= { name: this.#inSuites("(outside any test)"), status: "failed", element };
    this.#test.status = "failed";
    element.text = message ? appended("", `${message}\n`) : "";
  }

  #skip(element: Element): void {
    const { type, message = "" } = element.attributes;
    if (!this.#test) return;

    this.#test.todo = type === "todo";

    if (this.#test.element.attributes.status === "notrun" && !MEANT_BY_CTEST.test(message)) {
      this.#fail(element);
    } else if (this.#test.status === "passed") {
      this.#test.status = "skipped";
    }
  }

  #end(): void {
    if (!this.#test) return;

    const { name, status, todo, flaky, detail } = this.#test;
    const test: TestCase = { name, status: todo ? "skipped" : status, flaky, detail };
    const previous = this.#previous;

    this.#test = undefined;
    if (status === "failed") this.#shown.failures += 1;
    if (status === "skipped") this.#shown.skips += 1;

    const isRepeat = this.#isPytest && previous?.name === name;

    if (isRepeat && previous.status === "passed" && test.status !== "skipped") {
      // An attempt that pytest ran again is written with no outcome.
      this.#previous = { ...test, flaky: true };
    } else if (!(isRepeat && previous.status === "failed" && test.status === "failed")) {
      if (previous) this.#retries.add(previous);
      this.#previous = test;
    }
  }
}

export const junit: XmlFormat = (sink) => new Junit(sink);
