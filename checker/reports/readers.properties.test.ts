import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { damaged, forAll, misshapen, phrase, saving } from "../../testing/properties.js";
import { Tally } from "../tally.js";
import { readReports } from "./files.js";
import { readJunit } from "./junit.js";
import { readSarif } from "./sarif.js";
import { readTap } from "./tap.js";

const status = fc.constantFrom("passed", "failed", "skipped");
const cases = fc.uniqueArray(fc.record({ name: phrase, status, log: phrase }), {
  minLength: 1,
  maxLength: 4,
  selector: ({ name }) => name,
});
const suites = fc
  .array(cases, { minLength: 1, maxLength: 3 })
  .map((all) => all.map((tests, n) => ({ name: `suite${n}`, tests })));

const escaped = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

function junitOf(suites) {
  const inner = ({ status, log }) =>
    ({
      passed: `<system-out><![CDATA[<failure/> ${log}]]></system-out>`,
      failed: `<failure message="no">${escaped(log)}</failure>`,
      skipped: "<skipped/>",
    })[status];
  const testcase = (test) => `<testcase name="${escaped(test.name)}">${inner(test)}</testcase>\n`;
  const suite = ({ name, tests }) =>
    `<testsuite name="${name}" failures="0">\n${tests.map(testcase).join("")}</testsuite>\n`;

  return `<?xml version="1.0"?>\n<testsuites>\n${suites.map(suite).join("")}</testsuites>`;
}

function tapOf(suites) {
  const point = ({ name, status, log }, n) => [
    `${status === "failed" ? "not ok" : "ok"} ${n + 1} - ${name}${status === "skipped" ? " # SKIP" : ""}`,
    ...["---", "log: |", `  not ok 9 - ${log}`, "..."].map((line) => `  ${line}`),
  ];
  const suite = ({ name, tests }, n) => [
    `# Subtest: ${name}`,
    ...[...tests.flatMap(point), `1..${tests.length}`].map((line) => `    ${line}`),
    `${tests.some(({ status }) => status === "failed") ? "not ok" : "ok"} ${n + 1} - ${name}`,
  ];

  return ["TAP version 14", ...suites.flatMap(suite), `1..${suites.length}`].join("\n");
}

function sarifLog(suites) {
  const levels = { passed: "none", failed: "error", skipped: "note" };
  const run = ({ name, tests }) => ({
    results: tests.map((test) => ({
      ruleId: test.name,
      level: levels[test.status],
      message: { text: test.log },
    })),
    tool: { driver: { name, rules: tests.map((test) => ({ id: test.name })) } },
  });

  return { version: "2.1.0", runs: suites.map(run) };
}

const everyTest = ({ name, tests }) => tests.map((test) => [`${name} > ${test.name}`, test.status]);

function findingsOrPass(suite) {
  const failed = everyTest(suite).filter(([, status]) => status === "failed");

  return failed.length > 0 ? failed : [[suite.name, "passed"]];
}

const FORMATS = [
  ["JUnit", readJunit, junitOf, everyTest],
  ["TAP", readTap, tapOf, everyTest],
  ["SARIF", readSarif, (suites) => JSON.stringify(sarifLog(suites), null, 1), findingsOrPass],
];

async function tallyOf(text) {
  const [cwd, tally] = [homedir(), new Tally([])];

  writeFileSync(join(cwd, "report"), text);
  await readReports({ patterns: ["report"], cwd, failOn: "error" }, tally);

  return tally;
}

/** A reader's crash would show as a problem, in JavaScript's words. */
function expectNoCrash({ problems }) {
  for (const problem of problems) {
    expect(problem).toMatch(/^report: (?:it |.* did not finish)/s);
  }
}

describe.each(FORMATS)("%s", (_, read, write, expected) => {
  test("gives every test and its outcome, wherever the text is split", () =>
    forAll(
      { suites, size: fc.integer({ min: 1, max: 60 }), eol: fc.constantFrom("\n", "\r\n") },
      async ({ suites, size, eol }) => {
        const text = write(suites).replaceAll("\n", eol);
        const found = [];

        await read(text.match(new RegExp(`.{1,${size}}`, "gsu")), {
          add: ({ name, status }) => found.push([name, status]),
          problem: (problem) => found.push(problem),
          clear: () => undefined,
          passOver: () => undefined,
          failOn: "error",
        });

        expect(found).toEqual(suites.flatMap(expected));
      },
      40,
    ));

  test("counts the same however the file was saved", () =>
    forAll(
      { suites, save: saving },
      async ({ suites, save }) => {
        const { all, problems } = await tallyOf(save(`${write(suites)}\n`));
        const count = (wanted) => suites.flatMap(expected).filter(([, is]) => is === wanted).length;

        expect(problems).toEqual([]);
        expect(all.counts).toMatchObject({ passed: count("passed"), failed: count("failed") });
      },
      20,
    ));

  test("never takes a report that is cut off for a whole one", () =>
    forAll(
      { suites, at: fc.noBias(fc.nat()) },
      async ({ suites, at }) => {
        const text = write(suites);
        const lineEnds = Array.from(text.matchAll(/\n/g), ({ index }) => index + 1);

        for (const end of [at % text.length, ...lineEnds]) {
          const tally = await tallyOf(text.slice(0, end));

          expect(tally.problems).not.toEqual([]);
          expectNoCrash(tally);
        }
      },
      4,
    ));

  test("reads a damaged report, or says what is wrong with it", () =>
    forAll({ text: damaged(suites.map(write)) }, async ({ text }) =>
      expectNoCrash(await tallyOf(text)),
    ));
});

test("SARIF with anything odd in any place is read, or said not to be SARIF", () =>
  forAll({ log: misshapen(suites.map(sarifLog)) }, async ({ log }) =>
    expectNoCrash(await tallyOf(JSON.stringify(log))),
  ));

test("a test pattern matches as the same regular expression would", () => {
  const name = fc.stringMatching(/^[ab.]{0,6}$/);

  return forAll({ name, pattern: fc.stringMatching(/^[ab.*]{1,5}$/) }, ({ name, pattern }) => {
    const tally = new Tally([pattern]);
    const oracle = new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`);
    tally.add({ name, status: "passed" });

    expect(tally.matching(pattern).counts.passed).toBe(Number(oracle.test(name)));
  });
});
