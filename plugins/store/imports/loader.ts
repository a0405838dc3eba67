import {
  type Caller,
  type Context,
  failIfAny,
  GLOBAL_PROJECT,
  type Graph,
  type Issue,
  type Outcome,
  type Prepared,
  REVIEW,
  RecallError,
  type WriteInput,
} from "../../sdk/index.js";
import type { Action, Report } from "./report.js";

const BATCH_ROWS = 2000;
const BATCH_CHARACTERS = 4_000_000;
const PROGRESS_MS = 2000;

export interface Item {
  /** Where it stands in the file. */
  row: string;
  /** The cell or record that it writes. */
  id?: string;
  /** Default: `added`. Null for a write that only completes another row. */
  action?: Action | null;
  /** The author of what is not a cell. Default: the import's own name. */
  actor?: string;
  /** The items before it that it would like to refer to. */
  refs?: string[];
  /** `present` is those of `refs` that were not skipped. */
  write(present: string[]): WriteInput;
}

/** A commit's outcome, or what the hooks made of a row, which is all that a dry run learns. */
type Result = Pick<Outcome, "issues" | "duplicateOf" | "attenuations"> & { held?: boolean };

/** Undoes a transaction whose rows did not all fare alike. */
class Mixed extends Error {}

function byItem<Value>(items: Item[], values: Value[]): Map<Item, Value> {
  return new Map(items.flatMap((item, at) => (values[at] ? [[item, values[at]]] : [])));
}

/** Takes rows through admission in batches, each row on its own merits, and keeps the report. */
export class Loader {
  readonly context: Context;
  readonly report: Report;
  readonly actor: string;
  readonly project: string;
  #batch: Item[] = [];
  #characters = 0;
  /** Ids that the store lacks, because their batch is still open or this is a dry run. */
  readonly #promised = new Set<string>();
  /** Most stores have none, which spares each row a look. It is asked again after each batch. */
  #hasReviews: boolean | undefined;
  #reportedAt = Date.now();

  constructor(source: string, applied: boolean, context: Context) {
    const counts = { added: 0, updated: 0, unchanged: 0, held: 0, skipped: 0 };

    this.context = context;
    this.report = { source, applied, counts, skipped: [], warnings: [] };
    this.actor = `import:${source}`;
    this.project = context.caller.project ?? GLOBAL_PROJECT;
  }

  count(action: Action): void {
    this.report.counts[action] += 1;
    this.progress(() => `Rows done: ${Object.values(this.report.counts).reduce((a, b) => a + b)}`);
  }

