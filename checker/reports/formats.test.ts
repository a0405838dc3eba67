import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import {
  ctrfLog,
  findingOf,
  goLines,
  goTestOf,
  junitOf,
  nunit2Of,
  nunit3Of,
  testngOf,
  trxOf,
  xunitOf,
} from "../../testing/reports.js";

const PASS = '<testcase name="a"/>';
const FAIL = '<testcase name="a"><failure/></testcase>';
const SKIP = '<testcase name="a"><skipped/></testcase>';

const suite = (body, attributes = "") => `<testsuite ${attributes}>${body}</testsuite>`;
const besidePass = (other) => `<testsuites>${suite(PASS)}${other}</testsuites>`;
const cart = (...statuses) => [
  {
    name: "Cart",
    tests: statuses.map((status) => ({ name: "adds", status, log: "off by a cent" })),
  },
];
const GREEN = cart("passed");

const ctrfOf = (suites) => JSON.stringify(ctrfLog(suites));
const go = (...events) =>
  goLines(...events.map(([Action, Test, Output]) => ({ Action, Package: "db", Test, Output })));
const afterGreenGo = (text) => `${goTestOf(GREEN)}\n${text}\n`;

const EXTENSIONS = [
  { name: "style", rules: [{ id: "R1", defaultConfiguration: { level: "note" } }] },
  {
    name: "bugs",
    guid: "AB",
    rules: [{ id: "R1", guid: "cd", defaultConfiguration: { level: "error" } }],
  },
];
const sarif = (result, run) =>
  JSON.stringify({
    runs: [
      {
        tool: { driver: { name: "scan", rules: [{ id: "R0" }] }, extensions: EXTENSIONS },
        results: [result],
        ...run,
      },
    ],
  });

const skippedByTestng = (cause) =>
  testngOf(GREEN).replace(
    "</class>",
    `<test-method name="b" status="SKIP"><exception><full-stacktrace>RuntimeException: ${cause}
    at org.testng.internal.MethodInvocationHelper.invokeDataProvider(Unknown Source)
    </full-stacktrace></exception></test-method>$&`,
  );

