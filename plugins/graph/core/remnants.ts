// Where a purged text may still be, once no read shows it.
import {
  type Context,
  compactStore,
  ERASERS,
  type Graph,
  type Issue,
  issue,
  messageOf,
  REPLICAS,
  RecallError,
} from "../../sdk/index.js";

/** From a subject's first entry to its purge, as positions in the journal. */
type Span = readonly [from: number, to: number];

type Obstacle = Pick<Issue, "code" | "message"> & { first: string };

export function spanOf(graph: Graph, id: string): Span {
  const entries = graph.entriesAbout(id);
  const end = entries.findLast(({ action }) => action === "purge");

  // A cell that only reached review has no entry of its own.
  const start = entries.find(({ action }) => action !== "purge");

  return [start?.seq ?? 0, end?.seq ?? Infinity];
}

/** Whether something that stopped at this position has seen the text, and not its purge. */
export function holdsText(spans: Span[], { position }: { position: number }): boolean {
  return spans.some(([from, to]) => from <= position && position < to);
}

async function eraseCopies(context: Context, spans: Span[]): Promise<Obstacle | undefined> {
  const since = spans.reduce((first, [from]) => Math.min(first, from), Infinity);

  try {
    for (const eraser of await context.extensions(ERASERS)) await eraser(since);
  } catch (error) {
    const message = `A plugin did not erase its copy (${messageOf(error)}).`;

    return { code: "hook_failed", message, first: "Mend the plugin, and" };
  }

  const off = context.store.absentPlugins().find((plugin) => holdsText(spans, plugin));

  return (
    off && {
      code: "plugin_invalid",
      message: `The plugin ${off.name} is off, and only its own code can erase it from its tables.`,
      first: `Enable or add ${off.name} again, and`,
    }
  );
}

async function compact(context: Context): Promise<Obstacle | undefined> {
  const cause = await compactStore(context).then(
    (done) => (done ? undefined : issue("store_busy", "Another process is using the store.")),
    (error) => RecallError.from(error).issues[0],
  );
  const first = cause?.code === "store_busy" ? "When it has finished" : "Free some disk space, and";

  return cause && { ...cause, first };
}

/** The purge has committed by now, so whatever stops this is an incomplete result and no error. */
export async function clearRemnants(
  context: Context,
  ids: string[],
  spans: Span[],
): Promise<{ problem?: Issue; beyondReach: string[] }> {
  const inPlugin = await eraseCopies(context, spans);
  const obstacle = (await compact(context)) ?? inPlugin;
  const beyondReach: string[] = [];

  // By id, since a hyperedge's name went with its text.
  const stillIn = (place: string, { code, message, first }: Obstacle): Issue => ({
    code,
    message: `The text is still in ${place}, though no read shows it. ${message}`,
    remedy: `${first} run \`recall purge ${ids.join(" ")} --apply\`.`,
  });
  if (obstacle) return { problem: stillIn("the store's file", obstacle), beyondReach };

  try {
    for (const replica of (await context.extensions(REPLICAS)).flat())
      beyondReach.push(...(await replica.eraseOlder()));

    return { beyondReach };
  } catch (error) {
    const [cause] = RecallError.from(error).issues;
    const first = "When the server runs and reaches its replica,";

    return { problem: stillIn("the replica", { ...cause, first }), beyondReach };
  }
}
