import { fail } from "./errors.js";

const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  cellBytes: 256 * KIB,
  writeBytes: 4 * MIB,
  jsonDepth: 64,
  edgeMembers: 10_000,
  queryBytes: 64 * KIB,
  batchRows: 100_000,
  inputFileBytes: 256 * MIB,
  archiveLineBytes: 64 * MIB,
  bodyBytes: 16 * MIB,
  waitingRequests: 1000,
  waitingBytes: 32 * MIB,
  programSourceBytes: 256 * KIB,
  runTimeoutMs: 1000,
  runMemoryMb: 64,
  runOutputBytes: MIB,
} as const;

export function formatBytes(bytes: number): string {
  return bytes >= MIB ? `${bytes / MIB} MiB` : `${bytes / KIB} KiB`;
}

export function checkBytes(text: string, limit: number, what: string, field?: string): void {
  if (text.length > limit || Buffer.byteLength(text) > limit) {
    fail("limit_exceeded", `${what} is over the limit of ${formatBytes(limit)}.`, { field });
  }
}

export function tooDeep(): never {
  return fail(
    "limit_exceeded",
    `The JSON is nested deeper than the limit of ${LIMITS.jsonDepth}.`,
    {
      remedy: "Flatten it.",
    },
  );
}

/** Runs before anything recursive sees the value. A cyclic value counts as too deep. */
export function checkDepth(value: unknown, depth = 1): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > LIMITS.jsonDepth) tooDeep();

  for (const child of Object.values(value)) checkDepth(child, depth + 1);
}