const ROWS = {
  refuted: {
    "a test that ctest could not start": suite(
      `${PASS}<testcase name="b" status="notrun"><skipped message="Unable to find executable"/></testcase>`,
    ),
    "a test whose files ctest missed": suite(
      `${PASS}<testcase name="b" status="notrun"><skipped message="Required Files Missing"/></testcase>`,
    ),
    "a status of timed out": suite('<testcase name="a" status="timedout"/>'),
    "a result of interrupted": suite('<testcase name="a" status="run" result="interrupted"/>'),
    "an extension's rule by index": sarif({ rule: { index: 0, toolComponent: { index: 1 } } }),
    "by its extension's name": sarif({ rule: { index: 0, toolComponent: { name: "bugs" } } }),
    "by its extension's GUID": sarif({ ruleIndex: 0, rule: { toolComponent: { guid: "ab" } } }),
    "by an id that two extensions have": sarif({
      ruleId: "R1",
      rule: { toolComponent: { index: 1 } },
    }),
    "by its own GUID": sarif({ ruleIndex: -1, rule: { guid: "CD" } }),
    "by a longer id": sarif({ ruleId: "R1/case", rule: { toolComponent: { index: 1 } } }),
    "a rule that the invocation makes an error": sarif(
      { ruleId: "R0" },
      {
        invocations: [
          {
            ruleConfigurationOverrides: [
              { descriptor: { index: 0 }, configuration: { level: "error" } },
            ],
          },
        ],
      },
    ),
    "a Go package that does not build": afterGreenGo(go(["start"], ["fail"])),
    "the same before Go 1.24": afterGreenGo("FAIL\tdb [build failed]"),
    "a Go test that times out": afterGreenGo(go(["run", "TestWaits"], ["fail"])),
    "a TRX timeout": trxOf(GREEN).replace('"Passed"', '"Timeout"'),
    "a TRX test that failed around passing rows": `<TestRun><Results><UnitTestResult testName="a" outcome="Failed">
      <InnerResults><UnitTestResult testName="a (1)" outcome="Passed"/></InnerResults></UnitTestResult></Results></TestRun>`,
    "an NUnit teardown": nunit3Of(GREEN).replace('"Passed"', '"Failed" site="TearDown"'),
    "an NUnit assembly that did not load": nunit3Of(GREEN).replace(
      "</test-run>",
      '<test-suite type="Assembly" name="Db.dll" runstate="NotRunnable" result="Skipped"/>$&',
    ),
    "an invalid NUnit 2 test": nunit2Of(cart("passed", "skipped")).replace(
      "Ignored",
      "NotRunnable",
    ),
    "an NUnit 2.4 failure":
      '<test-results><test-case name="a" executed="True" success="False"/></test-results>',
    "an xUnit.net cleanup": xunitOf(GREEN).replace(
      "<errors/>",
      "<errors><error><failure/></error></errors>",
    ),
    "a TestNG data provider that threw": skippedByTestng("IllegalStateException"),
    "a TestNG set-up": testngOf(GREEN).replace('"PASS"', '"FAIL"'),
  },

  error: {
    "TRX that counts a test in progress": trxOf(GREEN).replace(
      "<Counters ",
      '<Counters inProgress="1" ',
    ),
    "CTRF with a test that was interrupted": ctrfOf(cart("passed", "skipped")).replace(
      '"status":"skipped"',
      '$&,"rawStatus":"interrupted"',
    ),
    "TestNG with an attempt that was never tried again": testngOf(
      cart("passed", "skipped"),
    ).replace(/status="SKIP"/, '$& retried="true"'),
    "a test with no name": suite(`${PASS}<testcase time="0.000"/>`),
    "failures that are only counted": besidePass('<testsuite name="a" tests="3" failures="2"/>'),
    "errors that are only counted": suite(PASS, 'errors="1"'),
    "tests that are only counted": besidePass('<testsuite name="a" tests="3"/>'),
    "failures counted at the root": `<testsuites failures="1">${suite(PASS)}</testsuites>`,
    "a SARIF rule that is not listed": sarif({ rule: { index: 0, toolComponent: { index: 7 } } }),
    "SARIF results in another file": sarif(
      {},
      { externalPropertyFileReferences: { results: [{}] } },
    ),
    "a scanner's bad settings": sarif(
      {},
      { invocations: [{ toolConfigurationNotifications: [{ level: "error" }] }] },
    ),
    "a Go test that never ends": afterGreenGo(go(["run", "TestWaits"])),
    "one in a package that passes": afterGreenGo(go(["run", "TestExits"], ["pass"])),
    "a Go package that never ends": afterGreenGo(go(["run", "TestA"], ["pass", "TestA"])),
    "a Go build that fails at the end": afterGreenGo(go(["build-fail"])),
    "an aborted TRX run": trxOf(GREEN).replace("Completed", "Aborted"),
    "a TRX run that failed with no test": trxOf(GREEN).replace("Completed", "Failed"),
    "a TRX test still in progress": trxOf(cart("passed", "skipped")).replace(
      "NotExecuted",
      "InProgress",
    ),
    "JUnit short of its count": suite(PASS, 'tests="3"'),
    "JUnit short of its root's count": `<testsuites tests="3">${suite(PASS)}</testsuites>`,
    "JUnit that shows its skip and lacks a test": suite(
      `${PASS}<testcase name="b"><skipped/></testcase>`,
      'tests="3" skipped="1"',
    ),
    "TRX short of its total": trxOf(GREEN).replace('total="1"', 'total="2"'),
    "a cancelled NUnit run": nunit3Of(GREEN).replace("<test-run", '$& label="Cancelled"'),
    "NUnit failures that are only counted": nunit2Of(GREEN).replace(
      "<test-results",
      '$& errors="1"',
    ),
    "an xUnit.net assembly that did not run": xunitOf(GREEN).replace(
      "<assemblies>",
      "$&<assembly/>",
    ),
    "xUnit.net short of its total": xunitOf(GREEN).replace('total="1"', 'total="2"'),
    "TestNG failures that are only counted": testngOf(GREEN).replace(
      "<testng-results",
      '$& failed="1"',
    ),
    "a CTRF test of another status": ctrfOf(cart("passed", "other")),
    "a cleanup that xUnit.net's CTRF only counts": ctrfOf(GREEN).replace(
      '"tests":1',
      '$&,"other":1',
    ),
    "a Perl script that died after its last test":
      "1..1\nok 1\n# Looks like your test exited with 3 just after 1.\n",
    "CTRF short of its summary": ctrfOf(GREEN).replace('"tests":1', '"tests":2'),
    "a TAP stream that stops before the next": "TAP version 13\nok 1\nTAP version 13\nok 1\n1..1\n",
    "a last TAP stream that only begins": "ok 1\n1..1\nTAP version 13\n",
  },

  verified: {
    "GoogleTest's disabled test": suite(
      `${PASS}<testcase name="b" status="notrun" result="suppressed"/>`,
    ),
    "Catch2's assertions counted as tests": suite(PASS, 'tests="40" hostname="tbd"'),
    "doctest's assertions counted as tests": suite(PASS, 'tests="40" doctest_version="2.4.11"'),
    "pytest's subtests": `<testsuite name="pytest" tests="3">${PASS}</testsuite>`,
    "a flaky pass counted as a failure": suite(
      '<testcase name="a"><flakyFailure/></testcase>',
      'tests="2" failures="1"',
    ),
    "skips that Mocha only counts": `<testsuites skipped="1">${suite(PASS)}<testsuite tests="1"/></testsuites>`,
    "a mild rule with a grave namesake": sarif({
      ruleId: "R1",
      rule: { toolComponent: { index: 0 } },
    }),
    "a TestNG data provider that asks for a skip": skippedByTestng("org.testng.SkipException"),
    "Go after its downloads": `go: downloading example.com/db v1.0.0\n${goTestOf(GREEN)}`,
    "a Go benchmark": afterGreenGo(go(["run", "BenchmarkA"], ["pass"])),
    "a Go package with no tests": afterGreenGo(go(["start"], ["skip"])),
    "a Go test that prints much": afterGreenGo(
      go(["output", undefined, "\\".repeat(99_999)], ["pass"]),
    ),
    "TAP streams in a row":
      "TAP version 13\nok 1\n1..1\nTAP version 13\n1..1\nok 1\n1..2\nok 1\nok 2\n",
    "TAP after a line with dots": "Connecting ...\n1..1\nok 1\n",
  },
};

