import { afterAll, test } from "vitest";
import { closeBrowser, SKIP_BROWSER } from "../../testing/browser.js";
import { SKIP_TLS } from "../../testing/certificates.js";
import { workOverHttps } from "../../testing/proxied-team.js";
import { SKIP_PROXIES } from "../../testing/proxies.js";

afterAll(closeBrowser);

test.skipIf(SKIP_PROXIES || SKIP_BROWSER || SKIP_TLS).each(["nginx", "Caddy"])(
  "%s passes sign-in, live updates, a large report, the CLI and MCP",
  (proxy) => workOverHttps(proxy),
);
