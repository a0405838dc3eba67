import { Redis } from "ioredis";
import { fail } from "../plugins/sdk/index.js";

const CONNECT_TIMEOUT_MS = 3000;
const MAX_RECONNECT_DELAY_MS = 2000;

/** An error in words that cannot hold the URL, and so its password. */
export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return "unknown";

  return "code" in error && error.code ? String(error.code) : error.message.slice(0, 200);
}

export async function withinMs<Value>(ms: number, task: Promise<Value>): Promise<Value> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer within ${ms} ms`)), ms);
  });

  try {
    return await Promise.race([task, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** Fails within seconds if Redis is not there at the start. After that it reconnects for ever. */
export async function connectRedis(url: string): Promise<Redis> {
  const parsed = URL.parse(url);

  if (parsed?.protocol !== "redis:" && parsed?.protocol !== "rediss:") {
    fail("usage", "The Redis URL must start with redis:// or rediss://.", { field: "redis" });
  }

  const redis = new Redis(url, {
    lazyConnect: true,
    // BullMQ's workers require this.
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 100, MAX_RECONNECT_DELAY_MS),
  });

  let firstError: unknown;
  redis.on("error", (error) => {
    firstError ??= error;
  });

  try {
    await withinMs(
      CONNECT_TIMEOUT_MS,
      redis.connect().then(() => redis.ping()),
    );

    return redis;
  } catch (error) {
    redis.disconnect();

    return fail(
      "redis_unavailable",
      `Redis at ${parsed.host} cannot be used (${causeOf(firstError ?? error)}).`,
    );
  }
}
