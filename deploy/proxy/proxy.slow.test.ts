import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { closeBrowser, SKIP_BROWSER } from "../../testing/browser.js";
import { SKIP_TLS } from "../../testing/certificates.js";
import { ROOT } from "../../testing/cli.js";
import { workOverHttps } from "../../testing/proxied-team.js";
import { SKIP_PROXIES, UNDER_A_PATH } from "../../testing/proxies.js";

afterAll(closeBrowser);

describe.skipIf(SKIP_PROXIES || SKIP_BROWSER || SKIP_TLS)("a team's day", () => {
  test.each(["nginx", "Caddy"])("under a path of %s, as the docs give it", async (proxy) => {
    await workOverHttps(proxy, { underPath: true });

    expect(readFileSync(join(ROOT, "docs", "deploy.md"), "utf8")).toContain(UNDER_A_PATH[proxy][1]);
  });

  test("on the server's own TLS", () => workOverHttps());
});