describe.each(Object.entries(ROWS))("is %s:", (verdict, rows) => {
  test.each(Object.entries(rows))("%s", async (_, text) => {
    expect((await findingOf(text)).verdict).toBe(verdict);
  });
});

test.each([
  ["TRX", trxOf],
  ["NUnit 2", nunit2Of],
  ["NUnit 3", nunit3Of],
  ["xUnit.net", xunitOf],
  ["TestNG", testngOf],
  ["Go", goTestOf],
  ["CTRF", ctrfOf],
  ["JUnit", junitOf],
])("%s counts each test of one name, and gives a failure's log", async (_, write) => {
  const red = await findingOf(write(cart("passed", "passed", "skipped", "failed")));
  const skipping = await findingOf(write(cart("passed", "skipped")), { required: ["adds"] });

  expect(red.reason).toBe("1 failed, 2 passed, 1 skipped");
  expect(red.excerpt).toMatch(/^Cart > adds\n(?:no\n)?off by a cent$/);
  expect(skipping.verdict).toBe("partial");
});

test("TRX counts the rows of a data-driven test, and not their sum", async () => {
  const row = (outcome) => `<UnitTestResult testName="a (${outcome})" outcome="${outcome}"/>`;
  const text = `<TestRun><Results><UnitTestResult testName="a" outcome="Failed">
    <InnerResults>${row("Passed")}${row("Failed")}</InnerResults></UnitTestResult></Results></TestRun>`;

  expect((await findingOf(text)).reason).toBe("1 failed, 1 passed");
});

test("CTRF's `other`, as Jest writes a todo, is a skip by its raw status", async () => {
  const text = ctrfOf(cart("passed", "other"))
    .replace('"other"', '$&,"rawStatus":"todo"')
    .replace('"tests":2', '$&,"other":1');
  const finding = await findingOf(text);

  expect(finding).toMatchObject({ verdict: "verified", reason: "1 passed, 1 skipped" });
});

test("a Go test whose subtests were all skipped is skipped", async () => {
  const reasonOf = async (last) => {
    const starts = ["T", "T/a", "T/a/x/y", "T/b"].map((name) => ["run", name]);
    const ends = [[last, "T/b"], ["skip", "T/a/x/y"], ["pass", "T/a"], ["pass", "T"], ["pass"]];

    return (await findingOf(go(...starts, ...ends))).reason;
  };

  expect(await reasonOf("skip")).toBe("every test was skipped");
  expect(await reasonOf("pass")).toBe("2 passed, 2 skipped");
});

