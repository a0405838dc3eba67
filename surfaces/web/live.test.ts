import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { closeBrowser, openPage, SKIP_BROWSER } from "../../testing/browser.js";
import { testCli } from "../../testing/cli.js";
import { eventually, startReceiver } from "../../testing/receiver.js";
import { SKIP_REDIS, startRedis } from "../../testing/redis.js";
import { startServer } from "../../testing/server.js";

const FAILING = `<testsuite name="checkout" tests="1" failures="1">
  <testcase name="charges once"><failure message="charged twice"/></testcase>
</testsuite>`;

const tile = (page) => page.getByRole("article", { name: "deploy" });
const shows = (page, status) => tile(page).getByText(status, { exact: true }).waitFor();

/** The colour that a gate's status is really painted in. */
async function hue(page) {
  const colours = await tile(page)
    .locator(".status")
    .evaluate((status) => [
      getComputedStyle(status.parentElement).backgroundColor,
      getComputedStyle(status).color,
    ]);
  const [red, green] = colours
    .find((each) => each.startsWith("rgb("))
    .match(/\d+/g)
    .map(Number);

  return red > 2 * green ? "red" : green > 2 * red ? "green" : "grey";
}

async function wall(options) {
  const s = await startServer(options);
  const claim = await s.cell({ title: "Checkout is safe" });
  await s.program([claim], { name: "deploy" });
  const { token, id } = await s.call("token.create", { actor: "wall", role: "reader" });

  return { ...s, claim, tokenId: id, link: `/#token=${token}`, wallToken: token };
}

