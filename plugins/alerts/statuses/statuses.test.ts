import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startReceiver } from "../../../testing/receiver.js";
import { declared } from "../../../testing/releases.js";
import { HOUR } from "../../../testing/store.js";
import { githubChannel } from "./channel.js";

const PROJECT = "github.com/acme/api";
const TOKEN = "the-token-of-the-stand-in";
const POLICY = { checks: { unit: {}, lint: {} }, gates: { production: { require: ["unit"] } } };
const sha = (number) => number.toString(16).padStart(4, "0").repeat(10);
const [A, B] = [sha(0xa), sha(0xb)];

const withGate = (rules, checks = POLICY.checks) => ({
  checks,
  gates: { production: { require: ["unit"], ...rules } },
});

/** As GitHub, it refuses a text that is too long or holds a character of four bytes. */
function asGithub({ json: { description = "", context = "" } = {} }) {
  return [description.length > 140 || /[\ud800-\udfff]/.test(description + context) ? 422 : 201];
}

async function reporting({ policy = POLICY, answer = () => undefined, before } = {}) {
  const logs = [];
  const s = await declared(policy, {
    project: PROJECT,
    onLog(record) {
      logs.push(record);
      // The pause between two statuses.
      if (record.event === "delivery") s.clock.now += 1000;
    },
  });
  const github = await startReceiver((request, at) => answer(request, at) ?? asGithub(request));
  const verdict = (commit, said, more, who) =>
    s.call(
      "checker.report",
      { check: "unit", commit, verdict: said, branch: "main", ...more },
      who,
    );
  const add = (more) =>
    s.call("alert.add", {
      ...{ name: "hub", github: `${new URL(github.url).origin}/acme/api.git`, project: PROJECT },
      ...{ githubToken: TOKEN, dashboard: "https://recall.example.com/team/#token=x", ...more },
    });

  await before?.(verdict);
  s.clock.now += HOUR;
  await add();

  /** Lets a worker do what is due, and gives what GitHub then accepted. */
  async function heard(ms = 2000) {
    const from = github.requests.length;

    s.clock.now += ms;
    await s.call("worker", { once: true, programs: false });

    return github.requests
      .slice(from)
      .filter(({ status }) => status === 201)
      .map(({ path, json }) => `${path.slice(-1)} ${json.state}: ${json.description}`);
  }

  return { s, github, logs, verdict, add, heard };
}

const MET = "success: Every requirement is met";

test("a commit of any branch goes from pending to success to failure, once for each change", async () => {
  const policy = withGate({ require: ["unit", "lint"], approvals: { count: 1 } });
  const { s, github, logs, verdict, heard } = await reporting({
    policy,
    before: (old) => old(B, "verified"),
  });
  const onBranch = { branch: "pull/9:fix" };

  expect(await heard()).toEqual([]);

  await verdict(A, "verified", onBranch);
  expect(await heard()).toEqual(["a pending: Waiting for lint, approvals"]);

  await verdict(A, "verified", onBranch);
  await s.cell({ title: "Something else" });
  expect(await heard(HOUR)).toEqual([]);

  await verdict(A, "verified", { check: "lint", ...onBranch });
  await s.act("approve", "bo", { commit: A });
  expect(await heard()).toEqual([`a ${MET}`]);

  await verdict(A, "refuted", { reason: "A private matter", ...onBranch });
  expect(await heard()).toEqual(["a failure: Stopped by unit"]);

  const { programId } = await s.gate("production", { commit: A });

  expect(github.requests).toHaveLength(3);
  expect(github.requests[0]).toMatchObject({
    path: `/api/v3/repos/acme/api/statuses/${A}`,
    headers: { authorization: `Bearer ${TOKEN}` },
    json: {
      context: "recall/production",
      target_url: `https://recall.example.com/team/#/commit/${A}?gate=${programId}`,
    },
  });

  const shown = [logs, await s.call("alert.deliveries"), await s.call("alert.list")];
  const stored = ["", "-wal"].map((end) => readFileSync(s.db + end, "latin1"));

  expect(JSON.stringify(shown) + stored.join()).not.toContain(TOKEN);
});

test("no success outlasts a rejection, a freeze, a risk, a rollback or a change of policy", async () => {
  const { s, verdict, heard } = await reporting();
  const { journalId } = await verdict(A, "verified");
  const risk = () =>
    s.cell({ actor: "bo", title: "It leaks", contradicts: { id: "gate:production" } });
  let last;

  await s.call("alert.silence", { until: "1w" });
  expect(await heard()).toEqual([`a ${MET}`]);

  for (const [close, word, open] of [
    [
      () => s.act("reject", "bo", { commit: A }),
      "failure: Stopped by approvals",
      () => s.act("approve", "bo", { commit: A }),
    ],
    [() => s.act("freeze", "bo"), "failure: Stopped by freeze", () => s.act("unfreeze", "bo")],
    [risk, "failure: Stopped by claim", () => s.rollback(last)],
    [
      () => s.call("rollback.apply", { id: journalId }),
      "pending: Waiting for unit",
      () => verdict(A, "verified"),
    ],
    [
      () => s.reapply(withGate({ require: ["lint"] })),
      "pending: Waiting for lint",
      () => s.reapply(POLICY),
    ],
    [
      () => s.reapply(withGate({ alerts: ["other"] })),
      "error: This gate no longer reports here",
      () => s.reapply(POLICY),
    ],
    [
      () => s.reapply({ checks: POLICY.checks }),
      "error: This gate no longer reports here",
      () => s.reapply(POLICY),
    ],
  ]) {
    last = await close();
    expect(await heard()).toEqual([`a ${word}`]);
    await open();
    expect(await heard()).toEqual([`a ${MET}`]);
  }
});

