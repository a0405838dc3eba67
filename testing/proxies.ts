// Runs the files in deploy/proxy. Only names, ports and certificates are changed.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { ROOT, start } from "./cli.js";
import { eventually } from "./receiver.js";
import { freePort } from "./redis.js";
import { temporaryFolder } from "./store.js";

/** scripts/test.js finds or fetches them. With CI set, a missing one fails the suite. */
const NGINX = process.env.TEST_NGINX ?? "nginx";
const CADDY = process.env.TEST_CADDY ?? "caddy";
export const SKIP_PROXIES = (NGINX === "" || CADDY === "") && !process.env.CI;

/** What docs/deploy.md says to change, to serve under /recall/. */
export const UNDER_A_PATH = {
  nginx: ["location / {", "location /recall/ {"],
  Caddy: [
    "\treverse_proxy 127.0.0.1:7411",
    "\tredir /recall /recall/\n\thandle_path /recall/* {\n\t\treverse_proxy 127.0.0.1:7411\n\t}",
  ],
};

function edited(file, edits) {
  return edits.reduce(
    (text, [from, to]) => {
      if (!text.includes(from)) throw new Error(`${file} has no "${from}".`);

      return text.replace(from, to);
    },
    readFileSync(join(ROOT, "deploy", "proxy", file), "utf8"),
  );
}

const LAUNCHERS = {
  nginx({ folder, port, cert, key, edits }) {
    const site = edited("nginx.conf", [
      ...edits,
      ["listen 443", `listen 127.0.0.1:${port}`],
      ["/etc/ssl/recall/fullchain.pem", cert],
      ["/etc/ssl/recall/privkey.pem", key],
    ]);
    const scratch = ["client_body", "proxy", "fastcgi", "scgi", "uwsgi"]
      .map((name) => `${name}_temp_path ${join(folder, name)};`)
      .join("\n");
    // As root it looks for the group `nobody`, which Debian lacks.
    const user = process.getuid?.() === 0 ? "user root;" : "";
    const config = join(folder, "nginx.conf");

    // With no master, killing the one process leaves no worker behind.
    writeFileSync(
      config,
      `${user} daemon off; master_process off; pid nginx.pid; events {}
       http { access_log off; ${scratch}\n${site} }`,
    );

    return start(NGINX, ["-p", folder, "-e", "stderr", "-c", config]);
  },

  Caddy({ folder, port, cert, key, edits }) {
    const sites = `https://recall.example.com:${port}, https://localhost:${port}`;
    const site = edited("Caddyfile", [
      ...edits,
      ["\nrecall.example.com {", `\n${sites} {\n\ttls ${cert} ${key}`],
    ]);
    const local = ["admin off", "auto_https off", "ocsp_stapling off", "default_bind 127.0.0.1"];
    writeFileSync(join(folder, "Caddyfile"), `{\n${local.join("\n")}\n}\n${site}`);

    return start(CADDY, ["run"], { cwd: folder, env: { HOME: folder } });
  },
};

/** Resolves with its port, on loopback, where it serves localhost and recall.example.com. */
export async function startProxy(name, { upstream, cert, key, underPath }) {
  const port = await freePort();
  const edits = [...(underPath ? [UNDER_A_PATH[name]] : []), ["127.0.0.1:7411", upstream]];
  const proxy = LAUNCHERS[name]({ folder: temporaryFolder(), port, cert, key, edits });

  await Promise.race([
    eventually(async () => {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect");
      socket.destroy();
    }),
    proxy.done.then(({ stderr }) => Promise.reject(new Error(`${name} stopped: ${stderr}`))),
  ]);

  return port;
}
