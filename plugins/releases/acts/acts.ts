// What people do to a gate. Each act is journaled, and its alert queued, in one transaction.
import {
  type Act,
  ALERT_SINKS,
  actOf,
  type Context,
  fail,
  type Graph,
  landed,
  parseDuration,
  parseTime,
  RELEASE,
  type StoredRecord,
  toIso,
  type WriteInput,
} from "../../sdk/index.js";
import { demandCommit } from "../fields.js";
import {
  declaredGate,
  fullCommit,
  type Gate,
  linksOf,
  liveFreezes,
  recordsOn,
  undoingReason,
} from "../gates.js";
import { type Done, PAST, summaryOf } from "./done.js";
import { limitsOf } from "./limits.js";
import { demandRight, liftable } from "./rights.js";

const USUAL_OVERRIDE_MS = 60 * 60_000;

interface Deed {
  act: Done["act"];
  gate: Gate;
  commit?: string;
  reason?: string;
  until?: number;
  /** The records that it takes the place of. */
  replaces?: StoredRecord[];
}

interface Request {
  gate: string;
  commit?: string;
  reason?: string;
  policyDigest?: string;
}

function writesOf({ act, gate, commit, reason, until, replaces = [] }: Deed): WriteInput[] {
  if (act === "unfreeze")
    return replaces.map(({ id }) => ({ type: "withdraw", family: RELEASE, ref: id, reason }));

  const facts = { act, program: gate.id, ...(commit && { commit }), ...(until && { until }) };
  const write = {
    ...({ type: "record", family: RELEASE, project: gate.release.project } as const),
    ...{ links: linksOf(gate.id, commit), facts, value: reason ? { reason } : {} },
  };

  return replaces.length > 0
    ? replaces.map(({ id, journalId }) => ({ ...write, id, basedOn: journalId }))
    : [write];
}

/** A hook may have changed the one that was sent. An unfreeze has it in its withdrawal. */
function storedReason(graph: Graph, id: string, journalId: string): string | undefined {
  const [record, entry] = [graph.records.get(RELEASE, id), graph.journal.get(journalId)];

  return record ? actOf(record).reason : undoingReason(entry);
}

async function perform(context: Context, deeds: Deed[]): Promise<Done[]> {
  const sinks = await context.extensions(ALERT_SINKS);
  const prepared = await Promise.all(
    deeds.map(async (deed) => ({ deed, writes: await context.prepare(writesOf(deed)) })),
  );
  const { actor } = context.caller;

  return context.transaction(({ sql, commit: commitWrites, graph }) =>
    prepared.map(({ deed: { act, gate, commit, reason, until }, writes }) => {
      const outcomes = commitWrites(writes);
      const remarks = landed(outcomes);
      const limits = limitsOf(graph(), act, gate, commit);
      const warnings = [...remarks, ...limits];
      const { targetId: id = "", journalId } = outcomes[0] ?? {};
      const { name, project } = gate.release;
      const done: Done = {
        ...{
          act,
          gate: name,
          project,
          actor,
          commit,
          reason,
          until: until === undefined ? undefined : toIso(until),
        },
        ...{ id, journalId: journalId ?? "", warnings },
      };
      if (outcomes.every(({ duplicateOf }) => duplicateOf)) return { ...done, repeated: true };

      const told = storedReason(graph(), id, done.journalId);
      const alert = {
        ...({
          id: context.newId(),
          status: "notice",
          cause: "evidence",
          at: toIso(graph().now),
        } as const),
        program: { id: gate.id, name, operation: gate.spec.operation },
        summary: summaryOf(done),
        reasons: [...(told ? [told] : []), ...limits.map(({ message }) => message)],
        evidence: [{ id, actor, action: PAST[act], title: commit ?? name }],
        commit,
      };

      for (const sink of sinks) sink.enqueue(sql, alert, gate.spec.alerts);

      return done;
    }),
  );
}

async function performOne(context: Context, deed: Deed): Promise<Done> {
  const [done = fail("internal", "An act had no outcome.")] = await perform(context, [deed]);

  return done;
}

async function aboutCommit(
  context: Context,
  request: Request,
): Promise<{ gate: Gate; commit: string }> {
  const gate = await declaredGate(context, request.gate, request.policyDigest);

  return {
    gate,
    commit: context.read((graph) => fullCommit(graph, gate, demandCommit(request.commit))),
  };
}

/** An actor has one word on a commit, and its latest stands. */
export async function say(
  context: Context,
  act: "approve" | "reject",
  request: Request,
): Promise<Done> {
  const { gate, commit } = await aboutCommit(context, request);
  const { actor } = context.caller;

  demandRight(context.caller, act, gate.release);

  const isWord = ({ act: kind }: Act): boolean => kind === "approve" || kind === "reject";
  const replaces = context
    .read((graph) => recordsOn(graph, gate.id, commit))
    .filter((record) => record.actor === actor && isWord(actOf(record)));

  return performOne(context, { act, gate, commit, reason: request.reason, replaces });
}

export async function override(
  context: Context,
  request: Request & { for?: string },
): Promise<Done> {
  const { gate, commit } = await aboutCommit(context, request);
  const {
    override: { maxFor, maxForMs },
    name,
  } = gate.release;
  const span =
    request.for === undefined
      ? Math.min(USUAL_OVERRIDE_MS, maxForMs)
      : (parseDuration(request.for) ?? 0);

  demandRight(context.caller, "override", gate.release);

  if (span > maxForMs) {
    fail("invalid_input", `for: an override of ${name} lasts at most ${maxFor}`, { field: "for" });
  }

  const until = context.now() + Math.round(span);

  return performOne(context, { act: "override", gate, commit, reason: request.reason, until });
}

function gatesNamed(context: Context, names: string[]): Promise<Gate[]> {
  return Promise.all([...new Set(names)].map((name) => declaredGate(context, name)));
}

export async function freeze(
  context: Context,
  { gates, reason, ...request }: { gates: string[]; reason: string; until?: string },
): Promise<Done[]> {
  const now = context.now();
  const until =
    request.until === undefined
      ? undefined
      : await parseTime(request.until, { now, direction: "future", edge: "end", field: "until" });

  if (until !== undefined && until <= now)
    fail("invalid_input", "until: that time has passed", { field: "until" });

  return perform(
    context,
    (await gatesNamed(context, gates)).map((gate) => ({ act: "freeze", gate, reason, until })),
  );
}

export async function unfreeze(
  context: Context,
  { gates, reason }: { gates: string[]; reason?: string },
): Promise<Done[]> {
  const deeds = (await gatesNamed(context, gates)).map((gate): Deed => {
    const { name } = gate.release;
    const freezes = context.read((graph) => liveFreezes(graph, gate.id));

    demandRight(context.caller, "unfreeze", gate.release, freezes);

    if (freezes.length === 0) {
      context.notice(
        `Nobody has frozen ${name}. A weekly freeze ends by itself, or yields to an override.`,
      );
    }

    return {
      act: "unfreeze",
      gate,
      reason,
      replaces: liftable(context.caller, gate.release, freezes),
    };
  });

  return perform(
    context,
    deeds.filter(({ replaces = [] }) => replaces.length > 0),
  );
}
