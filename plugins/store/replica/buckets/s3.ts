import type * as Sdk from "@aws-sdk/client-s3";
import pLimit from "p-limit";
import type { Address } from "../address.js";
import { clientPackage, type Objects, TIMEOUT_MS, unless } from "./objects.js";

const DELETES_AT_ONCE = 16;

/** Litestream's own names for a key. Without them, both use the SDK's usual sources. */
function litestreamKey() {
  const {
    AWS_ACCESS_KEY_ID,
    LITESTREAM_ACCESS_KEY_ID: accessKeyId,
    LITESTREAM_SECRET_ACCESS_KEY: secretAccessKey,
  } = process.env;

  return !AWS_ACCESS_KEY_ID && accessKeyId && secretAccessKey
    ? { accessKeyId, secretAccessKey }
    : undefined;
}

export function inS3({
  root,
  bucket: Bucket,
  region,
  endpoint,
  byPath,
}: Address & { type: "s3" }): Objects {
  // Its notice about Node 20 would break up the log, which is JSON lines.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

  const sdk = clientPackage<typeof Sdk>("@aws-sdk/client-s3");
  const client = new sdk.S3({
    ...{ region, endpoint, forcePathStyle: byPath, credentials: litestreamKey(), maxAttempts: 1 },
    // Many other makers' buckets refuse the checksums that are otherwise sent.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
  });
  const inTime = () => ({ abortSignal: AbortSignal.timeout(TIMEOUT_MS) });

  async function namesUnder(Prefix: string, Delimiter?: "/"): Promise<string[]> {
    const names: (string | undefined)[] = [];
    let ContinuationToken: string | undefined;

    do {
      const page = await client.listObjectsV2(
        { Bucket, Prefix, Delimiter, ContinuationToken },
        inTime(),
      );

      names.push(...(page.Contents ?? []).map(({ Key }) => Key));
      names.push(...(page.CommonPrefixes ?? []).map((folder) => folder.Prefix));
      ContinuationToken = page.NextContinuationToken;
    } while (ContinuationToken);

    return names.flatMap((name) => name ?? []);
  }

  const put = (name: string, Body: string, IfNoneMatch?: "*") =>
    client.putObject({ Bucket, Key: root + name, Body, IfNoneMatch }, inTime());

  return {
    list: async () => (await namesUnder(root, "/")).map((name) => name.slice(root.length)),
    async read(name) {
      const { Body } = await client.getObject({ Bucket, Key: root + name }, inTime());

      return Body?.transformToString() ?? "";
    },
    write: (name, text) => put(name, text),
    create: (name, text) => put(name, text, "*").catch(unless(409, 412)),
    async remove(name) {
      const Prefix = root + name;
      // Litestream may have been ended in the middle of one, and its parts hold pages too.
      const { Uploads = [] } = await client.listMultipartUploads({ Bucket, Prefix }, inTime());

      for (const { Key, UploadId } of Uploads)
        await client.abortMultipartUpload({ Bucket, Key, UploadId }, inTime()).catch(unless(404));

      await pLimit(DELETES_AT_ONCE).map(await namesUnder(Prefix), (Key) =>
        client.deleteObject({ Bucket, Key }, inTime()),
      );
    },
  };
}