/** A proxy that serves Recall under /recall/, until it is given an `answer` of its own. */
async function startProxy(target) {
  const proxy = { answer: undefined };
  const server = createServer((incoming, outgoing) => {
    const { url, method, headers } = incoming;
    if (proxy.answer) return proxy.answer(outgoing);
    if (!url.startsWith("/recall/")) return outgoing.writeHead(404).end();

    const onward = request(target + url.slice("/recall".length), { method, headers }, (reply) =>
      reply.on("error", () => undefined).pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  return Object.assign(proxy, { server, url: `http://127.0.0.1:${server.address().port}/recall` });
}

afterAll(closeBrowser);

describe.skipIf(SKIP_BROWSER)("a wall screen", () => {
  test.skipIf(SKIP_REDIS)(
    "turns red when CI fails, as a remote worker fires the webhook",
    async () => {
      const [s, redis, receiver] = await Promise.all([
        wall({ background: "alerts" }),
        startRedis(),
        startReceiver(),
      ]);
      const { secret } = await s.call("alert.add", { name: "pager", webhook: receiver.url });
      s.machine(await s.token("far-worker", "worker")).begin(["worker", "--redis", redis.url]);

      const page = await openPage(s.url + s.link);
      await shows(page, "Pass");
      expect(await hue(page)).toBe("green");
      await page.evaluate(() => Object.assign(window, { wasNotReloaded: true }));

      const ci = s.machine(await s.token("ci", "checker"));
      writeFileSync(join(ci.folder, "junit.xml"), FAILING);
      const posted = await ci.recall([
        "checker",
        "ingest",
        "unit",
        "junit.xml",
        "--cell",
        s.claim.id,
      ]);
      expect(posted.json).toMatchObject({ verdict: "refuted", actor: "ci" });

      await shows(page, "Fail");
      expect(await hue(page)).toBe("red");
      expect(await tile(page).textContent()).toContain('is refuted by the check "unit" (ci)');
      await tile(page)
        .getByRole("img", { name: /with 1 trip/ })
        .waitFor();
      expect(await page.title()).toBe("1 gate closed · Recall");
      expect(await page.evaluate(() => window.wasNotReloaded)).toBe(true);

      await eventually(() => expect(receiver.requests).toHaveLength(1));
      const [{ body, headers }] = receiver.requests;
      const { data } = new Webhook(secret).verify(body, headers);
      const { runs } = await s.call("program.runs");

      expect(data).toMatchObject({ status: "firing", summary: "deploy is closed" });
      expect(runs.find(({ id }) => id === data.runId).actor).toBe("far-worker");
      expect(await redis.client.dbsize()).toBeGreaterThan(0);

      await page.getByRole("link", { name: "Alerts" }).click();
      await page.getByRole("row", { name: /pager.*deploy is closed.*delivered/ }).waitFor();
    },
  );

  test("sees a gate close by time alone, with no entry and no worker", async () => {
    const clock = { now: Date.now() };
    const s = await startServer({ clock: () => clock.now });
    const expires_at = new Date(clock.now + 3_600_000).toISOString();
    await s.program([await s.cell({ policy: { expires_at } })], { name: "deploy" });

    const page = await openPage(`${s.url}/#token=${await s.token("wall", "reader")}`);
    await shows(page, "Pass");
    await page.getByText("No worker is running").waitFor();

    clock.now += 7_200_000;
    await shows(page, "Fail");
  });

  test("behind a proxy's path, is never green while the server is lost, and recovers", async () => {
    const s = await wall();
    const proxy = await startProxy(s.url);
    const page = await openPage(proxy.url + s.link);
    await shows(page, "Pass");

    const outages = {
      "cannot be reached.": (outgoing) => outgoing.destroy(),
      "something else answered 200": (outgoing) => outgoing.end("<h1>Please log in</h1>"),
    };

    for (const [message, answer] of Object.entries(outages)) {
      proxy.answer = answer;
      proxy.server.closeAllConnections();
      await page.getByRole("alert").getByText(message).waitFor();

      await shows(page, "Unknown");
      expect([await hue(page), await page.title()]).toEqual(["grey", "Status unknown · Recall"]);
    }

    await s.verdict("unit", "refuted", s.claim);
    proxy.answer = undefined;
    await shows(page, "Fail");
    await page.getByText("Live", { exact: true }).waitFor();
  });

  test("does not trust what it last saw after a sleep, while the server hangs", async () => {
    const s = await wall();
    const page = await openPage(s.url + s.link);
    await shows(page, "Pass");

    const held = await new Promise((resolve) => page.route("**/program/board", resolve));
    await page.clock.setFixedTime(Date.now() + 60_000);
    await page.getByRole("alert").getByText("No fresh answer").waitFor();
    await shows(page, "Unknown");

    await held.continue();
    await shows(page, "Pass");
  });

  test("hides its token, survives a reload, and says when the token is revoked", async () => {
    const s = await wall();
    const page = await openPage(s.url + s.link);
    await shows(page, "Pass");
    expect(page.url()).toBe(`${s.url}/#/`);

    await page.reload();
    await shows(page, "Pass");

    await s.call("token.revoke", { id: s.tokenId });
    await s.cell();
    await page.getByRole("alert").getByText("The token is revoked.").waitFor();
    expect(await tile(page).count()).toBe(0);
  });

  test("signs in by the form, and stays so only if asked, until it signs out", async () => {
    const s = await wall();
    const page = await openPage(s.url);
    const signIn = async (token) => {
      await page.getByLabel("Token").fill(token);
      await page.keyboard.press("Enter");
    };
    const kept = () =>
      page.evaluate(
        (token) =>
          [localStorage, sessionStorage].map((place) =>
            Number(Object.values(place).includes(token)),
          ),
        s.wallToken,
      );

    await signIn("wrong");
    await page.getByText("The token is not known.").waitFor();
    await signIn("“pasted”");
    await page.getByText("characters that none has").waitFor();

    for (const lasting of [false, true]) {
      await page.getByLabel("Stay signed in").setChecked(lasting);
      await signIn(` ${s.wallToken} `);
      await shows(page, "Pass");
      expect(await kept()).toEqual([Number(lasting), 1]);

      await page.getByRole("button", { name: "Sign out" }).click();
      expect(await kept()).toEqual([0, 0]);
    }
  });

  test("signs a new tab in from an open one, and all of them out together", async () => {
    const s = await wall();
    const first = await openPage(s.url + s.link);
    await shows(first, "Pass");

    const [second, away] = [await first.context().newPage(), await first.context().newPage()];
    await away.goto(`${s.url}/#token=${await s.token("other", "reader")}`);
    await shows(away, "Pass");
    await away.goto(`${s.url}/healthz`);

    // A loaded machine may miss the moment in which a new tab listens.
    await expect
      .poll(
        async () => {
          await second.goto(s.url);
          await second.locator(".tile, input").first().waitFor();

          return tile(second).count();
        },
        { timeout: 60_000 },
      )
      .toBe(1);

    await second.getByRole("button", { name: "Sign out" }).click();
    await first.getByLabel("Token").waitFor();
    await first.reload();
    await first.getByLabel("Token").waitFor();

    await away.goBack();
    await away.getByLabel("Token").waitFor();
  });

  test("opens from `recall ui`, whose one-time link works once", async () => {
    const s = await wall({ guest: true });
    await shows(await openPage(s.server.links.once), "Pass");
    await (await openPage(s.server.links.once)).getByText("has been used already").waitFor();

    const { output } = testCli({ env: { RECALL_DB: s.db } }).begin(["ui", "--no-open"]);
    const { url } = await eventually(() => JSON.parse(output.stdout));
    await shows(await openPage(url), "Pass");
  });
});
