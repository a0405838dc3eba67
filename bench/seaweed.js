import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { S3 } from "@aws-sdk/client-s3";

const KEY = { accessKeyId: "recall", secretAccessKey: "only-for-tests" };
const SERVICES = ["master", "volume", "filer", "s3"];
const START_TRIES = 200;

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));

  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));

  return ports;
}

/** A real SeaweedFS on loopback, with one bucket. The caller stops it. */
export async function startSeaweed(weed = "weed") {
  const folder = mkdtempSync(join(tmpdir(), "recall-s3-"));
  const ports = await freePorts(2 * SERVICES.length);
  const port = (service) => ports[SERVICES.indexOf(service)];
  const grpc = (service) => ports[SERVICES.length + SERVICES.indexOf(service)];
  const identity = {
    name: "recall",
    credentials: [{ accessKey: KEY.accessKeyId, secretKey: KEY.secretAccessKey }],
    actions: ["Admin", "Read", "Write", "List"],
  };
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities: [identity] }));

  const child = spawn(
    weed,
    [
      ..."server -dir=. -ip=127.0.0.1 -master.peers=none -s3 -s3.config=s3.json".split(" "),
      ..."-s3.port.iceberg=0 -volume.max=100 -volume.minFreeSpace=100MiB".split(" "),
      ...["filer", "s3"].map((name) => `-${name}.localSocket=${join(folder, name)}`),
      ...SERVICES.flatMap((name) => [
        `-${name}.port=${port(name)}`,
        `-${name}.port.grpc=${grpc(name)}`,
      ]),
    ],
    { cwd: folder, stdio: "ignore" },
  );
  const ended = once(child, "exit");

  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const endpoint = `http://127.0.0.1:${port("s3")}`;
  const client = new S3({
    endpoint,
    region: "us-east-1",
    forcePathStyle: true,
    credentials: KEY,
    defaultsMode: "standard",
  });
  const Bucket = "team";

  async function stop() {
    client.destroy();
    child.kill("SIGKILL");
    await ended;
    rmSync(folder, { recursive: true, force: true });
  }

  for (let tries = START_TRIES; ; tries -= 1) {
    const error = await client.createBucket({ Bucket }).then(
      () => undefined,
      (thrown) => thrown,
    );
    if (!error) break;

    if (tries === 0 || child.exitCode !== null) {
      await stop();
      throw error;
    }

    await sleep(100);
  }

  const env = {
    AWS_ACCESS_KEY_ID: KEY.accessKeyId,
    AWS_SECRET_ACCESS_KEY: KEY.secretAccessKey,
    AWS_ENDPOINT_URL: endpoint,
    AWS_EC2_METADATA_DISABLED: "true",
  };

  return { client, Bucket, port: port("s3"), env, stop };
}
