import type * as Sdk from "@azure/storage-blob";
import { fail } from "../../../sdk/index.js";
import type { Address } from "../address.js";
import { clientPackage, type Objects, TIMEOUT_MS, unless } from "./objects.js";

const OPTIONS = { retryOptions: { maxTries: 1 } };

function containerOf({
  bucket,
  account,
  endpoint,
}: Address & { type: "abs" }): Sdk.ContainerClient {
  const sdk = clientPackage<typeof Sdk>("@azure/storage-blob");
  const { LITESTREAM_AZURE_SAS_TOKEN: token, LITESTREAM_AZURE_ACCOUNT_KEY: key } = process.env;
  const url = `${endpoint}/${bucket}`;

  if (token)
    return new sdk.ContainerClient(`${url}?${token.replace(/^\?/, "")}`, undefined, OPTIONS);
  if (key)
    return new sdk.ContainerClient(url, new sdk.StorageSharedKeyCredential(account, key), OPTIONS);

  return fail("replica_unavailable", "A replica in Azure needs a SAS token or an account key.", {
    remedy: "Set LITESTREAM_AZURE_SAS_TOKEN or LITESTREAM_AZURE_ACCOUNT_KEY.",
  });
}

export function inAzure(address: Address & { type: "abs" }): Objects {
  const { root } = address;
  const container = containerOf(address);
  const inTime = () => ({ abortSignal: AbortSignal.timeout(TIMEOUT_MS) });

  const put = (name: string, text: string, conditions?: Sdk.BlobRequestConditions) =>
    container.uploadBlockBlob(root + name, text, Buffer.byteLength(text), {
      ...inTime(),
      conditions,
    });

  async function namesIn(listing: AsyncIterable<{ name: string }>): Promise<string[]> {
    const names: string[] = [];
    for await (const { name } of listing) names.push(name);

    return names;
  }

  return {
    async list() {
      const names = await namesIn(
        container.listBlobsByHierarchy("/", { prefix: root, ...inTime() }),
      );

      return names.map((name) => name.slice(root.length));
    },
    read: async (name) =>
      String(await container.getBlobClient(root + name).downloadToBuffer(0, undefined, inTime())),
    write: (name, text) => put(name, text),
    create: (name, text) => put(name, text, { ifNoneMatch: "*" }).catch(unless(409, 412)),
    async remove(name) {
      for (const blob of await namesIn(
        container.listBlobsFlat({ prefix: root + name, ...inTime() }),
      ))
        await container
          .deleteBlob(blob, { deleteSnapshots: "include", ...inTime() })
          .catch(unless(404));
    },
  };
}
