// A run judges the graph as it is, so a gate could close and reopen between two of them unseen.
// Before a run, the moments since the last one are therefore looked through.
import { type Context, type Graph, isObject, type Program } from "../../plugins/sdk/index.js";
import { agendaOf, changeAfter } from "../schedule/agenda.js";
import { isForeign } from "../spec.js";
import { isNewAlert } from "./alerting.js";
import { snapshot } from "./bundle.js";
import { evaluate, inputFor, type Result } from "./evaluate.js";
import type { Moment, Start } from "./start.js";
import { gateStatusOf, standpointOf } from "./state.js";

/** A lone change that is this recent has had no time to be undone by an expiry. */
const JUST_NOW_MS = 1000;

function refutedIn({ output }: Result): unknown[] {
  return (Array.isArray(output.checks) ? output.checks : [])
    .filter((state) => isObject(state) && state.verdict === "refuted")
    .map((state) => state.check);
}

/** Whether a run at the later moment would leave something of the earlier one untold. */
function hides(later: Result, earlier: Result): boolean {
  const [now, then] = [gateStatusOf(later.output), gateStatusOf(earlier.output)];
  const onlyWorsened = then === "inconclusive" && now === "fail";

  return (
    (now !== then && !onlyWorsened) ||
    refutedIn(earlier).some((check) => !refutedIn(later).includes(check))
  );
}

/** False where `missedTurn` is sure to find none. It needs no sandbox, and reads the start's snapshot. */
export function mayHaveMissedTurn(graph: Graph, start: Start): boolean {
  const { program, previous, agenda, input } = start;
  if (previous.status === undefined || !program.spec.onChange) return false;
  if ((agenda?.expires_at ?? Infinity) <= graph.now) return true;

  const change = changeAfter(graph.sql, program.id, 0);
  if (!change) return false;
  if (changeAfter(graph.sql, program.id, change.seq)) return true;
  if (graph.now - change.at < JUST_NOW_MS) return false;
  // Somebody else's code may turn with the clock alone.
  if (isForeign(program.spec)) return true;

  const { bundle, reads } = snapshot(graph.from({ upTo: change.seq, now: change.at }), program);

  return (
    (reads.nextExpiry ?? Infinity) <= graph.now ||
    JSON.stringify(bundle) !== JSON.stringify(input.bundle)
  );
}

/**
 * The first moment since its last run at which a gate turned, and which the next moment hides.
 * `revision` is that of the state which it was judged from.
 */
export async function missedTurn(
  context: Context,
  program: Program,
): Promise<{ moment: Moment; revision: number } | undefined> {
  const { previous, agenda, present, changes } = context.read(({ sql, journal, now }) => {
    const first = changeAfter(sql, program.id, 0);

    return {
      previous: standpointOf(sql, program),
      agenda: agendaOf(sql, program.id),
      present: { upTo: journal.head().seq, now },
      changes: [first, first && changeAfter(sql, program.id, first.seq)],
    };
  });
  if (previous.status === undefined || !program.spec.onChange) return undefined;

  let [change] = changes;
  let expiry = agenda?.expires_at ?? Infinity;
  let earlier: { moment: Moment; result: Result } | undefined;

  const isLone = !changes[1] && present.now - (change?.at ?? present.now) < JUST_NOW_MS;
  if (isLone && expiry > present.now) return undefined;

  for (;;) {
    const next = change ? { upTo: change.seq, now: change.at } : present;
    const expiresFirst = expiry < next.now;
    const moment = expiresFirst ? { upTo: change?.after ?? present.upTo, now: expiry } : next;

    const { input, reads } = context.read((graph) => inputFor(graph, program, previous), moment);
    const result = await evaluate(context, program.spec, input);
    if ("error" in result) return undefined;

    if (earlier && hides(result, earlier.result)) {
      const turned = gateStatusOf(earlier.result.output) !== previous.status;
      const isNews = turned || isNewAlert(earlier.result, previous);
      if (isNews) return { moment: earlier.moment, revision: previous.revision };
    }

    if (moment === present) return undefined;

    earlier = { moment, result };
    expiry = reads.nextExpiry ?? Infinity;

    if (!expiresFirst) {
      const following = context.read(({ sql }) => changeAfter(sql, program.id, moment.upTo));
      change = following && following.seq <= present.upTo ? following : undefined;
    }
  }
}