test("a success ends with its override, or with its verdict's age, though nothing is written", async () => {
  const { s, verdict, heard } = await reporting({
    policy: withGate({}, { unit: { maxAge: "8m" } }),
  });

  await verdict(B, "verified");
  await s.call("release.override", { gate: "production", commit: A, reason: "Hotfix", for: "4m" });

  expect(await heard()).toEqual([
    expect.stringMatching(/^a success: Overridden until/),
    `b ${MET}`,
  ]);
  expect(await heard(4 * 60_000)).toEqual(["a pending: Waiting for unit"]);
  expect(await heard(4 * 60_000)).toEqual(["b pending: Waiting for unit"]);
});

test("another project's gate of the same name is not posted, and texts are made to fit", async () => {
  const check = `🚀${"x".repeat(150)}`;
  const { s, verdict, heard } = await reporting({
    policy: withGate({ require: ["unit", check] }, { unit: {}, [check]: {} }),
  });
  const other = await declared(POLICY, { db: s.db, project: "github.com/acme/web" });

  other.clock.now = s.clock.now;
  await other.ingest("unit");
  await other.act("approve", "bo");
  await verdict("release-1", "verified");
  await verdict(A, "verified");

  expect(await heard()).toEqual([expect.stringMatching(/^a pending: Waiting for \ufffdx+…$/)]);
});

test("a commit that is no longer recent is followed again from its next verdict", async () => {
  const { s, verdict, heard } = await reporting();

  await verdict(A, "verified");
  await heard();
  await heard(15 * 24 * HOUR);
  await s.act("freeze", "bo");
  expect(await heard()).toEqual([]);

  await verdict(A, "refuted");
  expect(await heard()).toEqual(["a failure: Stopped by unit, freeze"]);
});

const spent = () => ({
  "x-ratelimit-remaining": "0",
  "x-ratelimit-reset": Math.ceil(Date.now() / 1000) + 600,
});

test.each([
  ["Retry-After", () => [429, { "retry-after": "600", ...spent(), "x-ratelimit-reset": "1" }], 600],
  ["the reset of a spent allowance", () => [403, spent()], 600],
  ["a minute", () => [403, { ...spent(), "x-ratelimit-remaining": "9" }], 60],
  ["the reset, after the last request allowed", () => [201, spent()], 600],
])(
  "a limit holds the channel for %s, and only the present answer follows",
  async (_, limit, seconds) => {
    const { github, verdict, heard } = await reporting({
      answer: (_, at) => (at === 0 ? limit() : undefined),
    });

    await verdict(A, "verified");
    await heard();
    await verdict(A, "refuted");
    await heard(seconds * 500);

    expect(github.requests).toHaveLength(1);
    expect(await heard(seconds * 600)).toEqual(["a failure: Stopped by unit"]);
  },
);

test("what GitHub never got is posted again, and an old status never is", async () => {
  let status = 422;
  const { s, verdict, heard, add } = await reporting({ answer: () => status && [status] });

  await verdict(A, "verified");
  await heard();
  status = undefined;
  expect(await heard(HOUR)).toEqual([]);

  await verdict(A, "verified");
  expect(await heard()).toEqual([`a ${MET}`]);

  const [{ id }] = (await s.call("alert.deliveries")).deliveries;
  status = 502;
  await verdict(A, "refuted");
  await heard();
  await heard(4 * 24 * HOUR);
  status = undefined;
  expect(await heard(HOUR)).toEqual(["a failure: Stopped by unit"]);

  await expect(s.call("alert.redeliver", { id })).rejects.toMatchObject({ code: "usage" });
  await add({ replace: true });
  expect(await heard()).toEqual(["a failure: Stopped by unit"]);
});

test("a channel needs a repository, a token, a dashboard and a project with gates", async () => {
  const { s, add, github } = await reporting();

  for (const [wrong, field] of [
    [{ github: "http://github.invalid/acme/api" }, "github"],
    [{ githubToken: undefined }, "githubToken"],
    [{ dashboard: "recall" }, "dashboard"],
    [{ project: "github.com/acme/web" }, "project"],
  ]) {
    await expect(add({ replace: true, ...wrong })).rejects.toMatchObject({ field });
  }

  expect((await s.call("alert.test", { name: "hub" })).state).toBe("delivered");
  expect(github.requests).toMatchObject([{ path: "/api/v3/repos/acme/api", body: "" }]);

  const request = { githubToken: TOKEN, dashboard: "https://recall.example.com" };
  const channel = async (more) => githubChannel({ ...request, ...more }, await s.context());

  expect(await channel({ github: "Acme/API" })).toMatchObject({
    url: "https://api.github.com/repos/Acme/API",
    project: PROJECT,
  });
  expect((await channel({ github: "https://acme.ghe.com/acme/api", project: PROJECT })).url).toBe(
    "https://api.acme.ghe.com/repos/acme/api",
  );
});
