import { afterAll, describe, expect, test } from "vitest";
import { closeBrowser, SKIP_BROWSER } from "../../testing/browser.js";
import { confirm, HELD, visit } from "../../testing/dashboard.js";
import { startServer } from "../../testing/server.js";
import { HOUR, openTestStore, START } from "../../testing/store.js";

afterAll(closeBrowser);

describe.skipIf(SKIP_BROWSER)("the dashboard", () => {
  test("rolls a write back and restores it, and offers a writer only its own", async () => {
    const s = await startServer();
    await s.cell({ title: "By another" });
    const page = await visit(s, "changes", { role: "writer", actor: "bo" });
    const own = await s.cell({ title: "A slip", actor: "bo" });

    await page.getByRole("button", { name: "Roll back A slip" }).click();
    expect(await page.getByRole("button", { name: "By another" }).count()).toBe(0);
    await confirm(page, "mistyped");
    await page.getByRole("row", { name: /A slip rolled back/ }).waitFor();
    expect((await s.call("history", { ref: own.id })).events.at(-1)).toMatchObject({
      action: "rollback",
      actor: "bo",
      reason: "mistyped",
    });

    await page.getByRole("button", { name: "Restore A slip" }).click();
    await confirm(page, "");
    await page.getByText("Restored.").waitFor();
    expect(await s.status(own)).toBe("active");
  });

  test("approves and rejects, and reports a decision that did not land", async () => {
    const s = await startServer();
    const held = {};
    for (const title of ["Good", "Bad", "Late"])
      held[title] = await s.cell({ title, policy: HELD });

    const page = await visit(s, "reviews");
    const press = (title, name) =>
      page.getByRole("article", { name: title }).getByRole("button", { name }).click();

    await press("Good", "Approve");
    await confirm(page, "");
    await page.getByText("Approved.").waitFor();
    await press("Bad", "Reject");
    await confirm(page, "no source");
    await page.getByText("Rejected.").waitFor();

    await press("Late", "Approve");
    await s.call("review.reject", { id: held.Late.reviewId });
    await confirm(page, "");
    await page.getByRole("dialog").getByRole("alert").waitFor();

    await page.keyboard.press("Escape");
    const decided = page.getByRole("region", { name: "Decided" });
    await decided.getByRole("row", { name: /^rejected lead Bad by ana no source/ }).waitFor();
    await decided.getByRole("row", { name: /^rejected ana Late by ana No reason/ }).waitFor();
    await decided.getByRole("link", { name: "Good" }).waitFor();

    expect((await s.call("review.list", { all: true })).reviews.toReversed()).toMatchObject([
      { status: "approved", reviewer: "lead" },
      { status: "rejected", reviewerReason: "no source" },
      { status: "rejected", reviewer: "ana" },
    ]);
  });

  test("filters thousands of changes, reaches the oldest, and keeps the place", async () => {
    const old = await openTestStore({ consent: false });
    const proposal = Array.from({ length: 1500 }, (_, at) => ({
      content: { title: `Note ${at}` },
    }));
    await old.call("admit", { proposal });
    old.clock.now += 2 * HOUR;
    await old.verdict("unit", "refuted", await old.cell({ title: "Later", actor: "bo" }));

    const s = await startServer({ db: old.db });
    const token = (await old.call("token.create", { actor: "kim", role: "reader" })).token;
    const page = await visit({ ...s, token: () => token }, "changes", { timezoneId: "Asia/Tokyo" });
    const subjects = (expected) =>
      expect
        .poll(
          async () =>
            (await page.locator("td.wide").allTextContents())
              .map((text) => text.trim())
              .filter((_, at, all) => at === 0 || at === all.length - 1),
          { timeout: 60_000 },
        )
        .toEqual(expected);

    await page.getByRole("link", { name: "Oldest" }).click();
    await subjects(["Note 0", "Note 49"]);
    await page.getByRole("link", { name: "Newer" }).click();
    await subjects(["Note 50", "Note 99"]);

    await page.getByRole("link", { name: "Note 90" }).scrollIntoViewIfNeeded();
    const place = await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => done(scrollY))),
    );
    const isBack = () => page.waitForFunction((y) => scrollY === y, place);
    expect(place).toBeGreaterThan(500);

    await page.getByRole("link", { name: "Note 90" }).click();
    await page.getByRole("heading", { name: "Note 90" }).waitFor();
    await page.goBack();
    await isBack();
    await page.reload();
    await isBack();

    await page.getByLabel("Kind").selectOption("Check result");
    await subjects(["unit: failed"]);
    await page.getByLabel("Kind").selectOption("Note");
    await page.getByLabel("From").fill(new Date(START + 10 * HOUR).toISOString().slice(0, 16));
    await subjects(["Later"]);
    await page.getByLabel("Actor").fill("ana");
    await page.getByText("No change matches.").waitFor();

    await page.reload();
    expect(await page.getByLabel("Actor").inputValue()).toBe("ana");
    await page.getByRole("link", { name: "Clear filters" }).click();
    await subjects(["Note 0", "Note 49"]);
  });

  test("puts an actor whose sure claims CI refuted first, and says why", async () => {
    const s = await startServer();
    await s.cell({ actor: "careful" });

    for (const verdict of ["refuted", "refuted", "refuted", "verified", "verified"])
      await s.verdict("unit", verdict, await s.cell({ actor: "sure", stated: 0.9 }));

    const page = await visit(s, "calibration", { role: "reader" });
    await page.getByRole("row", { name: /^careful/ }).waitFor();
    expect(await page.getByRole("row").nth(1).textContent()).toMatch(
      /^sureOver-confident: said 90%, right 40%0\.490/,
    );
  });

  test("offers a reader of one project only what it may see and do", async () => {
    const s = await startServer();
    await s.cell({ title: "Ours", scope: { project: "shop" }, policy: HELD });
    await s.cell({ title: "Ours too", actor: "bo", scope: { project: "shop" } });
    await s.cell({ title: "Theirs", actor: "cy", scope: { project: "bank" } });

    const page = await visit(s, "calibration", { role: "reader", project: ["shop"] });
    await page
      .getByRole("row", { name: /^bo Not over-confident: said 70%, right 100% 0\.090/ })
      .waitFor();
    expect(await page.getByRole("row").count()).toBe(2);
    expect(await page.locator(".reliability circle").count()).toBe(1);
    expect(await page.getByRole("link", { name: "Alerts" }).count()).toBe(0);

    for (const name of ["Reviews", "Changes"]) {
      await page.getByRole("link", { name }).click();
      await page.getByRole("heading", { name }).waitFor();
      await page.getByText("Ours").first().waitFor();

      expect(await page.locator("main button").count()).toBe(0);
      expect(await page.getByText("Theirs").count()).toBe(0);
    }
  });

  test("follows the system's theme until one is chosen", async () => {
    const page = await visit(await startServer(), "", { colorScheme: "dark" });
    const scheme = () =>
      page.evaluate(() => getComputedStyle(document.documentElement).colorScheme);

    expect(await scheme()).toBe("dark");
    await page.getByRole("button", { name: "Theme" }).click();
    await page.reload();
    expect(await scheme()).toBe("light");
  });
});