describe("a failure and then a pass of one name", () => {
  test.each([
    ["JUnit", junitOf],
    ["TRX", trxOf],
    ["Go", ([{ tests }]) => tests.map(({ status }) => goTestOf(cart(status))).join("\n")],
    ["CTRF", ctrfOf],
  ])("is a retry in %s only if the run exited with 0", async (_, write) => {
    const retried = write(cart("failed", "failed", "passed"));

    expect((await findingOf(retried, { exitCode: 0 })).reason).toBe("1 passed, 1 flaky");
    expect((await findingOf(retried, { exitCode: 1 })).reason).toBe("2 failed, 1 passed");
    expect((await findingOf(retried)).reason).toBe("2 failed, 1 passed");
  });

  test("is a retry with other tests between them", async () => {
    const text = suite(`${FAIL}<testcase name="b"/>${PASS}`);

    expect((await findingOf(text, { exitCode: 0 })).reason).toBe("2 passed, 1 flaky");
  });

  test.each([
    ["the other way round", suite(PASS + FAIL), "refuted"],
    ["with a skip for the pass", suite(FAIL + SKIP), "refuted"],
    ["in a Go package that still fails", goTestOf(cart("failed", "passed")), "refuted"],
    ["in two files", [suite(FAIL), suite(PASS)], "refuted"],
    ["in TAP, which numbers its tests", "1..2\nnot ok 1 - a\nok 2 - a\n", "refuted"],
    ["beside failures that are only counted", suite(FAIL + PASS, 'failures="2"'), "error"],
  ])("is not excused %s", async (_, contents, verdict) => {
    expect((await findingOf(contents, { exitCode: 0 })).verdict).toBe(verdict);
  });
});

test("pytest's repeats of a test are one test, and hide neither a skip nor a failure", async () => {
  const reasonOf = async (body) => (await findingOf(suite(body, 'name="pytest"'))).reason;

  expect(await reasonOf(PASS + PASS)).toBe("1 passed, 1 flaky");
  expect(await reasonOf(PASS + FAIL + FAIL)).toBe("1 failed");
  expect(await reasonOf(PASS + SKIP)).toBe("1 passed, 1 skipped");
});

test.each([
  ["UTF-8 that declares nothing", (xml) => xml],
  [
    "declared ISO-8859-1",
    (xml) => Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${xml}`, "latin1"),
  ],
  [
    "PowerShell's UTF-16",
    (xml) => Buffer.from(`\ufeff<?xml version="1.0" encoding="UTF-8"?>${xml}`, "utf16le"),
  ],
  ["big-endian UTF-16", (xml) => Buffer.from(`\ufeff${xml}`, "utf16le").swap16()],
  ["UTF-8 that .NET declares as UTF-16", (xml) => `<?xml version="1.0" encoding="utf-16"?>${xml}`],
])("names are read from %s", async (_, save) => {
  const page = '<system-out><![CDATA[<html><head><meta charset="koi8-r">]]></system-out>';
  const xml = suite(`<testcase name="Größe" classname="café"><failure/>${page}</testcase>`);

  expect((await findingOf(save(xml))).failures).toEqual(["café > Größe"]);
});

test.each([
  ['<?xml version="1.0"?>\n<robot generator="Robot 7"></robot>', /Robot Framework.*--xunit/],
  ['<Catch2TestRun name="shop"/>', /Catch2.*--reporter junit/],
  ['<Site BuildName="Linux"><Testing/></Site>', /CTest.*--output-junit/],
  ['<coverage generated="1"><project timestamp="1"/></coverage>', /Clover.*Cobertura or lcov/],
  ['{"numFailedTestSuites":0,"testResults":[]}', /Jest.*junit/],
  ['{"stats":{"tests":1,"passes":1},"results":[{}]}', /Mocha.*xunit/],
  ['[{"keyword":"Feature","elements":[]}]', /Cucumber.*junit/],
  ['[{"filePath":"a.js","messages":[]}]', /ESLint.*sarif/],
  ['{ "type": "suite", "event": "started" }\n{ "type": "test" }\n', /libtest.*nextest/],
  ["=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t0.1s\n", /run go test -json/],
  ["ok  \tshop\t0.1s\n", /run go test -json/],
  ["mode: set\nshop/cart.go:3.1,5.2 1 1\n", /Go cover profile/],
  ["===== test session starts =====\n", /pytest.*--junitxml/],
  [`> shop@1.0.0 test\n\n${suite(PASS)}`, /XML after other output/],
  [gzipSync(suite(PASS)), /archive.*unpack/],
  ['{"version":"1.0.0","runs":[{"tool":{"name":"csc"},"results":[]}]}', /SARIF 1\.0.*version=2\.1/],
  ["<invoice/>", /XML, but not JUnit, TRX/],
])("a format that is not read is refused by name: %#", async (text, reason) => {
  expect(await findingOf(text)).toMatchObject({
    verdict: "error",
    reason: expect.stringMatching(reason),
  });
});
