import { defineConfig } from "vitest/config";

const slow = Boolean(process.env.TEST_SLOW);

export default defineConfig({
  test: {
    // The slow suites are run by `npm run check:release`.
    include: [slow ? "**/*.slow.test.ts" : "**/*.test.ts"],
    exclude: ["**/node_modules/**", "dist/**", ...(slow ? [] : ["**/*.slow.test.ts"])],
    setupFiles: ["testing/temporary-home.ts"],
    maxWorkers: "100%",
    // A guard against hangs on a loaded machine. No test asserts on speed.
    testTimeout: 120_000,
    hookTimeout: 60_000,
  },
});
