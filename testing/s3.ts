import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { S3 } from "@aws-sdk/client-s3";
import { onTestFinished } from "vitest";
import { eventually } from "./receiver.js";
import { freePort } from "./redis.js";

/** scripts/test.js finds or fetches it. */
export const WEED = process.env.TEST_WEED ?? "weed";

const KEY = { accessKeyId: "recall", secretAccessKey: "only-for-tests" };
const SERVICES = ["master", "volume", "filer", "s3"];

/** A way to a port that can be cut and mended, as a network can. */
async function startLine(port) {
  const sockets = new Set();
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1");

    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from
        .on("error", () => to.destroy())
        .on("close", () => sockets.delete(from))
        .pipe(to);
    }
  });

  const own = await freePort();
  const mend = () => once(server.listen(own, "127.0.0.1"), "listening");
  const cut = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };

  await mend();
  onTestFinished(cut);

  return { endpoint: `http://127.0.0.1:${own}`, cut, mend };
}

/** A real SeaweedFS on loopback, with one bucket. The caller stops it. */
export async function startS3() {
  const folder = mkdtempSync(join(tmpdir(), "recall-s3-"));
  const ports = new Set();
  while (ports.size < 2 * SERVICES.length) ports.add(await freePort());

  const [port, grpc] = [0, 1].map(
    (half) => (service) => [...ports][2 * SERVICES.indexOf(service) + half],
  );
  const identity = {
    name: "recall",
    credentials: [{ accessKey: KEY.accessKeyId, secretKey: KEY.secretAccessKey }],
    actions: ["Admin", "Read", "Write", "List"],
  };
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities: [identity] }));

  const child = spawn(
    WEED,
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

  await eventually(() => client.createBucket({ Bucket })).catch(async (error) => {
    await stop();
    throw error;
  });

  return {
    stop,

    /** A path of the test's own, over a line of its own. */
    async replica() {
      const Prefix = `${crypto.randomUUID()}/`;
      const line = await startLine(port("s3"));
      const names = async () =>
        ((await client.listObjectsV2({ Bucket, Prefix })).Contents ?? []).map(({ Key }) => Key);
      const bytesOf = async (Key) =>
        Buffer.from(await (await client.getObject({ Bucket, Key })).Body.transformToByteArray());

      return {
        ...line,
        url: `s3://${Bucket}/${Prefix}`,
        env: {
          AWS_ACCESS_KEY_ID: KEY.accessKeyId,
          AWS_SECRET_ACCESS_KEY: KEY.secretAccessKey,
          AWS_ENDPOINT_URL: line.endpoint,
          AWS_EC2_METADATA_DISABLED: "true",
        },
        directEndpoint: endpoint,
        names,
        /** Compression leaves random text as it is. */
        holds: async (text) =>
          (await Promise.all((await names()).map(bytesOf))).some((bytes) => bytes.includes(text)),
      };
    },
  };
}
