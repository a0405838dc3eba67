import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { junit } from "../../testing/checks.js";
import { CLI, ROOT, start } from "../../testing/cli.js";
import { eventually } from "../../testing/receiver.js";
import { freePort } from "../../testing/redis.js";
import { writeFiles } from "../../testing/releases.js";
import * as reports from "../../testing/reports.js";
import { hostedTeam, standIn } from "../../testing/runners.js";
import { temporaryFolder } from "../../testing/store.js";

/** The client as a runner gets it: with no token, into a folder that has nothing else. */
async function withClient(...team) {
  const s = await hostedTeam(...team);
  const file = join(temporaryFolder(), "recall");
  writeFileSync(file, (await s.request(undefined, "/recall.cjs")).text);

  const begin = (program, line, env) =>
    start(process.execPath, [program, ...(Array.isArray(line) ? line : line.split(" "))], {
      cwd: s.dir,
      env: { RECALL_URL: s.url, RECALL_TOKEN: s.ci, ...env },
    });

  return {
    ...s,
    begin: (line) => begin(file, line),
    client: (line, env) => begin(file, line, env).done,
    recall: (line) => begin(CLI, line).done,
  };
}

test("it answers as `recall` does, and reads every format of report", async () => {
  const suites = [{ name: "cart", tests: [{ name: "adds", status: "passed", log: "" }] }];
  const { junitOf, trxOf, nunit3Of, xunitOf, testngOf, goTestOf, tapOf } = reports;
  const s = await withClient();

  const texts = [
    ...[junitOf, trxOf, nunit3Of, xunitOf, testngOf, goTestOf, tapOf].map((of) => of(suites)),
    ...[reports.ctrfLog, reports.sarifLog].map((of) => of(suites)),
    ...[reports.lcovOf, reports.coberturaOf, reports.jacocoOf].map((of) =>
      of([{ name: "a.js", lines: [{ hits: 1 }, { hits: 0 }] }]),
    ),
  ];
  writeFiles(s.dir, Object.fromEntries(texts.map((text, at) => [`out/${at}.report`, text])));

  const line = "checker ingest unit out/*.report";
  const { json } = await s.client(line);
  const { tests, metrics, reportDigest } = json;

  expect(json).toMatchObject({ verdict: "verified", commit: s.head, metrics: { lines: 50 } });
  expect(tests.passed).toBeGreaterThanOrEqual(9);
  expect((await s.recall(line)).json).toMatchObject({ tests, metrics, reportDigest });

  for (const each of [
    "gate production --format text",
    "gate --help",
    "checker ingest unti out/0.report",
    "checker measure unit --no-such-flag",
  ]) {
    const [ours, theirs] = await Promise.all([s.client(each), s.recall(each)]);

    expect(ours, each).toEqual(theirs);
  }
});

test("it runs a command, waits for a gate, records, reuses and rolls back", async () => {
  const s = await withClient(
    {
      checks: { unit: { paths: ["src/**"] }, canary: { metrics: { errors: { max: 1 } } } },
      gates: { production: {} },
    },
    { "src/a.js": "1", "red.xml": junit("!adds"), "green.xml": junit("adds") },
  );
  const copying = (from) => s.client(`checker ingest unit out.xml -- cp ${from} out.xml`);

  expect(await copying("red.xml")).toMatchObject({ code: 1, json: { failures: ["adds"] } });
  expect(await copying("green.xml")).toMatchObject({ code: 0, json: { flaky: ["adds"] } });

  const waiting = s.begin("gate production --wait 1m --record");
  await eventually(() => expect(waiting.output.stderr).toContain("Waiting for canary"));
  await s.client("checker measure canary errors=0");

  expect(await waiting.done).toMatchObject({ code: 0, json: { passed: true, commit: s.head } });

  s.commit();

  expect(await s.client("checker reuse unit")).toMatchObject({ code: 0, json: { from: s.head } });
  expect((await s.client("checker report canary --verdict refuted")).code).toBe(0);
  expect(await s.client("gate production")).toMatchObject({ code: 1, json: { status: "fail" } });
  expect((await s.client(`gate production --commit ${s.head} --rollback`)).code).toBe(0);
});

test("with no server, or something else in its place, it exits 2", async () => {
  const s = await withClient();
  const loginPage = await standIn(() => [200, {}, '{"passed":true}']);

  for (const [RECALL_URL, line, code] of [
    [`http://127.0.0.1:${await freePort()}`, "checker reuse unit", "server_unavailable"],
    [loginPage, "gate production --wait 1m", "server_unavailable"],
    ["", "gate production", "usage"],
  ]) {
    expect(await s.client(line, { RECALL_URL })).toMatchObject({
      code: 2,
      stdout: "",
      error: { code },
    });
  }
});

test("it carries the licences of what it holds, and cannot run when cut short", async () => {
  const text = readFileSync(join(ROOT, "dist", "recall.cjs"), "utf8");
  const half = join(temporaryFolder(), "recall.cjs");
  writeFileSync(half, text.slice(0, text.indexOf("\n", text.length / 2)));

  for (const name of ["zod", "commander", "execa", "sax"]) {
    const licence = text.split(`\n// ${name}\n`)[1];

    expect(licence?.slice(0, 2000), name).toMatch(/licen[sc]e|copyright/i);
  }

  expect((await start(process.execPath, [half]).done).stderr).toContain("SyntaxError");
});

test("it reads a canary's files, and has the server's solver judge them", async () => {
  const s = await withClient();
  const line = "checker compare unit --baseline out/old.csv --candidate out/new.csv";
  const counts = (errors) => `errors,requests\n${errors},50000\n`;

  writeFiles(s.dir, { "out/old.csv": counts(2), "out/new.csv": counts(3) });
  expect((await s.client(line)).json).toMatchObject({ verdict: "verified", commit: s.head });

  writeFiles(s.dir, { "out/new.csv": "" });
  expect((await s.client(line)).error).toMatchObject({ code: "invalid_input", field: "candidate" });
  expect((await s.recall("checker ledger")).json.ledger[0].verdict).toBe("error");
});
