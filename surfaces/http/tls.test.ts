import { createPrivateKey } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { connect } from "node:tls";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createAuthority, SKIP_TLS } from "../../testing/certificates.js";
import { testCli } from "../../testing/cli.js";
import { eventually } from "../../testing/receiver.js";
import { startServer } from "../../testing/server.js";
import { temporaryFolder } from "../../testing/store.js";
import { serve } from "./index.js";

const text = (path) => readFileSync(path, "utf8");

/** The serial number that a new connection is shown. */
async function served(url, { ca }) {
  const socket = connect({ host: "127.0.0.1", port: new URL(url).port, ca });
  await once(socket, "secureConnect");
  const { serialNumber } = socket.getPeerCertificate();
  socket.destroy();

  return serialNumber;
}

describe.skipIf(SKIP_TLS)("TLS", () => {
  test("clients and workers use it, and SIGHUP renews it under an open stream", async () => {
    const authority = createAuthority();
    const [first, second] = [authority.issue(), authority.issue({ rsa: true })];
    const { recall, begin } = testCli();
    const { token } = (await recall(["token", "create", "kim", "--role", "admin"])).json;

    const server = begin(["serve", "--port", "0", "--no-worker", "--tls-cert", first.cert], {
      env: { RECALL_TLS_KEY: first.key },
    });
    const logs = (part) => eventually(() => expect(server.output.stderr).toContain(part));
    await logs('"event":"ready"');
    const { url } = JSON.parse(server.output.stderr.split("\n")[0]);

    expect(url).toMatch(/^https:\/\/127\.0\.0\.1:/);
    expect(await served(url, authority)).toBe(first.serial);
    await expect(fetch(`${url.replace("https", "http")}/healthz`)).rejects.toThrow();

    const headers = { authorization: `Bearer ${token}` };
    const [stream] = await once(get(`${url}/stream`, { headers, ca: authority.ca }), "response");
    let events = "";
    stream.on("data", (chunk) => (events += chunk));

    // A renewal that is caught between its two files.
    copyFileSync(second.cert, first.cert);
    server.child.kill("SIGHUP");
    await logs("The previous certificate stays in use.");
    expect(await served(url, authority)).toBe(first.serial);

    copyFileSync(second.key, first.key);
    server.child.kill("SIGHUP");
    await logs('"event":"tls_reloaded"');
    expect(await served(url, authority)).toBe(second.serial);

    const remote = { RECALL_DB: "", RECALL_URL: url, RECALL_TOKEN: token };
    const env = { ...remote, NODE_EXTRA_CA_CERTS: authority.path };
    const [write, worker, untrusting] = await Promise.all([
      recall(["remember", "The cache holds 60 s"], { env }),
      recall(["worker", "--once"], { env }),
      recall(["search", "cache"], { env: remote }),
    ]);

    expect([write.json.accepted, worker.code]).toEqual([true, 0]);
    expect(untrusting.error.message).toContain("UNABLE_TO_VERIFY_LEAF_SIGNATURE");
    await eventually(() => expect(events).toContain(write.json.journalId));

    server.child.kill("SIGTERM");
    expect((await server.done).code).toBe(0);
  });

  test("a bad pair is refused by its cause, and never replaces a good one", async () => {
    const authority = createAuthority();
    const [good, other, rsa] = [{}, {}, { rsa: true }].map(authority.issue);
    const folder = temporaryFolder();
    const tls = { cert: join(folder, "tls.crt"), key: join(folder, "tls.key") };
    const save = (cert, key) => {
      writeFileSync(tls.cert, cert);
      writeFileSync(tls.key, key);
    };
    const [cert, key] = [text(other.cert), text(other.key)];
    const locked = createPrivateKey(key).export({
      type: "pkcs8",
      format: "pem",
      cipher: "aes-256-cbc",
      passphrase: "open sesame",
    });

    save(text(good.cert), text(good.key));
    const s = await startServer({ tls, threads: false });
    const db = join(folder, "unborn.sqlite3");

    for (const [spoil, cause] of [
      [() => save("", key), "holds no certificate"],
      [() => save(key, cert), "holds no certificate"],
      [() => save(cert, ""), "holds no usable key"],
      [() => save(cert, locked), "holds no usable key"],
      [() => save(cert, text(good.key)), "is not the key"],
      [() => save(cert, text(rsa.key)), "is not the key"],
      [() => save(authority.ca + cert, key), "is not the key of the first"],
      [() => save(cert + text(authority.path).slice(0, 200), key), "cannot be served"],
      [() => rmSync(tls.key), "cannot be read"],
    ]) {
      spoil();

      await expect(serve({ db, port: 0, tls })).rejects.toThrow(cause);
      expect(s.server.reloadTls()).toBe(false);
      expect(s.logs.at(-1)).toMatchObject({ level: "error", event: "tls_not_reloaded" });
      expect(await served(s.url, authority)).toBe(good.serial);
    }

    expect(existsSync(db)).toBe(false);

    // As Windows saves it, with the key and the chain in one file.
    const bundle = `\uFEFF${key}${cert}${authority.ca}`.replaceAll("\n", "\r\n");
    save(bundle, bundle);
    expect(s.server.reloadTls()).toBe(true);
    expect(await served(s.url, authority)).toBe(other.serial);

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 365 * 86_400_000 });
    onTestFinished(() => vi.useRealTimers());
    await expect(serve({ db, port: 0, tls })).rejects.toThrow("expired at");
  });

  test("half a pair never falls back to plain HTTP", async () => {
    const { recall } = testCli();
    const answers = await Promise.all([
      recall(["serve", "--port", "0"], { env: { RECALL_TLS_CERT: "tls.crt" } }),
      recall(["serve", "--port", "0", "--tls-cert", "", "--tls-key", ""]),
    ]);

    expect(answers.map(({ error }) => error.field)).toEqual(["tlsKey", "tlsCert"]);
  });
});
