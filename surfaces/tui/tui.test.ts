import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { testCli } from "../../testing/cli.js";
import { startServer } from "../../testing/server.js";
import { SKIP_TERMINAL, startInTerminal } from "../../testing/terminal.js";

const [DOWN, ESCAPE, ENTER, TAB] = ["\u001b[B", "\u001b", "\r", "\t"];

async function release() {
  const s = await startServer();
  const claim = await s.cell({ title: "Checkout is safe", body: "It ran behind a flag." });
  await s.program([claim], { name: "deploy" });

  return { ...s, claim, local: testCli({ env: { RECALL_DB: s.db, CI: "true" } }) };
}

test("without a terminal it prints one frame, the same from a file and from a server", async () => {
  const s = await release();
  await s.cell({
    title: "Cards are\u001b[2J charged\ntwice",
    actor: "canary",
    contradicts: s.claim,
  });

  const token = await s.token("wall", "reader");
  const local = await s.local.recall(["tui", "--watch"]);
  const remote = await s.machine(token).recall(["tui"]);

  expect([local.code, local.stderr]).toEqual([0, ""]);
  expect(local.stdout).toMatch(/^Gates\n.*\nFAIL +deploy .*is contradicted by canary/);
  expect(local.stdout).toMatch(/Conflicts\n.*\n\S+ +0\.34 +canary +Checkout is safe\n/);
  expect(local.stdout).toMatch(
    /Recent writes\n.*\n.*token.create.*\n.*canary +cell +Cards are charged twice\n/,
  );

  // On a slow machine, the program becomes overdue between the two frames.
  const timeless = ({ stdout }) => stdout.replace(/^.*\(program_overdue\)\n/m, "");
  expect(timeless(remote)).toBe(timeless(local));

  const { json } = await s.local.recall(["tui", "--format", "json"]);
  expect(json.board.programs).toMatchObject([{ label: "deploy", status: "fail" }]);
});

test("a wrong token is an error and a missing store is named, never just an empty frame", async () => {
  const refused = await (await startServer()).machine("wrong").recall(["tui"]);
  expect([refused.stdout, refused.error.code]).toEqual(["", "unauthorized"]);

  const cli = testCli();
  expect((await cli.recall(["tui"])).stderr).toContain("There is no store at");
  expect(existsSync(cli.db)).toBe(false);
});

describe.skipIf(SKIP_TERMINAL)("on a terminal", () => {
  test("keys lead from a gate and from a search to a cell, and back", async () => {
    const s = await release();
    const body = Array.from({ length: 60 }, (_, line) => `step ${line}`).join("\n");
    await s.cell({ title: "Cache \u001b]0;renamed\u0007runbook", body });
    const before = await s.stats();
    const tui = startInTerminal(s.local, ["tui"]);

    await tui.shows(/❯ PASS +deploy/);
    tui.press(ENTER);
    await tui.shows(/Weakest of 1 member/);
    tui.press(DOWN);
    await tui.shows(/❯ 0\.70 +Checkout is safe/);
    tui.press(ENTER);
    await tui.shows(/It ran behind a flag.*effective 0\.7 = .*History/s);

    tui.press(`/quick runbook${ENTER}`);
    await tui.shows(/Search: quick runbook\n.*\n❯ .*runbook/);
    tui.press(ENTER);
    await tui.shows(/step 1\n.*▼ more/s);
    tui.press(TAB);
    await tui.shows(/step 59.*Nothing supports or challenges it/s);
    tui.press(ESCAPE);
    await tui.shows(/Search: quick runbook/);

    tui.press("q");
    expect(await tui.done).toBe(0);
    expect([tui.screen().trim(), tui.titles]).toEqual(["", []]);
    expect(await s.stats()).toEqual(before);
  });

  test("--watch follows a server, and shows no gate once it is gone", async () => {
    const s = await release();
    const tui = startInTerminal(s.machine(await s.token("wall", "reader")), ["tui", "--watch"]);

    await tui.shows(/PASS +deploy/);
    await s.verdict("unit", "refuted", s.claim);
    await tui.shows(/FAIL +deploy/);

    await s.server.close();
    await tui.shows(/Status unknown\. The server at .* cannot be reached/);
    expect(tui.screen()).not.toContain("deploy");

    tui.press("\u0003");
    expect(await tui.done).toBe(0);
  });
});
