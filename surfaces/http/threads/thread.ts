// The entry of each of the server's threads: one desk, which the main thread sends requests to.
import { parentPort } from "node:worker_threads";
import { loadLocalModel } from "../../../plugins/search/index.js";
import { fail } from "../../../schemas/index.js";
import { type Desk, openDesk } from "../desk.js";
import { connect, type OfMain, type OfThread, type Opening, settle, unsettle } from "./protocol.js";

const port = parentPort ?? fail("internal", "This is the entry of a thread.");
const running = new Map<number, AbortController>();
let desk: Desk | undefined;

async function open(opening: Opening): Promise<void> {
  (await loadLocalModel()).runLocalModelBy(async (...input) =>
    unsettle(await main.runModel(...input)),
  );

  desk = await openDesk({
    ...opening,
    onLog: (record) => main.log.asEvent(JSON.parse(JSON.stringify(record))),
    // The main thread has said what opening the store has to say.
    onNotice: (message) => desk && main.notice.asEvent(message),
  });
}

const main = connect<OfMain, OfThread>(port, {
  open: (opening) => settle(open(opening)),

  async answer(id, request) {
    const ready = desk ?? fail("internal", "The thread has no store.");
    const stopper = new AbortController();
    running.set(id, stopper);

    try {
      return await settle(ready.answer(request, stopper.signal));
    } finally {
      running.delete(id);
    }
  },

  abort: (id) => running.get(id)?.abort(),
  close: async () => desk?.close(),
});
