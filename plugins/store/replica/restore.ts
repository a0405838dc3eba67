import { chmodSync } from "node:fs";
import { dirname } from "node:path";
import { type Context, fail, parseTime, toIso } from "../../sdk/index.js";
import { changeCopy, damageIn } from "../backup/backup.js";
import { type Restored, restoreTo } from "../backup/restore.js";
import { litestreamReplica, parseAddress } from "./address.js";
import { openBucket } from "./buckets/bucket.js";
import { folderOf, readGenerations, restorable } from "./generations.js";
import { demandLitestream, download } from "./litestream.js";
import { unsealFolders } from "./sealed-folders.js";
import { receive } from "./steps.js";

export function restoreReplica(
  request: { file: string; store: string; at?: string },
  context: Context,
): Promise<Restored> {
  const address = parseAddress(request.file);
  const { url } = address;
  const damaged = (problem: string): never =>
    fail("replica_invalid", `The replica ${url} is damaged. ${problem}`, {
      remedy: "Restore an earlier state with `recall restore --at`, or a backup.",
    });

  return restoreTo(request.store, async (draft) => {
    const at =
      request.at === undefined
        ? undefined
        : await parseTime(request.at, { now: context.now(), edge: "end", field: "at" });
    await demandLitestream(context.signal());

    const all = await readGenerations(openBucket(address));
    const earliest = all.findLast(({ readyAt }) => readyAt)?.readyAt;
    const { number, head, ended } =
      restorable(all, at) ??
      fail(
        "replica_invalid",
        earliest
          ? `The replica ${url} begins after that, at ${toIso(earliest)}.`
          : `There is no replica at ${url}.`,
        {
          remedy: earliest ? "Name a later time." : "Check the URL.",
        },
      );

    const replica = litestreamReplica(address, folderOf(number));
    await download({ db: draft, replica, folder: dirname(draft) }, at, context.signal());
    chmodSync(draft, 0o600);

    const damage = damageIn(draft);
    if (damage) damaged(`SQLite says: ${damage}.`);

    const isWhole = at === undefined && ended === "stopped";
    const { position, sealed, problem } = await receive(
      (name, input) => context.callOn(draft, name, input),
      { url, holds: at === undefined ? head : undefined, isWhole },
    );
    if (problem) damaged(problem);

    // The file must stand alone, and closing it does not say whether the disk had room for that.
    changeCopy(draft, () => undefined);

    return {
      position,
      folders: sealed === undefined ? undefined : await unsealFolders(sealed),
      isWhole,
    };
  });
}
