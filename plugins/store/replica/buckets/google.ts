import type * as Sdk from "@google-cloud/storage";
import { isObject } from "../../../sdk/index.js";
import type { Address } from "../address.js";
import { clientPackage, type Objects, TIMEOUT_MS, unless } from "./objects.js";

export function inGoogle({ root, bucket: bucketName }: Address & { type: "gs" }): Objects {
  const { Storage } = clientPackage<typeof Sdk>("@google-cloud/storage");
  const bucket = new Storage({ timeout: TIMEOUT_MS, retryOptions: { autoRetry: false } }).bucket(
    bucketName,
  );

  const put = (name: string, text: string, preconditionOpts?: Sdk.PreconditionOptions) =>
    bucket
      .file(root + name)
      .save(text, { resumable: false, timeout: TIMEOUT_MS, preconditionOpts });

  return {
    async list() {
      const names: string[] = [];
      let query: Sdk.GetFilesOptions | null = { prefix: root, delimiter: "/" };

      // Page by page, since only the service's own answer has the folders.
      while (query) {
        const [files, next, answer]: Sdk.GetFilesResponse = await bucket.getFiles({
          ...query,
          autoPaginate: false,
        });
        const folders = isObject(answer) && Array.isArray(answer.prefixes) ? answer.prefixes : [];

        names.push(...files.map(({ name }) => name), ...folders);
        query = next;
      }

      return names.map((name) => name.slice(root.length));
    },
    read: async (name) => String((await bucket.file(root + name).download())[0]),
    write: (name, text) => put(name, text),
    create: (name, text) => put(name, text, { ifGenerationMatch: 0 }).catch(unless(412)),
    remove: (name) => bucket.deleteFiles({ prefix: root + name }),
  };
}
