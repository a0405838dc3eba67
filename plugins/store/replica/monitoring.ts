import {
  type Context,
  type HealthCheck,
  IN_MEMORY,
  type Issue,
  type Metric,
  type Replica,
  restoresIn,
  toIso,
} from "../../sdk/index.js";
import { nameOf } from "./address.js";
import { apart, eraseOlder, type Mark, markOf, statusOf } from "./control.js";
import { everSentTo } from "./tables.js";

const BEYOND_REACH = [
  "old versions and soft-deleted objects, if the bucket keeps any",
  "copies of the bucket",
];

function markIn({ store, server }: Context): Mark | undefined {
  return server || store.path === IN_MEMORY ? undefined : markOf(store.path);
}

/** One that the store was restored from, or that was given up. */
function former(name: string): Replica {
  return {
    apart: (work) => work(),
    eraseOlder: async () => [`${name}: all of it, since this store is not being kept there`],
  };
}

function present(mark: Mark): Replica {
  const places = mark.url.startsWith("file:")
    ? ["snapshots and copies of that folder"]
    : BEYOND_REACH;

  return {
    apart: (work) => apart(mark, work),
    eraseOlder: () => eraseOlder(mark).then(() => places.map((place) => `${mark.url}: ${place}`)),
  };
}

export function replicasOf(context: Context): Replica[] {
  const mark = markIn(context);
  const own = mark && nameOf(mark.url);
  const others = context.server ? [] : everSentTo(context).filter((name) => name !== own);

  return [...(mark ? [present(mark)] : []), ...others.map(former)];
}

async function lagCheck(mark: Mark): Promise<HealthCheck> {
  const status = await statusOf(mark);
  const name = "replica";

  if (!status) {
    const detail = `No server is keeping ${mark.url}, so what is written now stays on this disk.`;

    return { name, status: "warn", detail, remedy: "Start `recall serve` with that --replica." };
  }

  const { ok, lagSeconds, problem } = status;

  return {
    name,
    status: ok ? (problem ? "warn" : "ok") : "fail",
    detail: [`${mark.url} is ${lagSeconds} s behind.`, problem].filter(Boolean).join(" "),
    remedy:
      ok && !problem ? undefined : "A lost disk would cost those writes. See the server's log.",
  };
}

export async function healthChecks(context: Context): Promise<HealthCheck[]> {
  const mark = markIn(context);
  const checks = mark ? [await lagCheck(mark)] : [];
  const [restore] = context.server ? [] : context.read(restoresIn);

  if (restore) {
    checks.push({
      name: "restore",
      status: "warn",
      detail: `The store was restored at ${toIso(restore.at)}, and may lack its last writes. No gate opens on older evidence.`,
      remedy: "Write again what was lost, and run `recall replica accept`.",
    });
  }

  return checks;
}

export async function statusWarnings(context: Context): Promise<Issue[]> {
  if (context.caller.projects) return [];

  return (await healthChecks(context))
    .filter(({ status }) => status !== "ok")
    .map(({ name, detail, remedy }) => ({
      code: name === "restore" ? "restore_unaccepted" : "replica_behind",
      message: detail,
      remedy,
    }));
}

export async function metrics(context: Context): Promise<Metric[]> {
  const mark = markIn(context);
  if (!mark) return [];

  const status = await statusOf(mark);

  return [
    {
      name: "recall_replica_lag_seconds",
      help: "How old the oldest write may be that is not in the replica",
      type: "gauge",
      samples: status ? [{ value: status.lagSeconds }] : [],
    },
  ];
}
