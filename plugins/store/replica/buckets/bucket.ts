// The few small objects that Recall itself keeps in a replica, and deletion. Litestream moves the data.
import { fail, isObject, messageOf } from "../../../sdk/index.js";
import type { Address } from "../address.js";
import { inAzure } from "./azure.js";
import { inFolder } from "./folder.js";
import { inGoogle } from "./google.js";
import type { Objects } from "./objects.js";
import { inS3 } from "./s3.js";

const CAUSE_LENGTH = 300;

export interface Bucket extends Objects {
  url: string;
}

/** An error in one line, less any URL's query, which may hold a token. */
export function causeOf(error: unknown): string {
  const { code, name } = isObject(error) ? error : {};
  const [line = ""] = (messageOf(error) || String(code ?? name)).split("\n");

  return line.replace(/\?[^\s")]+/g, "").slice(0, CAUSE_LENGTH);
}

function objectsAt(address: Address): Objects {
  if (address.type === "s3") return inS3(address);
  if (address.type === "gs") return inGoogle(address);

  return address.type === "abs" ? inAzure(address) : inFolder(address.root);
}

/** Whatever goes wrong is `replica_unavailable`, and never an empty listing. */
export function openBucket(address: Address): Bucket {
  const { url } = address;
  const objects = objectsAt(address);
  const unavailable = (error: unknown): never =>
    fail("replica_unavailable", `The replica ${url} cannot be used (${causeOf(error)}).`);

  return {
    url,
    // A console that makes a folder leaves an object of the folder's own name.
    list: () => objects.list().then((names) => names.filter(Boolean), unavailable),
    read: (name) => objects.read(name).catch(unavailable),
    write: (name, text) => objects.write(name, text).catch(unavailable),
    create: (name, text) => objects.create(name, text).catch(unavailable),
    remove: (name) => objects.remove(name).catch(unavailable),
  };
}
