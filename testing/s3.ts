import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";
import { startSeaweed } from "../bench/seaweed.js";
import { freePort } from "./redis.js";

/** scripts/test.js finds or fetches it. */
export const WEED = process.env.TEST_WEED ?? "weed";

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

/** A real S3 server for several tests. The caller stops it. */
export async function startS3() {
  const { client, Bucket, port, env, stop } = await startSeaweed(WEED);

  return {
    stop,

    /** A path of the test's own, over a line of its own. */
    async replica() {
      const Prefix = `${crypto.randomUUID()}/`;
      const line = await startLine(port);
      const names = async () =>
        ((await client.listObjectsV2({ Bucket, Prefix })).Contents ?? []).map(({ Key }) => Key);
      const bytesOf = async (Key) =>
        Buffer.from(await (await client.getObject({ Bucket, Key })).Body.transformToByteArray());

      return {
        ...line,
        url: `s3://${Bucket}/${Prefix}`,
        env: { ...env, AWS_ENDPOINT_URL: line.endpoint },
        directEndpoint: env.AWS_ENDPOINT_URL,
        names,
        /** Compression leaves random text as it is. */
        holds: async (text) =>
          (await Promise.all((await names()).map(bytesOf))).some((bytes) => bytes.includes(text)),
      };
    },
  };
}
