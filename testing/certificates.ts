import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "./store.js";

/** scripts/test.js finds or fetches it. With CI set, a missing one fails the suite. */
const OPENSSL = process.env.TEST_OPENSSL ?? "openssl";
export const SKIP_TLS = OPENSSL === "" && !process.env.CI;

const CURVE = ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"];

/** A private authority, which issues certificates for loopback and for recall.example.com. */
export function createAuthority() {
  const folder = temporaryFolder();
  let issued = 0;

  function make(name, algorithm, ...more) {
    const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
    const request = ["req", "-x509", "-nodes", "-newkey", ...algorithm, "-subj", `/CN=${name}`];
    execFileSync(OPENSSL, [...request, "-out", cert, "-keyout", key, ...more], { stdio: "pipe" });

    return { cert, key, serial: new X509Certificate(readFileSync(cert)).serialNumber };
  }

  const root = make("root", CURVE, "-addext", "keyUsage=critical,keyCertSign");

  return {
    path: root.cert,
    ca: readFileSync(root.cert),
    issue: ({ rsa = false } = {}) =>
      make(
        `server-${++issued}`,
        rsa ? ["rsa:2048"] : CURVE,
        ...["-CA", root.cert, "-CAkey", root.key],
        ...["-addext", "basicConstraints=CA:FALSE"],
        ...["-addext", "subjectAltName=DNS:localhost,DNS:recall.example.com,IP:127.0.0.1"],
      ),
  };
}
