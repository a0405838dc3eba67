import { afterAll, describe, expect, test } from "vitest";
import { closeBrowser, SKIP_BROWSER } from "../../testing/browser.js";
import { HELD, MARKUP, PHONE, seriousFaults, startShop, visit } from "../../testing/dashboard.js";
import { startReceiver } from "../../testing/receiver.js";

const LONG = `${MARKUP} ${"unbroken".repeat(20)}`;
const ESCAPED = LONG.replaceAll("<", "&lt;").replaceAll('"', "&quot;");

/** A store with something of everything, whose text is markup. Each route has what it must show. */
async function everything() {
  const s = await startShop();
  await s.call("alert.add", { name: "team", webhook: (await startReceiver(() => [410])).url });
  await s.call("alert.test", { name: "team" });
  await s.pass();
  await s.record("staging");

  const commit = s.commit();
  for (const tests of [[`!${ESCAPED}`], [ESCAPED]]) await s.ingest("unit", tests, { shard: "1/2" });
  await s.ingest("unit", [`!${ESCAPED} too`], { shard: "2/2", runUrl: "https://ci.example.com/1" });
  await s.measure("coverage", "lines=70");
  await s.act("override", "oncall", { reason: LONG });
  await s.act("freeze", "cy", { gates: ["staging"], reason: LONG });

  const first = await s.cell({ title: `Old ${LONG}` });
  const claim = await s.cell({
    title: LONG,
    body: `${LONG} again`,
    actor: MARKUP,
    supersedes: first,
  });
  await s.cell({ title: `Not ${LONG}`, actor: "bo", contradicts: claim });
  await s.call("program.run", { program: (await s.program([claim])).id, derive: true });
  for (const ttl of [60, 300]) await s.cell({ title: `Cache TTL is ${ttl}s ${MARKUP}` });
  await s.cell({ title: `Held ${LONG}`, policy: HELD, supports: claim });
  const { reviewId } = await s.cell({ title: "Decided", policy: HELD });
  await s.call("review.reject", { id: reviewId, reason: LONG });

  const routes = {
    "": MARKUP,
    wall: "Overridden",
    [`gate/${s.ids.staging}`]: MARKUP,
    [`commit/${commit}`]: MARKUP,
    flaky: MARKUP,
    "search?q=bold": MARKUP,
    [`cell/${claim.id}`]: MARKUP,
    [`write/${claim.id}`]: MARKUP,
    unsettled: MARKUP,
    reviews: MARKUP,
    changes: MARKUP,
    calibration: MARKUP,
    alerts: "HTTP 410",
  };

  return { s, routes, commit };
}

afterAll(closeBrowser);

describe.skipIf(SKIP_BROWSER)("every page", () => {
  test.each([
    ["a desktop, in light", { viewport: { width: 1280, height: 800 }, colorScheme: "light" }],
    ["a phone, in dark", { ...PHONE, colorScheme: "dark" }],
  ])(
    "shows markup as text, fits, and has no serious fault by axe-core, on %s",
    async (_, screen) => {
      const { s, routes, commit } = await everything();
      const page = await visit(s, "", { actor: "ana", ...screen });

      for (const [route, text] of Object.entries(routes)) {
        const before = await page.locator("main > *").first().elementHandle();
        await page.goto(`${s.url}/#/${route}`);
        if (route) await before.waitForElementState("hidden");
        await page.locator("main").getByText(text).first().waitFor();
        await page.locator(".loading").first().waitFor({ state: "detached" });

        expect(await page.locator("main :is(img, b)").count(), route).toBe(0);
        expect(await page.evaluate(() => document.documentElement.scrollWidth), route).toBe(
          screen.viewport.width,
        );
        expect(await seriousFaults(page), route).toEqual([]);
      }

      await page.goto(`${s.url}/#/commit/${commit}`);
      await page.getByRole("button", { name: "Override staging" }).click();
      expect(await seriousFaults(page), "a dialog").toEqual([]);
      await page.keyboard.press("Escape");
      expect(await page.locator("button:focus").textContent()).toBe("Override");

      await page.route("**/v1/**", (route) => route.abort());
      await s.cell();
      await page.locator(".stale").waitFor();
      expect(await seriousFaults(page), "a lost server").toEqual([]);

      await page.getByRole("button", { name: "Sign out" }).click();
      await page.getByLabel("Token").waitFor();
      expect(await seriousFaults(page), "the sign-in").toEqual([]);

      await page.evaluate(() => document.body.append(document.createElement("button")));
      expect(await seriousFaults(page)).toEqual([expect.stringMatching(/^button-name/)]);
    },
  );
});
