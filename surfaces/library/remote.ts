import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { retryAfterMs } from "../../plugins/sdk/index.js";
import {
  type Caller,
  fail,
  isObject,
  issueSchema,
  may,
  PERMISSIONS,
  RecallError,
} from "../../schemas/index.js";
import { HEADERS, REFUSED, routeOf } from "../http/protocol.js";

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TRIES = 4;
const MAX_WAIT_MS = 5_000;

export interface ServerAccess {
  url: URL;
  token: string | undefined;
  timeoutMs?: number;
  onNotice?(message: string): void;
}

function unreachable({ url }: ServerAccess, cause: string): never {
  return fail("server_unavailable", `The server at ${url.origin} ${cause}.`);
}

function causeOf(error: unknown): string {
  if (error instanceof Error && error.name === "TimeoutError") return "did not answer in time";

  const inner = error instanceof Error ? error.cause : undefined;
  const said = inner instanceof Error ? inner.message : "the request failed";

  return `cannot be reached (${isObject(inner) && typeof inner.code === "string" ? inner.code : said})`;
}

function requestOf(access: ServerAccess, name: string, input: unknown, caller: Caller): Request {
  const { project, scoped } = caller;
  const token = access.token?.trim();

  if (!token) fail("unauthorized", "A server is named, but no token.");
  if (!/^[!-~]+$/.test(token)) fail("unauthorized", "The token holds characters that none has.");

  // Relative, so that a proxy may serve Recall under a path.
  const url = new URL(`.${routeOf(name)}`, access.url);
  if (scoped && project !== undefined) url.searchParams.set("project", project);

  return new Request(url, {
    method: "POST",
    body: JSON.stringify(input ?? {}),
    // A redirect could take the token elsewhere.
    redirect: "manual",
    headers: {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      [HEADERS.permissions]: PERMISSIONS.filter((each) => may(caller, each)).join(),
      ...(project !== undefined && { [HEADERS.defaultProject]: encodeURIComponent(project) }),
    },
  });
}

function errorIn(body: unknown): RecallError | undefined {
  const schema = z.object({
    error: issueSchema().extend({ issues: z.array(issueSchema()).optional() }),
  });
  const { issues = [], ...only } = schema.safeParse(body).data?.error ?? {};
  const [first = issueSchema().safeParse(only).data, ...others] = issues;

  return first && new RecallError(first, ...others);
}

async function send(access: ServerAccess, request: Request, stop?: AbortSignal) {
  const timeout = AbortSignal.timeout(access.timeoutMs ?? DEFAULT_TIMEOUT_MS);

  try {
    const response = await fetch(request, {
      signal: AbortSignal.any(stop ? [timeout, stop] : [timeout]),
    });
    const text = await response.text();
    const isOurs = response.headers.has(HEADERS.version);

    return { response, body: isOurs ? JSON.parse(text) : undefined };
  } catch (error) {
    return unreachable(access, causeOf(error));
  }
}

/** Runs one operation on a server. Only what the server says it did not take is sent again. */
export async function callServer(
  access: ServerAccess,
  name: string,
  input: unknown,
  caller: Caller,
  signal?: AbortSignal,
): Promise<unknown> {
  for (let tries = 1; ; tries += 1) {
    const { response, body } = await send(access, requestOf(access, name, input, caller), signal);
    const { status, headers } = response;

    // A proxy's login page comes with 200, and must not pass for a result.
    if (body === undefined) unreachable(access, `answered ${status}, and not as Recall does`);

    if (status === 200 || status === REFUSED) {
      const notices: string[] = JSON.parse(
        decodeURIComponent(headers.get(HEADERS.notices) ?? "[]"),
      );
      for (const notice of notices) access.onNotice?.(notice);

      return body;
    }

    const error = errorIn(body) ?? unreachable(access, `answered ${status}`);
    const waitMs = retryAfterMs(headers) ?? Infinity;
    const patient = access.timeoutMs === undefined && tries < MAX_TRIES && waitMs <= MAX_WAIT_MS;
    if (error.code !== "rate_limited" || !patient) throw error;

    await sleep(waitMs);
  }
}
