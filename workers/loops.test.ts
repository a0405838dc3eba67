import { expect, test, vi } from "vitest";
import { ForeignPool, MAX_PROCESSES } from "../programs/sandbox/foreign-pool.js";
import { eventually } from "../testing/receiver.js";
import { SKIP_REDIS, startRedis } from "../testing/redis.js";
import { HOUR, openTestStore } from "../testing/store.js";

const LOOPS = "({ members }) => { while (members[0].broken); return { output: {} }; }";
const ANSWERS = "({ members }) => ({ output: { passed: !members[0].broken } })";

const WORKERS = {
  embedded: async () => ({}),
  once: async () => ({ once: true }),
  ...(SKIP_REDIS ? {} : { bullmq: async () => ({ redis: (await startRedis()).url }) }),
};

test.each(Object.keys(WORKERS))(
  "custom programs that loop delay no other program: %s",
  async (kind) => {
    const s = await openTestStore({ clock: Date.now });
    const [first, second] = [await s.cell({ actor: "cy" }), await s.cell()];
    const custom = (cell, source) => s.program([cell], { operation: "custom", source });
    const runsOf = async ({ id }) => (await s.call("program.runs", { program: id })).runs;

    const looping = [];
    for (let n = 0; n <= MAX_PROCESSES; n += 1) looping.push(await custom(first, LOOPS));
    const others = [await s.program([second]), await custom(second, ANSWERS)];

    // The loops get longer than any test, so whatever waited for one would never end.
    const { run } = ForeignPool.prototype;
    const jobs = vi.spyOn(ForeignPool.prototype, "run").mockImplementation(function (job) {
      return run.call(this, job.code.source === LOOPS ? { ...job, timeoutMs: HOUR } : job);
    });
    const loopsBegun = () => jobs.mock.calls.filter(([{ code }]) => code.source === LOOPS).length;

    await s.cell({ actor: "bo", contradicts: first });
    const challengeOthers = () => s.cell({ actor: "bo", contradicts: second });
    // A single pass takes up only what is due when it starts.
    if (kind === "once") await challengeOthers();

    const stopper = new AbortController();
    const request = { ...(await WORKERS[kind]()), concurrency: 1 };
    const worker = s.recall.call("worker", request, { signal: stopper.signal }).catch(() => {});

    try {
      await eventually(() => expect(loopsBegun()).toBe(looping.length));
      if (kind !== "once") await challengeOthers();

      for (const program of others) {
        expect((await s.call("gate", { program: program.id })).status).toBe("fail");
        await eventually(async () =>
          expect(await runsOf(program)).toMatchObject([{ output: { passed: false } }]),
        );
      }

      // None has ended, and none was begun again when its lease ran out.
      expect((await Promise.all(looping.map(runsOf))).flat()).toEqual([]);
      expect(loopsBegun()).toBe(looping.length);
    } finally {
      stopper.abort();
      jobs.mockRejectedValue(new Error("The test is over."));
      await jobs.mock.contexts[0]?.close();
      await worker;
    }
  },
);
