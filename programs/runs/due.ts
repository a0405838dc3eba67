// A worker's runs. Those of a round share a snapshot, a trip to the sandbox and a commit.
import {
  ALERT_SINKS,
  type AlertSink,
  type Context,
  type Graph,
  RecallError,
  type Run,
  type SchedulerPort,
  type Transaction,
} from "../../plugins/sdk/index.js";
import { agendaOf, endLease, progressOf, triggerOf } from "../schedule/agenda.js";
import { isForeign } from "../spec.js";
import { isFiled, prepareDerived } from "./derive.js";
import { evaluate } from "./evaluate.js";
import { mayHaveMissedTurn } from "./missed-turns.js";
import { type Computed, hasMoved, record, wasPurgedSince } from "./record.js";
import { catchUp } from "./run.js";
import { type Start, startOf } from "./start.js";
import { currentOf } from "./state.js";

/** A queue's timer may fire a moment before the slot by this machine's clock. */
const EARLY_SLOT_MS = 50;
/** A round takes no further program once it holds this many, which bounds its memory and its lock. */
const MEMBERS_PER_ROUND = 2000;

type Report = Awaited<ReturnType<SchedulerPort["run"]>>[number];

interface Entrant {
  start: Start;
  looksBack: boolean;
}

class Batch {
  readonly #context: Context;
  readonly #sinks: AlertSink[];
  readonly #reports: Report[] = [];
  /** Those that have had a run for a missed turn. */
  readonly #caught = new Set<string>();
  /** Somebody else's code may take long, so no round waits for it. */
  readonly #apart: Promise<void>[] = [];

  constructor(context: Context, sinks: AlertSink[]) {
    this.#context = context;
    this.#sinks = sinks;
  }

  async run(programIds: string[]): Promise<Report[]> {
    await this.#work([...new Set(programIds)]);
    for (const work of this.#apart) await work;

    return this.#reports;
  }

  async #work(pending: string[]): Promise<void> {
    while (pending.length > 0) {
      const entrants = this.#context.read((graph) => this.#enter(graph, pending));
      const own = entrants.filter(({ start }) => !isForeign(start.program.spec));

      for (const entrant of entrants.filter(({ start }) => isForeign(start.program.spec))) {
        const work = this.#round([entrant]).then((again) => this.#work(again));
        this.#apart.push(work.catch((error) => this.#fail(entrant.start.program.id, error)));
      }

      pending.unshift(...(await this.#round(own)));
    }
  }

  /** Takes the next round's programs off the list, and reads the start of each that is still due. */
  #enter(graph: Graph, pending: string[]): Entrant[] {
    const entrants: Entrant[] = [];
    let members = 0;

    while (members < MEMBERS_PER_ROUND) {
      const id = pending.shift();
      if (id === undefined) break;

      try {
        const trigger = this.#triggerOf(graph, id);
        if (!trigger) continue;

        const start = startOf(graph, { program: id, derive: true }, trigger);
        entrants.push({ start, looksBack: mayHaveMissedTurn(graph, start) });
        members += start.input.bundle.members.length;
      } catch (error) {
        this.#fail(id, error);
      }
    }

    return entrants;
  }

  #triggerOf({ sql, now }: Graph, id: string): Run["trigger"] | undefined {
    const agenda = agendaOf(sql, id);
    if (!agenda) return undefined;
    if ((agenda.slot_at ?? Infinity) <= now + EARLY_SLOT_MS) return "schedule";

    // A missed turn's run starts a rest, which must not put off the run that it came before.
    return triggerOf(agenda, now) ?? (this.#caught.has(id) ? "change" : undefined);
  }

  /** Returns the programs that have to start again. */
  async #round(entrants: Entrant[]): Promise<string[]> {
    const again: string[] = [];

    const computed = await Promise.all(
      entrants.map(async ({ start, looksBack }) => {
        const { id } = start.program;

        try {
          // The start was read before this search, so no turn can slip in between.
          if (!looksBack || !(await catchUp(this.#context, id))) return await this.#compute(start);

          this.#caught.add(id);
          again.push(id);
        } catch (error) {
          this.#fail(id, error);
        }

        return [];
      }),
    );

    return [...again, ...(await this.#commit(computed.flat()))];
  }

  async #compute(start: Start): Promise<Computed> {
    const context = this.#context;
    const evaluation = await evaluate(context, start.program.spec, start.input);
    if ("error" in evaluation) return { start, evaluation };

    // A run that changes nothing needs no cell, and so no hooks. A new value is surely a change.
    const { output, proposals = [] } = evaluation;
    const repeats =
      proposals.length > 0 &&
      currentOf(output) === start.previous.value &&
      context.read((graph) => proposals.every((each) => isFiled(graph, start, each)));
    const prepared = await prepareDerived(context, start, repeats ? [] : proposals);

    return { start, evaluation, prepared };
  }

  /** A run that throws undoes the transaction, which is then made again without it. */
  async #commit(runs: Computed[]): Promise<string[]> {
    if (runs.length === 0) return [];

    const progress: { current?: Computed } = {};

    try {
      const { reports, again } = await this.#context.transaction((transaction) =>
        this.#recordEach(transaction, runs, progress),
      );
      this.#reports.push(...reports);

      return again;
    } catch (error) {
      const failed = progress.current ? [progress.current] : runs;
      for (const { start } of failed) this.#fail(start.program.id, error);

      return this.#commit(runs.filter((run) => !failed.includes(run)));
    }
  }

  #recordEach(transaction: Transaction, runs: Computed[], progress: { current?: Computed }) {
    const { sql } = transaction;
    const graph = transaction.graph();
    const { seq: head } = graph.journal.head();
    const isPurged = wasPurgedSince(graph.whole(), Math.min(...runs.map((run) => run.start.head)));
    const [reports, again]: [Report[], string[]] = [[], []];

    for (const run of runs) {
      const { id: programId } = run.start.program;
      progress.current = run;

      const readsNeighbour = () =>
        reports.length > 0 && (progressOf(sql, programId)?.changed_seq ?? 0) > head;

      if (isPurged || hasMoved(graph, run.start)) {
        // It lost a race, and simply ends: the agenda knows whether more is due.
        endLease(sql, programId);
      } else if (readsNeighbour()) {
        // It has to see what was just filed, as it would have if they had run one by one.
        again.push(programId);
      } else {
        reports.push({ programId, run: record(this.#context, transaction, run, this.#sinks).run });
      }
    }

    progress.current = undefined;

    return { reports, again };
  }

  #fail(programId: string, error: unknown): void {
    this.#reports.push({ programId, issue: RecallError.from(error).issues[0] });
  }
}

/** Runs each of these programs that is still due. It reports a run only once that is committed. */
export async function runDue(context: Context, programIds: string[]): Promise<Report[]> {
  return new Batch(context, await context.extensions(ALERT_SINKS)).run(programIds);
}
