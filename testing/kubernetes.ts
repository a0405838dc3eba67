import { writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect } from "vitest";
import { createAuthority } from "./certificates.js";
import { start } from "./cli.js";
import { freePort } from "./redis.js";
import { temporaryFolder } from "./store.js";

/** scripts/test.js finds or fetches them. */
const { TEST_ETCD, TEST_KUBE_APISERVER, TEST_KUBECTL } = process.env;
export const SKIP_KUBERNETES =
  !(TEST_ETCD && TEST_KUBE_APISERVER && TEST_KUBECTL) && !process.env.CI;

/** A real API server on loopback, with no node. Gives the environment that leads kubectl to it. */
export async function startApiServer() {
  const folder = temporaryFolder();
  const authority = createAuthority();
  const { cert, key } = authority.issue({ rsa: true });
  const [clients, peers] = [await freePort(), await freePort()].map((n) => `http://127.0.0.1:${n}`);
  const [port, token] = [await freePort(), crypto.randomUUID()];
  const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

  writeFileSync(join(folder, "tokens.csv"), `${token},admin,1,system:masters\n`);

  start(
    TEST_ETCD,
    flags({
      "data-dir": join(folder, "etcd"),
      "listen-client-urls": clients,
      "advertise-client-urls": clients,
      "listen-peer-urls": peers,
    }),
  );
  const server = start(
    TEST_KUBE_APISERVER,
    flags({
      "etcd-servers": clients,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "secure-port": port,
      "tls-cert-file": cert,
      "tls-private-key-file": key,
      "token-auth-file": join(folder, "tokens.csv"),
      "service-account-issuer": `https://127.0.0.1:${port}`,
      "service-account-key-file": key,
      "service-account-signing-key-file": key,
      "service-cluster-ip-range": "10.0.0.0/24",
    }),
  );

  const cluster = { server: `https://127.0.0.1:${port}`, "certificate-authority": authority.path };
  const env = {
    KUBECONFIG: join(folder, "kubeconfig"),
    PATH: [dirname(TEST_KUBECTL), process.env.PATH].join(delimiter),
    no_proxy: "127.0.0.1",
  };

  writeFileSync(
    env.KUBECONFIG,
    JSON.stringify({
      clusters: [{ name: "test", cluster }],
      users: [{ name: "test", user: { token } }],
      contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
      "current-context": "test",
    }),
  );

  const ready = async () =>
    (await start(TEST_KUBECTL, ["get", "--raw=/readyz"], { env }).done).stdout ||
    server.output.stderr.slice(-2000);
  await expect.poll(ready, { timeout: 90_000, interval: 1000 }).toBe("ok");

  return env;
}

/** A workload's one container as the kubelet would start it, from the cluster's `objects`. */
export function containerOf(objects, name) {
  const [container] = objects.find((each) => each.spec?.template && each.metadata.name === name)
    .spec.template.spec.containers;

  const dataOf = (kind, ref) => {
    const { data } = objects.find((each) => each.kind === kind && each.metadata.name === ref.name);
    const decoded = (text) => (kind === "Secret" ? atob(text) : text);

    return Object.fromEntries(Object.entries(data).map(([key, text]) => [key, decoded(text)]));
  };

  const env = Object.assign(
    {},
    ...(container.envFrom ?? []).map(({ secretRef }) => dataOf("Secret", secretRef)),
  );
  const expanded = (text) => text.replace(/\$\((\w+)\)/g, (whole, key) => env[key] ?? whole);

  for (const { name, value, valueFrom: { secretKeyRef, configMapKeyRef } = {} } of container.env) {
    const ref = secretKeyRef ?? configMapKeyRef;
    env[name] = ref ? dataOf(secretKeyRef ? "Secret" : "ConfigMap", ref)[ref.key] : expanded(value);
    expect(env[name], name).toBeDefined();
  }

  return {
    ...container,
    args: [...(container.command ?? []), ...container.args].map(expanded),
    env,
  };
}
