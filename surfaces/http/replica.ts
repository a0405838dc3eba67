import { IN_MEMORY } from "../../kernel/index.js";
import { loadReplication, type Replication } from "../../plugins/store/index.js";
import { openRecall, type RecallOptions } from "../library/recall.js";
import type { AppOptions } from "./app.js";

export interface ReplicaSettings {
  /** Keep the store in this bucket or folder, and restore it from there if it is missing. */
  replica?: {
    url: string;
    /** The lag that alerts. Default: a minute. */
    lagLimitMs?: number;
  };
  /** Gives up a start that is still waiting for its replica. */
  signal?: AbortSignal;
}

/** Before the store is opened, since that would create an empty one. */
export async function startReplica(
  options: RecallOptions & ReplicaSettings & { db: string; guest?: boolean },
  log: AppOptions["log"],
  onLost: (error: Error) => void,
): Promise<Replication | undefined> {
  const { db, replica, guest, signal = new AbortController().signal } = options;
  const { demandUnreplicated, replicate } = await loadReplication();

  if (!replica) return guest ? undefined : void demandUnreplicated(db);

  return replicate({
    ...{ ...replica, db, signal, onLost },
    log: (level, event, fields = {}) => log(level, event, fields),

    async open(path) {
      const recall = await openRecall({
        ...(path === IN_MEMORY ? { cwd: options.cwd, actor: options.actor } : options),
        ...{ db: path, role: "admin", onNotice: undefined },
      });

      return {
        call: (name, input) =>
          recall.dispatch(name, input, { signal: path === IN_MEMORY ? signal : undefined }),
        close: () => recall.close(),
      };
    },
  });
}
