import {
  type Caller,
  type Draft,
  type Entry,
  fail,
  type Issue,
  issueOf,
  POLICY,
  REVIEW,
  RecallError,
  type RecordData,
  stampAt,
} from "../../schemas/index.js";
import { Graph } from "../graph/graph.js";
import { type Effects, project } from "../graph/projection.js";
import { Journal } from "../store/journal.js";
import type { Store } from "../store/store.js";
import { afterRivals } from "./clock.js";
import { blaming } from "./hook-call.js";
import type { AppliedChange, CommitHooks } from "./hooks.js";

export interface CommitEnvironment {
  store: Store;
  paths: (CommitHooks & { plugin: string })[];
  now: number;
  newId(): string;
}

/** Where a guard's lesser answers go. Whoever passes none may not be held. */
interface Findings {
  holds: Issue[];
  warnings: Issue[];
}

/** The one way into the journal and the graph, for one batch or import. */
export class Applier {
  readonly journal: Journal;
  /** The journal's head before the batch. */
  readonly after: number;
  readonly #environment: CommitEnvironment;
  #stamp: { at: number; behind: boolean } | undefined;

  constructor(environment: CommitEnvironment) {
    this.#environment = environment;
    this.journal = new Journal(environment.store.sql);
    this.after = this.journal.head().seq;
  }

  graph(limit?: string[]): Graph {
    return new Graph(this.#environment.store.reader, this.#environment.now, {}, limit);
  }

  /** All that it appends bears one time. */
  append(draft: Draft, actor: string): Entry {
    const { store, now, newId } = this.#environment;

    if (!this.#stamp) {
      const lastTime = this.journal.lastTime();
      const at = stampAt(now, lastTime);
      this.#stamp = { at, behind: at < lastTime };
    }

    const { at, behind } = this.#stamp;
    const ordered = behind ? afterRivals(store.sql, draft, at) : draft;

    return this.journal.append(ordered, { id: newId(), at, actor });
  }

  /** Projects an entry that was just journaled, and throws if a guard denies its effects. */
  apply(entry: Entry, caller: Caller, findings?: Findings): Effects {
    const { store, paths } = this.#environment;
    const effects = project(store.sql, this.journal, entry);
    const change = { entry, effects, caller, after: this.after, graph: this.graph() };

    if (caller.projects) demandInSight(change, this.graph(caller.projects));

    for (const path of paths) {
      const answer = blaming(path.plugin, "guard", () => path.guard?.(change));
      if (!answer || answer.decision === "allow") continue;

      const raised = blaming(path.plugin, "guard", () => issueOf(answer, `${path.plugin}/guard`));
      if (answer.decision === "deny") throw new RecallError(raised);

      findings?.[answer.decision === "hold" ? "holds" : "warnings"].push(raised);
    }

    for (const path of paths) {
      blaming(path.plugin, "applied", () => path.applied?.(change, store.pluginSql));
    }

    return effects;
  }
}

/** No guard is asked: a policy must not be able to keep itself from being turned off. */
export function notePolicy(
  note: object,
  caller: Caller,
  environment: CommitEnvironment,
  kept?: Pick<RecordData, "links" | "facts">,
): void {
  const paths = environment.paths.map((path) => ({ ...path, guard: undefined }));
  const applier = new Applier({ ...environment, paths });
  const draft: Draft = {
    action: "record",
    targetId: environment.newId(),
    data: { family: POLICY, links: [], ...kept },
    content: { value: JSON.parse(JSON.stringify(note)) },
  };

  applier.apply(applier.append(draft, caller.actor), { ...caller, projects: undefined });
}

/** A slot or a rollback can reach further than the ids that a write names. */
function demandInSight({ entry, effects }: AppliedChange, seen: Graph): void {
  const changed = [entry.id, ...effects.ended, ...effects.records.keys()];

  if (!changed.every((id) => seen.sees(id))) {
    fail("forbidden", "This write reaches beyond the projects that the caller is limited to.");
  }
}

/** Checked on the result, since a rollback can bring back a name that has been taken since. */
export function demandUniqueNames(records: Map<string, string>, graph: Graph): void {
  for (const [id, family] of records) {
    const name = family === REVIEW ? undefined : graph.records.get(family, id)?.name;
    const rival = name && graph.records.list(family, { name }).find((other) => other.id !== id);

    if (rival)
      fail("name_taken", `The name \`${name}\` belongs to ${rival.id}.`, { field: "name" });
  }
}
