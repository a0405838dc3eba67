import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect } from "vitest";
import { openPage } from "./browser.js";
import { declared } from "./releases.js";
import { startServer } from "./server.js";

export const MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>';
export const HELD = { requires_review: true };
export const PHONE = { viewport: { width: 360, height: 700 } };

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core"), "utf8");

/** A browser of its own, signed in by a link. */
export async function visit(
  s,
  route,
  { role = "admin", actor = "lead", project, ...options } = {},
) {
  const token = await s.token(actor, role, { project });

  return openPage(`${s.url}/#${new URLSearchParams({ token, page: route })}`, options);
}

export async function confirm(page, reason) {
  await page.getByRole("dialog").getByLabel("Reason").fill(reason);
  await page.keyboard.press("Enter");
}

/** Presses Tab until the focus is on the element, and then Enter. */
export async function byKeyboard(locator) {
  const { keyboard } = locator.page();
  const isFocused = () => locator.evaluate((element) => element === document.activeElement);

  for (let presses = 0; !(await isFocused()); presses += 1) {
    expect(presses, `Tab never reaches ${locator}`).toBeLessThan(60);
    await keyboard.press("Tab");
  }

  await keyboard.press("Enter");
}

/** What axe-core calls serious or critical on the page as it is. */
export async function seriousFaults(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);

  return page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"] });

    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
  });
}

export const SHOP = {
  checks: { unit: { shards: 2 }, coverage: { metrics: { lines: { min: 80 } } } },
  gates: {
    staging: {},
    production: {
      after: ["staging"],
      approvals: { count: 2, from: ["ana", "ben", "cy"] },
      override: { by: ["oncall"], maxFor: "2h" },
    },
  },
};

/** A server for a repository whose policy is applied, with shorthands for what its CI does. */
export async function startShop({ policy = SHOP, clock = Date.now, ...options } = {}) {
  const d = await declared(policy, { clock, project: "shop" });
  const server = await startServer({ db: d.db, ...options });
  const { url, request, post, machine } = server;
  const ids = Object.fromEntries(
    (await d.call("program.list")).programs.map(({ name, id }) => [name, id]),
  );

  /** Reports all that staging needs of the checkout's commit. */
  async function pass(lines = 85) {
    for (const shard of ["1/2", "2/2"]) await d.ingest("unit", ["a"], { shard });
    await d.measure("coverage", `lines=${lines}`);
  }

  return {
    ...d,
    ...{ url, request, post, machine, ids, pass },
    token: async (actor, role, more) =>
      (await d.call("token.create", { actor, role, ...more })).token,
  };
}
