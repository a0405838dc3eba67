import { join } from "node:path";
import { expect, test } from "vitest";
import { start } from "../../testing/cli.js";
import { startReceiver } from "../../testing/receiver.js";
import { freePort } from "../../testing/redis.js";
import { startServer } from "../../testing/server.js";

/** scripts/test.js makes the environment. With CI set, a missing one fails the suite. */
const PYTHON = process.env.TEST_VOICE_PYTHON;

test.skipIf(!PYTHON && !process.env.CI)("LiveKit's agents remember each caller", async () => {
  const s = await startServer({ threads: false });
  const loginPage = await startReceiver(() => [200, {}, '{"memories":[],"total":0}']);

  const { code, stdout } = await start(PYTHON, ["-m", "pytest", "-q", "-p", "no:cacheprovider"], {
    cwd: import.meta.dirname,
    env: {
      RECALL_URL: s.url,
      RECALL_TOKEN: await s.token("voice"),
      ADMIN_TOKEN: await s.token("kim", "admin"),
      READER_TOKEN: await s.token("wall", "reader"),
      BROKEN: JSON.stringify([
        { name: "down", url: `http://127.0.0.1:${await freePort()}` },
        { name: "a login page", url: loginPage.url },
        { name: "a wrong token", token: "rcl_wrong" },
      ]),
      PYTHONPATH: join(import.meta.dirname, "..", "python"),
      PYTHONDONTWRITEBYTECODE: "1",
      no_proxy: "127.0.0.1",
    },
  }).done;

  expect(code, stdout).toBe(0);
  expect(stdout).toContain("14 passed");
});
