import { createPrivateKey, X509Certificate } from "node:crypto";
import { createServer as createPlainServer, type Server, type ServerOptions } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { createSecureContext } from "node:tls";
import { readTextSync } from "../../plugins/sdk/index.js";
import { fail, messageOf, toIso } from "../../schemas/index.js";
import type { AppOptions } from "./app.js";

/** A connection that never says hello cannot be closed by the server, and would hold up its stop. */
const HANDSHAKE_MS = 10_000;
const REMEDY =
  "Give the certificate with its chain, and its key without a passphrase, both as PEM.";

/** Paths of PEM files: the certificate followed by its chain, and its key. */
export interface TlsFiles {
  cert: string;
  key: string;
}

export interface Listener {
  server: Server;
  scheme: "http" | "https";
  /** Reads the files again for new connections. False if it keeps the old pair; the log says why. */
  reloadTls(): boolean;
}

function refuse(field: string, message: string, remedy = REMEDY): never {
  return fail("invalid_input", message, { field, remedy });
}

function attempt<T>(field: string, problem: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    return refuse(field, `${problem} (${messageOf(error)}).`);
  }
}

function readPair(files: TlsFiles) {
  const cert = readTextSync(files.cert, { field: "tlsCert" });
  const key = readTextSync(files.key, { field: "tlsKey" });

  const leaf = attempt("tlsCert", `${files.cert} holds no certificate`, () => {
    return new X509Certificate(cert);
  });
  const privateKey = attempt("tlsKey", `${files.key} holds no usable key`, () => {
    // With no passphrase at all, OpenSSL would ask for one on the terminal.
    return createPrivateKey({ key, passphrase: "" });
  });

  // OpenSSL takes an RSA certificate with an EC key, and then fails every handshake.
  if (!leaf.checkPrivateKey(privateKey)) {
    refuse("tlsKey", `${files.key} is not the key of the first certificate in ${files.cert}.`);
  }

  const endsAt = Date.parse(leaf.validTo);
  const expires = toIso(endsAt);
  if (endsAt < Date.now()) refuse("tlsCert", `${files.cert} expired at ${expires}.`, "Renew it.");

  attempt("tlsCert", `${files.cert} cannot be served`, () => createSecureContext({ cert, key }));

  return { pair: { cert, key }, expires };
}

/** A server that is not listening yet. With `files` it speaks only TLS. */
export function createListener(
  options: ServerOptions,
  files: TlsFiles | undefined,
  log: AppOptions["log"],
): Listener {
  if (!files) return { server: createPlainServer(options), scheme: "http", reloadTls: () => false };

  const server = createSecureServer({
    ...options,
    ...readPair(files).pair,
    handshakeTimeout: HANDSHAKE_MS,
  });

  function reloadTls(from: TlsFiles): boolean {
    try {
      const { pair, expires } = readPair(from);
      server.setSecureContext(pair);
      log("info", "tls_reloaded", { expires });

      return true;
    } catch (error) {
      log("error", "tls_not_reloaded", {
        error: `${messageOf(error)} The previous certificate stays in use.`,
      });

      return false;
    }
  }

  return { server, scheme: "https", reloadTls: () => reloadTls(files) };
}
