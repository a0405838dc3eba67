import {
  type Caller,
  type ChainLink,
  chainHash,
  deepFreeze,
  demand,
  failIfAny,
  sha256,
} from "../../schemas/index.js";
import { writeOf } from "../../schemas/write/entry-write.js";
import { parseWrite } from "../../schemas/write/parse-write.js";
import { toEntry } from "../store/journal.js";
import { type Chain, newAdmission, runPhase } from "./chain.js";

export interface Screening {
  caller: Caller;
  /** Of all that the hooks were shown. Missing if no hook judges imports. */
  digest?: string;
}

export function digestWith(digest: string, link: ChainLink): string {
  return sha256(chainHash(digest, link) + link.content);
}

/** Shows the validators each entry that is new here. An admin's import is not held. */
export async function screen(
  links: Iterable<ChainLink>,
  chain: Chain,
  isKnown: (entryId: string) => boolean,
): Promise<Screening> {
  const { caller } = chain;
  demand(caller, "admin", "Importing a journal");

  const hooks = chain.hooks.filter(
    ({ hook }) => hook.phase === "validate" && hook.imports !== false,
  );
  if (hooks.length === 0) return { caller };

  let digest = "";

  for (const link of links) {
    digest = digestWith(digest, link);

    const write = isKnown(link.id) ? undefined : writeOf(toEntry({ ...link, seq: 0 }));
    if (!write) continue;

    const admission = newAdmission(link.actor);
    await runPhase("validate", deepFreeze(parseWrite(write)), admission, { ...chain, hooks }, []);

    failIfAny(
      admission.issues.map((issue) => ({
        ...issue,
        message: `${issue.hook} refuses the archive's ${link.target_id}. ${issue.message}`,
        remedy:
          "Nothing was imported. Purge it and export again, or set the plugin to report only.",
      })),
    );
  }

  return { caller, digest };
}
