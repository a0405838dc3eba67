import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test, vi } from "vitest";
import { cannotRun, evidenceIn, HANG_MS, SHORT } from "../testing/campaign.js";
import { start } from "../testing/cli.js";
import { temporaryFolder } from "../testing/store.js";

test.skipIf(cannotRun)(
  "a campaign whose store is altered under it fails, and names the fault and the check",
  async () => {
    const folder = temporaryFolder();
    const { done } = start(process.execPath, [...SHORT, "--disk", "file-limit"], {
      env: { TMPDIR: folder },
    });

    const alter = () => {
      const path = join(evidenceIn(folder), "disk", "store-1", "recall.sqlite3");
      const db = new Database(path, { fileMustExist: true });

      try {
        const sql = "UPDATE journal SET content = content || ' ' WHERE actor = 'http'";
        expect(db.prepare(sql).run().changes).toBeGreaterThan(0);
      } finally {
        db.close();
      }
    };

    await vi.waitFor(alter, { timeout: HANG_MS, interval: 100 });
    const { code, stdout, stderr } = await done;

    expect(stderr).toMatch(/broke at fault \d+, .*\nchain: Entry \d+ has altered content/);
    expect(stdout).toContain(`The evidence is in ${evidenceIn(folder)}`);
    expect(code).toBe(1);
  },
  HANG_MS,
);
