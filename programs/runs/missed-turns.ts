// A run judges the graph as it is, so a gate could close and reopen between two of them unseen.
// Before a run, the moments since the last one are therefore looked through.
import {
  type BundleMember,
  type Context,
  type Graph,
  isObject,
  type Program,
  releaseOf,
} from "../../plugins/sdk/index.js";
import { actorOf } from "../program.js";
import { agendaOf, type Change, changeAfter } from "../schedule/agenda.js";
import { isForeign } from "../spec.js";
import { isNewAlert } from "./alerting.js";
import { ageingTimes } from "./bundle.js";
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

/**
 * Whether a built-in program still sees just what a lone change left. Only two things can have
 * moved without a further change: time, and the trust of an actor that the change brought in.
 */
function isAsLeft(graph: Graph, { program, input, reads }: Start, change: Change): boolean {
  // Somebody else's code may turn with the clock alone, and a declared gate's facts lapse.
  if (isForeign(program.spec) || releaseOf(program.spec)) return false;

  const { members } = input.bundle;
  const [then, now] = [change.at, graph.now];
  if (ageingTimes(members, program).some((time) => then <= time && time <= now)) return false;

  const hasExpiry = ({ nodeId }: BundleMember) =>
    graph.sql.get(
      `SELECT 1 FROM (SELECT :nodeId AS id UNION ALL SELECT source FROM relations_v1 WHERE target = :nodeId)
       CROSS JOIN cells_v1 USING (id) WHERE expires_at BETWEEN :then AND :now`,
      { nodeId, then, now },
    );
  if (members.some(hasExpiry)) return false;

  const ignoreActor = actorOf(program);
  const [before, after] = [
    graph.from({ ignoreActor, upTo: change.seq }),
    graph.from({ ignoreActor }),
  ];

  return reads.actors.every(
    (actor) => before.trust(actor) === (reads.distrusted.includes(actor) ? after.trust(actor) : 1),
  );
}

/** False where `missedTurn` is sure to find none. It needs no sandbox, and reads the start's snapshot. */
export function mayHaveMissedTurn(graph: Graph, start: Start): boolean {
  const { program, previous, agenda } = start;
  if (previous.status === undefined || !program.spec.onChange) return false;
  if ((agenda?.expires_at ?? Infinity) <= graph.now) return true;

  const change = changeAfter(graph.sql, program.id, 0);
  if (!change) return false;
  if (changeAfter(graph.sql, program.id, change.seq)) return true;

  return graph.now - change.at >= JUST_NOW_MS && !isAsLeft(graph, start, change);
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
