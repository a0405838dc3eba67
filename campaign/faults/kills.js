import { setTimeout as sleep } from "node:timers/promises";
import { stopAfterWrite, stopInsideWrite } from "../aim.js";
import { entriesByKey, partsOf } from "../checks/writes.js";
import { PRODUCT, WORKERS } from "../processes.js";
import { until } from "../waiting.js";
import { isWrite, wasCutOff } from "../writers.js";
import { hangNext } from "./receivers.js";

const INSIDE = "inside a transaction";
const AFTER = "between a commit and its answer";
/** Time for an answer that was already sent to reach its writer. */
const ANSWER_MS = 20;

/** Returns the process stopped, with a write in the journal that its writer has not been told of. */
function stopBeforeAnswer(deployment, name, surface) {
  const { inFlight } = deployment.writers;

  return until(`${name} to be caught ${AFTER}`, async () => {
    const target = await stopInsideWrite(deployment, [name]);
    const request = inFlight[surface];

    if (request && isWrite(request) && (await stopAfterWrite(deployment, target))) {
      const isCommitted = () => deployment.peek(entriesByKey).has(partsOf(request)[0].key);

      await sleep(ANSWER_MS);

      // The CLI's request stays in flight until it exits, though its answer is what it prints.
      const isAnswered = inFlight[surface] !== request || (name === "cli" && target.output.stdout);
      if (!isAnswered && isCommitted()) return target;
    }

    target.signal("SIGCONT");
  });
}

function killWriter(name, surface, variants) {
  return {
    weight: 2,
    variants,
    counts: "killed inside a transaction, or between a commit and its answer",
    explains: (call) => call.surface === surface && wasCutOff(call),

    async strike({ deployment, variant, stopWriters }) {
      const target = await (variant === INSIDE
        ? stopInsideWrite(deployment, [name])
        : stopBeforeAnswer(deployment, name, surface));

      stopWriters();
      await target.kill();

      return 1;
    },
  };
}

function killWorker(driver) {
  return {
    weight: 2,
    driver,
    variants: ["one worker", "both workers"],
    counts: "killed inside a transaction",

    async strike({ deployment, variant }) {
      const target = await stopInsideWrite(deployment, WORKERS);
      await deployment.processes.kill(...(variant === "both workers" ? WORKERS : [target.name]));

      return 1;
    },
  };
}

export const KILLS = {
  "kill-cli": killWriter("cli", "cli", [AFTER, INSIDE]),
  "kill-mcp": killWriter("mcp", "mcp", [INSIDE, AFTER]),
  "kill-server": killWriter("server", "http", [INSIDE, AFTER]),
  "kill-embedded-worker": killWorker("embedded"),
  "kill-bullmq-worker": killWorker("bullmq"),

  "kill-everything": {
    weight: 1,
    variants: ["during a delivery"],
    counts: "deliveries cut off by their sender's death",
    explains: wasCutOff,

    async strike({ deployment, stopWriters }) {
      const hits = await hangNext(deployment);

      stopWriters();
      await deployment.processes.kill(...PRODUCT);

      return hits;
    },
  },
};
