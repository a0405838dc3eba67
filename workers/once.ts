import type { Issue } from "../plugins/sdk/index.js";
import { BATCH_PROGRAMS, type DriverOptions, runAndLog } from "./driver.js";

/** A later program may read what a custom one files, and so waits this long for it. */
const PATIENCE_MS = 500;
const LOOK_AHEAD = 5 * BATCH_PROGRAMS;

type Due = { programId: string; custom: boolean };

/** In the same order: each custom program alone, and the built-in ones between them in batches. */
function batchesOf(due: Due[]): { programIds: string[]; custom: boolean }[] {
  const batches: ReturnType<typeof batchesOf> = [];

  for (const { programId, custom } of due) {
    const last = batches.at(-1);

    if (last && !last.custom && !custom && last.programIds.length < BATCH_PROGRAMS)
      last.programIds.push(programId);
    else batches.push({ programIds: [programId], custom });
  }

  return batches;
}

function patiently(run: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS);
    void run.then(() => resolve(clearTimeout(timer)));
  });
}

/** Runs what is due, and what that makes due in turn, each program at most once. */
export async function runOnce(
  options: DriverOptions,
): Promise<{ programsRun: number; notRecorded: Issue[] }> {
  const done = new Set<string>();
  const running = new Set<Promise<void>>();
  const notRecorded: Issue[] = [];

  for (;;) {
    const wasIdle = running.size === 0;
    const listed = await options.port.due({ limit: done.size + LOOK_AHEAD });
    const due = listed.filter(({ programId }) => !done.has(programId));

    if (due.length === 0 && wasIdle) return { programsRun: done.size, notRecorded };
    if (due.length === 0) await Promise.all(running);

    for (const { programIds, custom } of batchesOf(due)) {
      for (const id of programIds) done.add(id);

      const run = runAndLog(options, programIds).then((issues) => {
        notRecorded.push(...issues);
        running.delete(run);
      });
      running.add(run);

      await (custom ? patiently(run) : run);
    }
  }
}
