import { posix } from "node:path";
import { unescape as decoded } from "node:querystring";
import { fileURLToPath } from "node:url";
import { fail } from "../../sdk/index.js";

export type Place =
  | { type: "file" }
  | { type: "s3"; bucket: string; region: string; endpoint?: string; byPath: boolean }
  | { type: "gs"; bucket: string }
  | { type: "abs"; bucket: string; account: string; endpoint: string };

export type Address = Place & {
  /** As it is shown and kept. It holds no credential. */
  url: string;
  /** What its objects' names begin with, or for `file://` its folder. */
  root: string;
};

const FORMS = "s3://BUCKET/PATH, gs://BUCKET/PATH, abs://ACCOUNT@CONTAINER/PATH or file:///PATH";
const PARAMETERS: Record<string, string[]> = {
  "s3:": ["region", "endpoint", "forcePathStyle"],
  "gs:": [],
  "abs:": ["endpoint"],
  "file:": [],
};

/** The message never quotes the URL, which may hold a secret by mistake. */
function refuse(problem: string, remedy = `Give it as ${FORMS}.`): never {
  return fail("invalid_input", `The replica's URL ${problem}.`, { field: "replica", remedy });
}

function variable(...names: string[]): string | undefined {
  return names.map((name) => process.env[name]).find(Boolean);
}

function endpointOf(given: string | null | undefined): string | undefined {
  if (!given) return undefined;

  const url = URL.parse(given);

  return url && /^https?:$/.test(url.protocol) && !url.username && !url.search
    ? url.href.replace(/\/$/, "")
    : refuse(
        "has an endpoint that is no plain http(s) URL",
        "Give it as in https://s3.example.com.",
      );
}

function s3({ hostname: bucket, searchParams: query }: URL): Place {
  const endpoint = endpointOf(
    query.get("endpoint") ??
      variable("LITESTREAM_S3_ENDPOINT", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"),
  );
  const region =
    query.get("region") ??
    variable("AWS_REGION", "AWS_DEFAULT_REGION") ??
    (endpoint ? "us-east-1" : refuse("names no region", "Add ?region=NAME, or set AWS_REGION."));
  const byPath = (query.get("forcePathStyle") ?? String(!!endpoint)) === "true";

  return { type: "s3", bucket, region, endpoint, byPath };
}

function azure({ hostname: bucket, username, searchParams }: URL): Place {
  const account = username || refuse("names no storage account");
  const endpoint =
    endpointOf(searchParams.get("endpoint")) ?? `https://${account}.blob.core.windows.net`;

  return { type: "abs", bucket, account, endpoint };
}

function google({ hostname: bucket }: URL): Place {
  return { type: "gs", bucket };
}

export function parseAddress(typed: string): Address {
  const url = URL.parse(typed.trim()) ?? refuse("is not a URL");
  const known = PARAMETERS[url.protocol] ?? refuse("is of an unknown kind");
  const unknown = [...url.searchParams.keys()].some((name) => !known.includes(name));

  if (url.password || (url.username && url.protocol !== "abs:"))
    refuse("holds a credential", "Put credentials in the environment.");
  if (unknown) refuse("has an unknown parameter", `It takes ${known.join(", ") || "none"}.`);
  if (url.hash) refuse("has a #", "Write it as %23.");

  if (url.protocol === "file:") {
    if (url.host) refuse("is not an absolute path", "Give it as file:///PATH, with three slashes.");

    return { url: url.href, root: fileURLToPath(url), type: "file" };
  }

  if (!url.hostname) refuse("names no bucket");
  if (url.port) refuse("has a port", "Name the bucket alone, and add ?endpoint=http://HOST:PORT.");

  const root = posix.join("/", decoded(url.pathname), "/").slice(1);
  const service = url.protocol === "s3:" ? s3 : url.protocol === "abs:" ? azure : google;

  return { url: url.href, root, ...service(url) };
}

/** The same for all ways of typing one replica's URL, and of reaching its bucket. */
export function nameOf(url: string): string {
  const { protocol, username, host, pathname } = new URL(url);
  const path = posix.join("/", pathname, "/").slice(0, -1);

  return `${protocol}//${username && `${username}@`}${host}${path}`;
}

/** Litestream's settings for one folder of the replica. */
export function litestreamReplica(address: Address, folder: string): object {
  const { type, root } = address;
  const path = posix.join(root, folder);
  if (type === "file") return { type, path };

  const settings = { type, path, bucket: address.bucket };
  if (type === "gs") return settings;

  return type === "abs"
    ? { ...settings, endpoint: address.endpoint, "account-name": address.account }
    : {
        ...settings,
        endpoint: address.endpoint,
        region: address.region,
        "force-path-style": address.byPath,
      };
}
