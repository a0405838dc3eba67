import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { LIMITS } from "../schemas/index.js";
import { openPage } from "./browser.js";
import { createAuthority } from "./certificates.js";
import { ROOT, start, startScript } from "./cli.js";
import { startProxy } from "./proxies.js";
import { startServer } from "./server.js";

const MCP_CLIENT = `
  import { Client } from "@modelcontextprotocol/sdk/client/index.js";
  import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

  const requestInit = { headers: { authorization: "Bearer " + process.env.RECALL_TOKEN } };
  const client = new Client({ name: "agent", version: "1" });
  const url = new URL(process.env.RECALL_URL + "/mcp");

  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  console.log(JSON.stringify(await client.callTool({ name: "search", arguments: { query: "checkout" } })));
  await client.close();
`;

/** A failing report that is larger than any JSON body may be. */
function largeReport() {
  const passing = `<testcase name="adds"><system-out>${"x".repeat(1 << 16)}</system-out></testcase>`;
  const failing = '<testcase name="charges once"><failure message="twice"/></testcase>';

  return `<testsuite>${passing.repeat(LIMITS.bodyBytes / (1 << 16) + 1)}${failing}</testsuite>`;
}

/** A team's day over HTTPS: through the named proxy, or with none, on the server's own TLS. */
export async function workOverHttps(proxy, { underPath = false } = {}) {
  const authority = createAuthority();
  const pair = authority.issue();
  const s = await startServer({
    allowHosts: ["recall.example.com"],
    tls: proxy ? undefined : pair,
    threads: false,
  });
  const { host: upstream, port: ownPort } = new URL(s.url);
  const port = proxy ? await startProxy(proxy, { ...pair, upstream, underPath }) : ownPort;
  const urlOf = (host) => `https://${host}:${port}${underPath ? "/recall" : ""}`;

  const claim = await s.cell({ title: "Checkout is safe" });
  await s.program([claim], { name: "deploy" });
  const token = await s.token("ci", "checker");
  const ci = s.machine(token, {
    RECALL_URL: urlOf("localhost"),
    NODE_EXTRA_CA_CERTS: authority.path,
  });

  const report = join(ci.folder, "junit.xml");
  const upload = (secret, ...more) =>
    start("curl", [
      ...["-sS", "--noproxy", "*", "--cacert", authority.path, "-X", "POST", "-T", report],
      ...["--resolve", `recall.example.com:${port}:127.0.0.1`, ...more],
      ...["-H", `Authorization: Bearer ${secret}`],
      `${urlOf("recall.example.com")}/v1/checks/unit?commit=${"a".repeat(40)}&branch=main&cell=${claim.id}`,
    ]).done;

  // A proxy may cut off the body of an answer that comes while the upload is still going.
  const refusal = async (...args) => (await upload(...args, "-w", "%{http_code}")).stdout.slice(-3);

  const page = await openPage(urlOf("localhost"), { ignoreHTTPSErrors: true });
  const shows = (status) =>
    page.getByRole("article", { name: "deploy" }).getByText(status, { exact: true }).waitFor();
  const streaming = page.waitForResponse(/\/stream/);

  await page.getByLabel("Token").fill(await s.token("wall", "reader"));
  await page.getByRole("button", { name: "Sign in" }).click();
  await shows("Pass");
  expect((await streaming).status()).toBe(200);

  // The page also reads now and then, so the stream is watched for itself.
  const stream = start("curl", [
    ...["-sSN", "--noproxy", "*", "--cacert", authority.path],
    ...["-H", `Authorization: Bearer ${token}`, `${urlOf("localhost")}/stream`],
  ]);
  const streamed = () => expect.poll(() => stream.output.stdout, { timeout: 30_000 });
  await streamed().toContain("event: position");

  writeFileSync(report, largeReport());
  expect(await refusal("rcl_wrong")).toBe("401");
  expect((await upload(token)).json).toMatchObject({ verdict: "refuted", actor: "ci" });
  await streamed().toContain("event: change");
  await shows("Fail");

  const [gate, found] = await Promise.all([
    ci.recall(["gate", "deploy"]),
    startScript(MCP_CLIENT, { cwd: ROOT, env: ci.env }).done,
  ]);
  expect([gate.code, gate.json.status]).toEqual([1, "fail"]);
  expect(found.stdout + found.stderr).toContain("Checkout is safe");

  expect(await refusal(token, "-H", "Origin: https://other.example")).toBe("403");

  truncateSync(report, LIMITS.inputFileBytes + 1);
  expect(await refusal(token)).toBe("413");
}
