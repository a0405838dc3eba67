import { afterAll, describe, expect, test } from "vitest";
import { closeBrowser, openPage, SKIP_BROWSER } from "../../testing/browser.js";
import {
  byKeyboard,
  confirm,
  MARKUP,
  PHONE,
  SHOP,
  startShop,
  visit,
} from "../../testing/dashboard.js";
import { eventually, startReceiver } from "../../testing/receiver.js";

const ESCAPED = MARKUP.replaceAll("<", "&lt;").replaceAll('"', "&quot;");

const TIMED = "expires at 2026-01-01T00:00:00Z";

const card = (page, name = "production") => page.getByRole("article", { name, exact: true });
const shows = (place, status) => place.getByText(status, { exact: true }).first().waitFor();
const says = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();
const press = (page, name) =>
  card(page)
    .getByRole("button", { name: RegExp(`^${name}`) })
    .click();

/** Its latest commit has been through staging, and waits for two approvals. */
async function staged(options) {
  const s = await startShop(options);
  await s.pass();
  await s.record("staging");

  return { ...s, route: `commit/${s.head}?gate=${s.ids.production}`, short: s.head.slice(0, 7) };
}

afterAll(closeBrowser);

describe.skipIf(SKIP_BROWSER)("a commit's page", () => {
  test("is where an alert leads, through the sign-in, and says what failed as text", async () => {
    const s = await startShop({ background: "all" });
    const receiver = await startReceiver();
    await s.call("alert.add", { name: "pager", webhook: receiver.url });
    await s.pass(86);

    const commit = s.commit();
    const report = `<testsuite><testcase name="${TIMED} ${ESCAPED}"><failure>log ${ESCAPED}</failure></testcase></testsuite>`;
    await s.ingest("unit", report, { shard: "2/2", runUrl: "https://ci.example.com/7?a=<b>" });
    await s.measure("coverage", "lines=79.5", { runUrl: "javascript:alert(1)" });

    const { url } = await eventually(() => {
      expect(receiver.alerts()[0]).toMatchObject({ summary: "staging is closed" });

      return receiver.alerts()[0];
    });
    const page = await openPage(url, PHONE);
    await page.getByLabel("Token").fill(await s.token("kim", "reader", { project: ["shop"] }));
    await page.keyboard.press("Enter");
    await says(page, `${commit.slice(0, 7)} cannot ship to staging`);

    const unit = card(page, "Check unit");
    expect(await unit.getByRole("list", { name: "Failing tests" }).textContent()).toBe(
      `${TIMED} ${MARKUP}`,
    );
    expect(await unit.locator("pre").textContent()).toContain(`log ${MARKUP}`);
    expect(await unit.textContent()).toMatch(/shard 2\/2 1 failed.*It lacks shard 1\/2/s);
    expect(await unit.getByRole("link").getAttribute("href")).toBe(
      "https://ci.example.com/7?a=<b>",
    );

    const coverage = card(page, "Check coverage");
    await coverage.getByRole("img", { name: /^lines by commit: \w+ 86, \w+ 79.5$/ }).waitFor();
    expect(await coverage.textContent()).toMatch(
      /javascript:alert\(1\).*79.5 breaks its limit: at least 80/,
    );

    const [limit, ...points] = await coverage
      .locator(".limit, circle")
      .evaluateAll((all) => all.map((each) => each.getBBox().y + each.getBBox().height / 2));
    expect(points.map((y) => y > limit)).toEqual([false, true]);

    expect(await card(page, "staging").textContent()).toContain(`Failed: ${TIMED} ${MARKUP}`);
    expect(await card(page).textContent()).toContain(`staging requires: ${TIMED} ${MARKUP}`);
    expect(await card(page).textContent()).toContain("It has 0 of 2 approvals");
    expect(await page.locator('main :is(img, b, button, a[href^="javascript"])').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });

  test("takes two people's approvals at once, and then a rejection by keyboard", async () => {
    const s = await staged();
    const [ana, ben] = await Promise.all(
      ["ana", "ben"].map((actor) => visit(s, s.route, { actor, role: "writer" })),
    );

    for (const page of [ana, ben]) {
      await says(page, `${s.short} cannot ship to production yet`);
      await press(page, "Approve");
    }

    await Promise.all([confirm(ana, "Read it"), confirm(ben, "")]);
    for (const page of [ana, ben]) await says(page, `${s.short} can ship to production`);
    await card(ben).getByText("Approved by ana: Read it").waitFor();
    expect(await s.status()).toBe("pass");

    await byKeyboard(card(ben).getByRole("button", { name: "Reject" }));
    await ben.keyboard.press("Enter");
    expect(await ben.locator("dialog input:invalid").count()).toBe(1);
    await ben.keyboard.type(MARKUP);
    await ben.keyboard.press("Enter");

    await card(ana).getByText(`It was rejected by ben: ${MARKUP}`).waitFor();
    await shows(card(ana), "Fail");
    expect(await s.status()).toBe("fail");
  });

  test("never shows an override as a pass, here, on the gate's page or on the board", async () => {
    const s = await staged();
    const page = await visit(s, s.route, { actor: "oncall", role: "writer" });

    await press(page, "Override");
    await page.getByLabel("For how long").fill("3h");
    await confirm(page, "Checkout is down");
    await page.getByRole("dialog").getByText("lasts at most 2h").waitFor();
    expect(await page.getByLabel("Reason").inputValue()).toBe("Checkout is down");

    await page.getByLabel("For how long").fill("30m");
    await page.keyboard.press("Enter");
    await says(page, "only by an override");
    await shows(card(page), "Overridden");
    expect(await card(page).textContent()).toMatch(/oncall: Checkout is down.*0 of 2 approvals/);
    expect((await s.record()).overridden).toBe(true);

    await card(page).getByRole("link", { name: "production" }).click();
    await shows(page.getByRole("region", { name: "Released now" }), "Released by override");
    await shows(page.locator(".grid"), "Overridden");

    await page.getByRole("link", { name: "Gates" }).click();
    await says(page, "1 gate overridden");
    await shows(card(page), "Overridden");
    expect(await card(page).getByText("Pass", { exact: true }).count()).toBe(0);

    await card(page).getByRole("link", { name: s.short }).click();
    await press(page, "End the override");
    await confirm(page, "");
    await says(page, "cannot ship to production yet");
    expect(await s.status()).toBe("inconclusive");
    expect(await card(page).textContent()).toMatch(
      /Overridden by oncall: Checkout is down.*Taken back by oncall/,
    );
  });

  test("offers each role what it may do, and keeps a reason that the server then refuses", async () => {
    const s = await staged();
    await s.act("freeze", "cy");
    const page = await visit(s, s.route, { role: "reader" });

    for (const [actor, role, staging, production] of [
      ["kim", "reader", "", ""],
      ["far", "worker", "", ""],
      ["ci", "checker", "Freeze", "Freeze"],
      ["lead", "admin", "Freeze Reject", "Unfreeze Freeze"],
      ["oncall", "writer", "Freeze Reject", "Unfreeze Freeze Override"],
      ["ana", "writer", "Freeze Reject", "Freeze Reject Approve"],
    ]) {
      const link = new URLSearchParams({ token: await s.token(actor, role), page: s.route });
      await page.goto(`${s.url}/#${link}`);
      await page.getByText(`${actor} · ${role}`).waitFor();
      await shows(card(page), "Fail");

      const offered = async (name) =>
        (await card(page, name).getByRole("button").allTextContents()).join(" ");
      expect([await offered("staging"), await offered()], role).toEqual([staging, production]);
    }

    await press(page, "Approve");
    await s.reapply({
      ...SHOP,
      gates: { ...SHOP.gates, production: { approvals: { count: 1, from: ["cy"] } } },
    });
    await confirm(page, "Looks right");
    await page.getByRole("dialog").getByText("Only cy may approve for production").waitFor();
    expect(await page.getByLabel("Reason").inputValue()).toBe("Looks right");
  });

  test("says what risk stops it, and takes no approval of half an id", async () => {
    const s = await staged();
    await s.call(
      "remember",
      { text: "Refunds are charged twice", contradicts: ["gate:staging"] },
      { actor: "agent" },
    );

    const page = await visit(s, s.route, { actor: "ana" });
    await card(page, "staging")
      .getByText('A risk from agent, in the note "Refunds are charged twice"')
      .waitFor();

    await page.goto(`${s.url}/#/commit/0123abc`);
    await page.getByText("only the start of a commit's id").waitFor();
    expect(await page.getByRole("button", { name: /Approve|Override/ }).count()).toBe(0);
  });

  test("is not green while the server is lost", async () => {
    const s = await staged();
    const page = await visit(s, `commit/${s.short}?gate=staging`, { role: "reader" });
    await says(page, `${s.short} can ship to staging`);

    await page.route("**/v1/**", (route) => route.abort());
    await s.cell();
    await says(page, "status unknown");
    await shows(card(page, "staging"), "Unknown");

    const greens = await page.locator("main *").evaluateAll(
      (all) =>
        all.filter((each) => {
          const [red, green] = getComputedStyle(each).color.match(/\d+/g).map(Number);

          return green > 2 * red;
        }).length,
    );
    expect(greens).toBe(0);
  });
});

describe.skipIf(SKIP_BROWSER)("a gate's page", () => {
  test("has commits against requirements, and its releases, and is reached from the board", async () => {
    const s = await staged();
    const failed = s.commit();
    await s.ingest("unit", ["!a"], { shard: "1/2" });
    await s.measure("coverage", "lines=1");

    const page = await visit(s, "", { role: "reader" });
    await card(page, "staging")
      .getByRole("link", { name: failed.slice(0, 7) })
      .waitFor();
    expect(
      await card(page, "staging").getByRole("list", { name: "Failing checks" }).textContent(),
    ).toMatch(/unit.*coverage/);

    await byKeyboard(page.getByRole("link", { name: "staging" }));
    await page
      .getByRole("region", { name: "Released now" })
      .getByRole("link", { name: s.short })
      .waitFor();

    const rows = await page
      .locator(".grid tr")
      .evaluateAll((all) =>
        all.map((row) =>
          [...row.cells].slice(1).map((cell) => cell.firstChild?.ariaLabel ?? cell.textContent),
        ),
      );
    expect(rows).toEqual([
      ["Gate", "unit", "coverage", "Risks", "Release"],
      ["✕ Fail", "Failed", "Failed", "Met", ""],
      ["✓ Pass", "Met", "Met", "Met", "Released now"],
    ]);

    await s.ingest("unit", ["!a"], { shard: "1/2", commit: s.head });
    await page.getByText("The evidence has turned since").waitFor();
    await page
      .getByRole("region", { name: "Releases" })
      .getByRole("link", { name: s.short })
      .click();
    await says(page, `${s.short} cannot ship to staging`);
  });

  test("freezes, and tells the slower of two who unfreeze that it was done", async () => {
    const s = await staged();
    const route = `gate/${s.ids.staging}`;
    const [cy, lead] = [
      await visit(s, route, { actor: "cy", role: "writer" }),
      await visit(s, route),
    ];

    await cy.getByRole("button", { name: "Freeze staging", exact: true }).click();
    await confirm(cy, "Incident");
    await lead.getByText("Frozen by cy: Incident").waitFor();
    expect(await s.status("staging")).toBe("fail");

    for (const page of [cy, lead]) await page.getByRole("button", { name: "Unfreeze" }).click();
    await confirm(cy, "Over");
    await cy.getByText("Unfrozen.").waitFor();
    await confirm(lead, "");
    await lead.getByText("had been lifted already").waitFor();

    await lead.getByText("It is not frozen.").waitFor();
    await lead.getByText("Earlier freezes").click();
    await lead.getByText("Lifted by cy: Over").waitFor();
    await cy.locator("section:focus").getByText("It is not frozen.").waitFor();
    expect(await s.status("staging")).toBe("pass");
  });
});

describe.skipIf(SKIP_BROWSER)("the other views of releases", () => {
  test("list flaky tests, the most frequent first", async () => {
    const s = await startShop({ policy: { checks: { e2e: {} }, gates: { production: {} } } });

    for (const failing of [
      ["!rare", "!often"],
      ["rare", "!often"],
    ]) {
      s.commit();
      await s.ingest("e2e", failing);
      await s.ingest("e2e", ["rare", "often"]);
    }

    const page = await visit(s, "flaky", { role: "reader" });
    await page.getByRole("row", { name: /^rare e2e 1/ }).waitFor();
    expect(await page.locator("td.wide").allTextContents()).toEqual(["often", "rare"]);

    await page
      .getByRole("row", { name: /^often e2e 2/ })
      .getByRole("link")
      .click();
    await page.getByText("made good by a later run").waitFor();
  });

  test("fit 60 programs on a small screen, each with its name, status and commit", async () => {
    const names = Array.from({ length: 60 }, (_, at) => `payments-${at}`);
    const gates = Object.fromEntries(names.map((name) => [name, {}]));
    const s = await startShop({ policy: { checks: { unit: {} }, gates } });
    await s.ingest("unit", ["!a"]);

    const page = await visit(s, "wall", { role: "reader", viewport: { width: 1280, height: 720 } });
    await says(page, "60 gates closed");

    const bricks = await page.locator(".bricks a").evaluateAll((all) =>
      all.map((brick) => {
        const { bottom, right } = brick.getBoundingClientRect();
        const isCut = [brick, ...brick.querySelectorAll(":scope > *, .name span")].some(
          (each) =>
            each.scrollWidth > each.clientWidth || each.scrollHeight > each.clientHeight + 1,
        );

        return bottom <= innerHeight && right <= innerWidth && !isCut && brick.textContent;
      }),
    );
    expect(bricks).toEqual(names.map((name) => `${name}✕ Fail ${s.head.slice(0, 7)} · unit`));
  });

  test("say that a channel is off, on the board and under Alerts, where it is turned on", async () => {
    const s = await startShop({ background: "all" });
    let status = 410;
    const receiver = await startReceiver(() => [status]);
    await s.call("alert.add", { name: "pager", webhook: receiver.url });
    await s.act("freeze", "cy");

    const wall = await visit(s, "wall", { role: "reader", project: ["shop"] });
    await wall.getByRole("alert").getByText("An alert channel is off").waitFor();
    await s.act("unfreeze", "cy");

    const page = await visit(s, "");
    await page.getByRole("alert").getByText("pager is off, since it answered HTTP 410").waitFor();
    await page.getByRole("link", { name: "See the channels" }).click();
    await page.getByRole("row", { name: /^off pager.*HTTP 410/ }).waitFor();

    status = 200;
    for (const name of ["Turn on", "Send again", "Send a test"]) {
      await page.getByRole("button", { name }).click();
      await byKeyboard(page.getByRole("dialog").getByRole("button", { name }));
      await page.getByRole("dialog").waitFor({ state: "detached" });
    }

    await wall.getByRole("alert").waitFor({ state: "detached" });
    await eventually(() =>
      expect(
        receiver
          .alerts()
          .map(({ summary }) => summary)
          .sort(),
      ).toEqual(["Recall can reach this channel", "cy froze production", "cy unfroze production"]),
    );
  });
});