  progress(message: () => string): void {
    if (Date.now() - this.#reportedAt < PROGRESS_MS) return;

    this.#reportedAt = Date.now();
    this.context.notice(message());
  }

  skip(row: string, reason: string): void {
    this.report.skipped.push({ row, reason });
    this.count("skipped");
  }

  warn(row: string, reason: string): void {
    this.report.warnings.push({ row, reason });
  }

  /** A fault in one row skips that row. Any other ends the import. */
  async attempt(row: string, body: () => unknown): Promise<void> {
    try {
      await body();
    } catch (error) {
      if (!(error instanceof RecallError)) throw error;

      this.#refuse(row, error.issues);
    }
  }

  /** Whether the cell or record is in the store, or is on its way there. */
  has(id: string): boolean {
    return this.#promised.has(id) || this.context.read((g) => g.entriesAbout(id).length > 0);
  }

  /** Whether an earlier import wrote it. Whatever has become of it since, it is not written again. */
  settled(row: string, id: string, graph?: Graph): boolean {
    const state = graph ? this.#stateOf(id, graph) : this.context.read((g) => this.#stateOf(id, g));

    if (state === "present" || this.#promised.has(id)) this.count("unchanged");
    else if (state === "held") this.skip(row, "An earlier import sent it to review.");
    else if (state) this.skip(row, `It was imported before, and has been ${state}.`);
    else return false;

    return true;
  }

  #stateOf(id: string, graph: Graph) {
    const [first] = graph.entriesAbout(id);
    if (first?.content === null) return "purged";
    if (first) return graph.rolledBackBy(first.id) ? "rolled back" : "present";

    this.#hasReviews ??= graph.records.ids(REVIEW, { limit: 1 }).length > 0;
    const isHeld = this.#hasReviews && graph.records.ids(REVIEW, { linkedTo: id, limit: 1 })[0];

    return isHeld ? "held" : undefined;
  }

  /** Notes that a dry run would have written it by other means. */
  promise(id: string): void {
    this.#promised.add(id);
  }

  async add(item: Item): Promise<void> {
    if (item.actor !== this.#batch[0]?.actor) await this.flush();

    this.#batch.push(item);
    this.#characters += JSON.stringify(item.write([])).length;
    if (item.id) this.#promised.add(item.id);

    if (this.#batch.length >= BATCH_ROWS || this.#characters > BATCH_CHARACTERS) await this.flush();
  }

  async flush(): Promise<void> {
    const batch = this.#batch;
    [this.#batch, this.#characters] = [[], 0];
    if (batch.length === 0) return;

    this.context.signal().throwIfAborted();

    const prepared = await this.#prepare(batch);
    const rows = await this.#screen(batch, prepared);
    const results = this.report.applied
      ? ((await this.#commitTogether(rows, prepared)) ?? (await this.#commitEach(rows)))
      : undefined;
    this.#hasReviews = undefined;

    for (const [item, row] of rows) {
      const result = results?.get(item) ?? row.forecast()[0];
      if (result) this.#record(item, result);
    }
  }

  /** Each row by itself. The hooks run again for one whose references they turned away. */
  async #screen(batch: Item[], prepared: Prepared): Promise<Map<Item, Prepared>> {
    const rows = byItem(batch, prepared.each());
    const lost = new Set<string>();

    for (const [{ id }, row] of rows) {
      const result = row.forecast()[0];
      if (id && (result?.held || result?.issues.length)) lost.add(id);
    }

    for (const id of lost) this.#promised.delete(id);
    const bereft = batch.filter(({ refs }) => refs?.some((id) => lost.has(id)));

    return new Map([...rows, ...byItem(bereft, (await this.#prepare(bereft)).each())]);
  }

  #prepare(items: Item[]): Promise<Prepared> {
    const actor = items[0]?.actor ?? this.actor;
    const as: Caller = { ...this.context.caller, actor, proposalMayNameActor: true };
    const writes = items.map(({ write, refs = [] }) => write(refs.filter((id) => this.has(id))));

    return this.context.prepare(writes, { as, slotScope: "plugin" });
  }

  #commitEach(rows: Map<Item, Prepared>): Promise<Map<Item, Outcome>> {
    return this.context.transaction(({ commit }) =>
      byItem(
        [...rows.keys()],
        [...rows.values()].flatMap((row) => commit(row)),
      ),
    );
  }

  /**
   * Commits the rows that the hooks did not refuse as one, so that the indexes are brought up to
   * date once. It writes nothing unless each of them is new and accepted: in a batch, a row that is
   * refused, held or repeated changes what becomes of the others.
   */
  async #commitTogether(rows: Map<Item, Prepared>, all: Prepared) {
    const isRefused = (row: Prepared): boolean => row.forecast().some(({ issues }) => issues[0]);
    const passed = [...rows].flatMap(([item, row]) => (isRefused(row) ? [] : [item]));
    const together = passed.length === rows.size ? all : await this.#prepare(passed);

    try {
      return await this.context.transaction(({ commit }) => {
        const outcomes = commit(together);
        if (outcomes.some((each) => !each.accepted || each.duplicateOf)) throw new Mixed();

        return byItem(passed, outcomes);
      });
    } catch (error) {
      if (error instanceof Mixed) return undefined;

      throw error;
    }
  }

  #record({ row, id, action = "added", refs = [] }: Item, result: Result): void {
    const { issues, held, duplicateOf, attenuations } = result;
    if (id && this.report.applied) this.#promised.delete(id);

    if (issues.length > 0) this.#refuse(row, issues);
    else if (held) this.count("held");
    else if (action) this.count(duplicateOf ? "unchanged" : action);

    if (issues.length > 0) return;

    if (!refs.every((ref) => this.has(ref))) {
      this.warn(row, "It lost an edge to a row that was skipped or held.");
    }

    for (const { from, to, reason } of attenuations) {
      this.warn(row, `Its confidence ${from} became ${to}: ${reason}.`);
    }
  }

  #refuse(row: string, issues: readonly Issue[]): void {
    failIfAny(issues.filter(({ code }) => /^store_|^plugin_invalid$/.test(code)));

    this.skip(row, issues.map(({ message }) => message).join("; "));
  }
}
