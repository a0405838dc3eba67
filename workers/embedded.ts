import { setImmediate as yieldToTimers } from "node:timers/promises";
import { type Driver, type DriverOptions, type Lane, lanesOf, leaseBatches } from "./driver.js";

/** Needs nothing but the store: workers share out the programs by leases in SQLite. */
export function embeddedDriver(options: DriverOptions): Driver {
  const { port } = options;
  const lanes = lanesOf(options).map((lane) => ({ lane, working: new Set<Promise<void>>() }));
  let stopping = false;

  async function work(lane: Lane, first: string[]): Promise<void> {
    let batch: string[] | undefined = first;

    while (batch) {
      await lane.run(batch);
      await yieldToTimers();
      [batch] = stopping ? [] : await leaseBatches(port, lane, 1);
    }
  }

  return {
    name: "embedded",

    async tick() {
      for (const { lane, working } of lanes) {
        for (const batch of await leaseBatches(port, lane, lane.concurrency - working.size)) {
          // If a lease cannot be had, the next tick says why.
          const task = work(lane, batch)
            .catch(() => undefined)
            .finally(() => working.delete(task));
          working.add(task);
        }
      }
    },

    async stop() {
      stopping = true;
      await Promise.all(lanes.flatMap(({ working }) => [...working]));
    },
  };
}
