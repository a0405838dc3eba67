import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { openTestStore, temporaryFolder } from "./store.js";

export const [OLD, NEW, NEWER] = ["a1", "b2", "c3"].map((pair) => pair.repeat(20));

/** A JUnit report. A name that starts with `!` fails. */
export function junit(...names) {
  const cases = names.map((name) =>
    name.startsWith("!")
      ? `<testcase name="${name.slice(1)}"><failure>no</failure></testcase>`
      : `<testcase name="${name}"/>`,
  );

  return `<testsuite>${cases.join("")}</testsuite>`;
}

/** Runs `body` with these variables set, as a CI job would have them. */
export async function withEnv(env, body) {
  onTestFinished(() => vi.unstubAllEnvs());
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);

  try {
    return await body();
  } finally {
    for (const name of Object.keys(env)) vi.stubEnv(name, undefined);
  }
}

/** A claim under the gate `deploy`, with shorthands for reporting on it and for asking. */
export async function gatedClaim({ params, ...options } = {}) {
  const s = await openTestStore(options);
  const claim = await s.cell({ title: "main is safe" });
  const program = await s.program([claim], { name: "deploy", params });
  const dir = options.cwd ?? temporaryFolder();
  const report = join(temporaryFolder(), "report");
  const gate = (input) => s.call("gate", { program: "deploy", ...input });

  return {
    ...s,
    ...{ claim, dir, gate, deploy: program, reportPath: report },
    status: async (commit) => (await gate(commit ? { commit } : { standing: true })).status,

    /** Takes a report's text, or the names of its tests. */
    ingest(tests, { env = {}, ...input } = {}) {
      writeFileSync(report, Array.isArray(tests) ? junit(...tests) : tests);
      const request = { check: "unit", files: [report], cell: [claim.id], dir, ...input };

      return withEnv(env, () => s.call("checker.ingest", request));
    },

    report: (verdict, input, identity) =>
      s.call("checker.report", { check: "unit", verdict, cell: [claim.id], ...input }, identity),
  };
}
