import type { ChildProcess } from "node:child_process";

const WINDOWS = process.platform === "win32";

/** Options for `spawn`, with which `killTree` reaches whatever the child starts. */
export const OWN_GROUP = { detached: !WINDOWS, windowsHide: true };

export function killTree({ pid, exitCode }: ChildProcess): void {
  if (pid === undefined) return;

  try {
    if (!WINDOWS) process.kill(-pid, "SIGKILL");
    else if (exitCode === null) {
      // Loaded only now, since most commands start no process.
      const { spawnSync } = process.getBuiltinModule("node:child_process");
      spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    }
  } catch {
    // Nothing of it is left.
  }
}
