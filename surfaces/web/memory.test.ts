import { afterAll, describe, expect, test } from "vitest";
import { closeBrowser, openPage, SKIP_BROWSER } from "../../testing/browser.js";
import { NEW } from "../../testing/checks.js";
import { byKeyboard, confirm, MARKUP, visit } from "../../testing/dashboard.js";
import { startServer } from "../../testing/server.js";

const WRITER = { actor: "bo", role: "writer" };

const says = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();
const save = (page) => page.getByRole("button", { name: "Save" }).click();
const notes = async (s) => (await s.call("memory.list")).memories;

afterAll(closeBrowser);

describe.skipIf(SKIP_BROWSER)("the dashboard's notes", () => {
  test("are written, pinned, corrected and withdrawn by keyboard", async () => {
    const s = await startServer();
    const page = await visit(s, "search", { ...WRITER, project: ["shop"] });
    const activate = (role, name) => byKeyboard(page.getByRole(role, { name, exact: true }));

    await page.getByText("No notes yet").waitFor();
    await activate("link", "Write a note");
    await page.locator("textarea:focus").waitFor();
    await page.keyboard.type(`Cache TTL is 60s / ${MARKUP}`);
    await activate("button", "Save");
    await says(page, MARKUP);

    await activate("button", "Pin");
    await page.getByText("pinned", { exact: true }).waitFor();
    expect(await notes(s)).toMatchObject([{ actor: "bo", project: "shop", pinned: true }]);

    await activate("link", "Correct");
    await page.locator("textarea:focus").fill("Cache TTL is 300s");
    await activate("button", "Save");
    await says(page, "Cache TTL is 300s");
    expect(await notes(s)).toMatchObject([{ content: "Cache TTL is 300s", pinned: true }]);

    await activate("button", "Unpin");
    await page.getByText("Unpinned.").waitFor();
    await activate("button", "Withdraw");
    await page.keyboard.type("Wrong host");
    await page.keyboard.press("Enter");
    await page.getByRole("row", { name: /withdrawn This note Wrong host/ }).waitFor();
    expect(await notes(s)).toEqual([]);
  });

  test("go to the folder's project under `recall ui`, and can be filed elsewhere", async () => {
    const s = await startServer({ guest: true, project: "shop" });
    const page = await openPage(`${s.server.links.lasting}&page=write`);
    await page.getByLabel("Note").fill("Refunds take three days");
    await save(page);
    await says(page, "Refunds");
    expect((await s.call("memory.list", { project: "shop" })).memories).toMatchObject([
      { project: "shop" },
    ]);

    await page.getByRole("link", { name: "Correct" }).click();
    await page.getByLabel("Project").selectOption("Another…");
    await page.getByLabel("Its name").fill("bank");
    await save(page);
    await page.getByRole("region", { name: "Versions" }).waitFor();
    expect((await s.call("memory.list", { project: "bank" })).memories).toMatchObject([
      { project: "bank" },
    ]);
  });

  test("keep what was typed through a lost answer, a reload and a revoked token", async () => {
    const s = await startServer();
    const { token, id } = await s.call("token.create", WRITER);
    const page = await visit({ ...s, token: () => token }, "write");
    const text = page.getByLabel("Note");

    // The write lands, and its answer is lost.
    await page.route("**/v1/remember", (route) => route.fetch().then(() => route.abort()));
    await text.fill("Refunds take three days");
    await save(page);
    await page.getByRole("alert").getByText("cannot be reached").waitFor();
    await page.unroute("**/v1/remember");

    await page.reload();
    expect(await text.inputValue()).toBe("Refunds take three days");

    await s.call("token.revoke", { id });
    await page.getByLabel("Token").fill(await s.token("bo"));
    await page.keyboard.press("Enter");
    await save(page);
    await says(page, "Refunds take three days");
    expect(await notes(s)).toHaveLength(1);

    await page.goto(`${s.url}/#/write`);
    expect(await text.inputValue()).toBe("");
  });

  test("take one of two corrections at once, and the other's author keeps the text", async () => {
    const s = await startServer();
    const policy = { allow_background_use: false };
    const tags = { branch: ["audit @0123abcd"] };
    const old = await s.cell({ title: "The audit is in May", kind: "decision", policy, tags });
    const pages = {};

    for (const actor of ["bo", "cy"]) {
      pages[actor] = await visit(s, `write/${old.id}`, { actor, role: "writer" });
      await pages[actor].getByLabel("What is true now").fill(`The audit has moved, says ${actor}`);
    }

    await Promise.all(Object.values(pages).map(save));
    await Promise.all(
      Object.values(pages).map((page) =>
        page.locator("[role=alert], .notice:not(:empty)").waitFor(),
      ),
    );

    const [{ id, actor }, ...others] = await notes(s);
    const loser = actor === "bo" ? "cy" : "bo";
    expect(others).toEqual([]);
    expect(await s.call("cell.show", { ref: id })).toMatchObject({
      kind: "decision",
      policy,
      tags,
    });

    await pages[loser].getByText("It has been corrected since").waitFor();
    expect(await pages[loser].getByRole("alert").textContent()).toContain(
      "Somebody else has corrected",
    );
    expect(await pages[loser].getByLabel("What is true now").inputValue()).toContain(
      `says ${loser}`,
    );
  });

  test("are contradicted, or held where a gate stands on them, and a reader changes none", async () => {
    const s = await startServer();
    const claim = await s.cell({ title: "Checkout is safe" });
    await s.program([claim]);
    await s.call("memory.pin", { id: claim.id });
    const page = await visit(s, `cell/${claim.id}`, WRITER);

    await page.getByRole("button", { name: "Withdraw" }).click();
    await confirm(page, "");
    await page.getByText("It waits for an admin").waitFor();
    expect(await s.status(claim)).toBe("active");

    await page.getByRole("link", { name: "Correct" }).click();
    await page.getByLabel("Was wrong").check();
    await save(page);
    await page.getByText("The text is as it was").waitFor();
    await page.getByLabel("What is true now").fill("Cards are charged twice");
    await save(page);
    await says(page, "Cards are charged twice");
    expect(await s.effective(claim)).toBe(0.337);
    expect((await notes(s)).map(({ pinned }) => pinned)).toEqual([true, undefined]);

    const reader = await visit(s, `cell/${claim.id}`, { role: "reader" });
    await reader.getByText("The current version is").waitFor();
    expect(await reader.locator("main :is(button, .button)").count()).toBe(0);
    await reader.goto(`${s.url}/#/write`);
    await says(reader, "Not for this token");
  });

  test("are settled with one click, side by side, as soon as one is written", async () => {
    const s = await startServer();
    const older = await s.cell({
      title: `Cache TTL is 60s ${MARKUP}`,
      scope: { project: "global" },
    });
    const page = await visit(s, "write", WRITER);
    await page.getByLabel("Note").fill(`Cache TTL is 300s ${MARKUP}`);
    await save(page);

    const box = (name) => page.getByRole("region", { name }).boundingBox();
    await page.getByText(older.title).waitFor();
    expect((await box("Newer")).y).toBe((await box("Older")).y);

    // Another person's click is on its way while this one's lands.
    const other = await visit(s, "unsettled", { actor: "cy", role: "writer" });
    const late = new Promise((resolve) => other.route("**/v1/settle", resolve));
    await other.getByRole("button", { name: "They say the same" }).click();

    await byKeyboard(page.getByRole("button", { name: "Newer replaces older" }));
    await page.getByText("Nothing is unsettled.").waitFor();
    await (await late).continue();
    await other.getByText(/^Not settled: .* is already superseded/).waitFor();

    expect(await s.status(older)).toBe("superseded");
    expect(await notes(s)).toMatchObject([{ actor: "bo" }]);
  });

  test("show which version is current, and which was rolled back", async () => {
    const s = await startServer();
    const first = await s.cell({ title: "First" });
    const second = await s.cell({ title: "Second", supersedes: first });
    await s.rollback(await s.cell({ title: "Third", supersedes: second }));

    const page = await visit(s, `cell/${first.id}`, { role: "reader" });
    const versions = page.getByRole("region", { name: "Versions" });
    await versions.waitFor();

    const rows = await versions.locator("tbody tr").allInnerTexts();
    expect(
      rows.map((row) =>
        row
          .replace(/\s+/g, " ")
          .replace(/ ana .*/, "")
          .trim(),
      ),
    ).toEqual(["rolled back Third", "current Second", "replaced First (this page)"]);
    await page.getByRole("row", { name: /written Third since rolled back/ }).waitFor();
  });

  test("are found by handle, prefix and commit, and in pages that Back returns to", async () => {
    const s = await startServer();
    const claim = await s.cell({ title: "Checkout is safe", kind: "decision" });
    await s.verdict("unit", "refuted", claim, { commit: NEW });
    const proposal = Array.from({ length: 30 }, (_, at) => ({
      content: { title: `Cache rule ${at}` },
    }));
    await s.call("admit", { proposal }, { actor: "bo" });
    await s.cell({ title: "Cache is a risk", kind: "risk" });

    const page = await visit(s, "search", { role: "reader" });
    const hits = page.locator(".hits a");
    const count = (expected) => expect.poll(() => hits.count(), { timeout: 60_000 }).toBe(expected);

    for (const query of [claim.handle, claim.id.slice(0, 6), NEW.slice(0, 7)]) {
      await page.getByRole("searchbox").fill("cache");
      await count(25);
      await page.getByRole("searchbox").fill(query);
      await count(1);
      expect(await hits.textContent()).toBe(claim.title);
    }

    await page
      .getByRole("status")
      .getByRole("link", { name: NEW.slice(0, 7) })
      .waitFor();

    // What is typed just as the address catches up is not lost.
    await page.evaluate(() => {
      const field = document.querySelector("input[type=search]");
      const typeOn = () => {
        field.value += "che";
        field.dispatchEvent(new Event("input"));
      };

      addEventListener("hashchange", typeOn, { once: true });
    });
    await page.getByRole("searchbox").fill("ca");
    await page.waitForURL(/q=cache$/);

    await page.getByLabel("Author").fill("bo");
    await page.waitForURL(/q=cache&by=bo|by=bo&q=cache/);
    await page.getByRole("link", { name: "Next" }).click();
    await count(5);

    await hits.first().click();
    await says(page, "Cache rule");
    await page.goBack();
    await count(5);
    expect(await page.getByLabel("Author").inputValue()).toBe("bo");

    await page.getByRole("link", { name: "Clear filters" }).click();
    await page.getByLabel("Kind").selectOption("risk");
    await count(1);
  });

  test("leads by keyboard from a search to why a cell is believed", async () => {
    const s = await startServer();
    const premise = await s.cell({ title: "The migration is done" });
    const claim = await s.cell({ title: "Checkout is safe", depends_on: premise });
    await s.cell({ title: "Smoke tests pass", actor: "qa", supports: claim });
    await s.verdict("unit", "verified", claim);
    await s.verdict("unit", "refuted", claim);

    const page = await visit(s, "", { role: "reader" });
    await page.getByText("No gates yet").waitFor();
    await page.keyboard.press("/");
    await page.locator("input:focus").waitFor();
    await page.keyboard.type("checkout");

    const packet = page.getByRole("region", { name: "What an agent is told" });
    await packet.getByText(/Checkout is safe.*refuted by:unit/).waitFor();
    await page.getByRole("link", { name: "Smoke tests" }).waitFor({ state: "detached" });
    await byKeyboard(page.getByRole("link", { name: "Checkout is safe" }));
    await page.getByRole("heading", { name: "Checkout is safe" }).waitFor();

    // The page works the steps out itself, and they must come to the kernel's result.
    expect(await page.locator(".sum li > :last-child").allTextContents()).toEqual([
      "0.7",
      "+0.091",
      "−0.509",
      "0.282",
    ]);
    expect(await s.effective(claim)).toBe(0.282);

    expect(await page.locator(".graph li").allTextContents()).toEqual([
      "failed −1.25 · ciCheck: unit",
      "supports +0.7 · qaSmoke tests pass",
      "this note depends onThe migration is done",
    ]);
    expect(await page.locator(".graph path").count()).toBe(3);

    const history = page.getByRole("region", { name: "History" }).locator(".badge");
    expect(await history.allTextContents()).toEqual(["failed", "passed", "supports", "written"]);

    await page.goBack();
    expect(await page.getByRole("searchbox").inputValue()).toBe("checkout");

    await page.goto(`${s.url}/#/cell/00000000`);
    await page
      .getByRole("alert")
      .getByText(/No cell/)
      .waitFor();
  });
});
