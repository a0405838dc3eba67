import {
  authorOf,
  type Caller,
  type ChainLink,
  demand,
  demandProject,
  fail,
  GLOBAL_PROJECT,
  type Outcome,
  type ReadSql,
  RecallError,
  randomId,
  type WriteInput,
} from "../../schemas/index.js";
import { adopt, type Screening } from "../admission/adopt.js";
import { type CommitEnvironment, notePolicy } from "../admission/apply.js";
import { type Admitted, admitAll, type Chain } from "../admission/chain.js";
import { commit, refusalOf } from "../admission/commit.js";
import { inside, type Prepared, preparedOf, type Screened } from "../admission/handles.js";
import type { ReadContext } from "../admission/hooks.js";
import { pendingReview } from "../admission/review.js";
import { judge, judgingImports } from "../admission/screen.js";
import { Graph, type View } from "../graph/graph.js";
import { listBackups } from "../store/backup.js";
import { withCopy } from "../store/copy.js";
import { JournalReader } from "../store/journal.js";
import { Store } from "../store/store.js";
import type { AdmitOptions, Context, Operation, Transaction } from "./context.js";
import type { Host } from "./host.js";
import { absentPlugins, catchUp, rebuild } from "./plugin-tables.js";
import { Upkeep } from "./upkeep.js";

/** Whose code is asking, and for whom. */
interface Asker {
  plugin: string;
  caller: Caller;
  operation?: Operation;
  contextOf(plugin: string, caller: Caller): Context;
}

/** What the dispatcher needs of a store. */
export interface Backend {
  access(
    asker: Asker,
  ): Pick<Context, "read" | "admit" | "prepare" | "screen" | "transaction" | "store" | "server">;
  sql?: ReadSql;
  /** For a store on a server, which runs every operation that does not stay local. */
  forward?(name: string, input: unknown, caller: Caller, abandon?: AbortSignal): Promise<unknown>;
  close(): void;
}

export interface StoreOptions extends Pick<Context, "locate"> {
  /** Milliseconds since the epoch. */
  clock?: () => number;
  /** Returns a lower-case UUID. */
  newId?: () => string;
  /** How long a write waits for its turn. Default 20,000. */
  lockTimeoutMs?: number;
  onNotice?: (message: string) => void;
}

/** Clients run a read without asking, and offer it to readers. */
function demandWriting(operation: Operation | undefined): void {
  if (operation?.access === "read") {
    fail("forbidden", `\`${operation.name}\` is a read, and cannot write.`, {
      remedy: 'Declare it with access: "write".',
    });
  }
}

/** A store's file, with the gate before it and the plugins' tables kept in step. */
export class LocalStore implements Backend {
  readonly sql: ReadSql;
  readonly #store: Store;
  readonly #host: Host;
  readonly #options: StoreOptions;
  readonly #upkeep: Upkeep;
  readonly #now: () => number;
  readonly #prepared = new WeakMap<Prepared, Admitted>();
  readonly #screened = new WeakMap<Screened, Screening>();

  private constructor(store: Store, host: Host, options: StoreOptions) {
    this.sql = store.reader;
    this.#store = store;
    this.#host = host;
    this.#options = options;
    this.#upkeep = new Upkeep(store, host, this.#notice);
    this.#now = options.clock ?? Date.now;
  }

  static async open(path: string, host: Host, options: StoreOptions): Promise<LocalStore> {
    const local = new LocalStore(await Store.open(path, options.lockTimeoutMs), host, options);

    try {
      await local.#upkeep.bringUpToDate();
    } catch (error) {
      local.close();
      throw error;
    }

    return local;
  }

  close(): void {
    this.#store.close();
  }

  access(asker: Asker): ReturnType<Backend["access"]> {
    const store = this.#store;
    const { caller } = asker;
    const writing = async <Result>(body: () => Promise<Result>): Promise<Result> => {
      demandWriting(asker.operation);

      return body();
    };

    return {
      read: (body, view) =>
        store.inTransaction
          ? body(this.#graph(caller, view))
          : store.read(() => body(this.#graph(caller, view).remembering())),
      prepare: async (writes, options) =>
        preparedOf(await this.#prepare(writes, asker, options), this.#prepared),
      admit: async (writes, options = {}) => {
        if (!options.dryRun) demandWriting(asker.operation);

        return this.#admit(await this.#prepare(writes, asker, options), options.dryRun);
      },
      screen: async (links) => {
        const handle = { screened: true } as const;
        this.#screened.set(handle, await this.#screen(links, asker));

        return handle;
      },
      transaction: (body) => writing(() => this.#transaction(caller, body)),
      store: {
        path: store.path,
        tryWrite: (body) => store.tryWrite(() => body(store.pluginSql)),
        loadExtension: (file) => store.loadExtension(file),
        compact: () => writing(() => this.#upkeep.compact()),
        backUp: (path, goesTo) => this.#upkeep.backUp(path, goesTo),
        backups: () => store.read(() => listBackups(store)),
        absentPlugins: () => store.read(() => absentPlugins(store.sql, this.#host.kept)),
      },
    };
  }

  #notice = (message: string): void => this.#options.onNotice?.(message);

  #graph(caller: Caller, { project, ...view }: View & { project?: string } = {}): Graph {
    const scope = project ?? (caller.scoped ? caller.project : undefined);
    if (scope !== undefined) demandProject(caller, scope);

    const lookup = { sql: this.sql, locate: this.#options.locate, notice: this.#notice };
    const projects =
      scope === undefined ? undefined : [...this.#host.namesOf(scope, lookup), GLOBAL_PROJECT];

    return new Graph(this.sql, this.#now(), { projects, ...view }, caller.projects);
  }

  async #prepare(
    writes: WriteInput[],
    asker: Asker,
    options: AdmitOptions = {},
  ): Promise<Admitted> {
    const { plugin } = asker;
    const caller = options.as ?? asker.caller;
    const admissions = await admitAll(writes, await this.#chain({ ...asker, caller }));

    for (const { write } of admissions) this.#host.demandOwner(plugin, write);

    return { admissions, caller, slotOwner: options.slotScope === "plugin" ? plugin : undefined };
  }

  async #chain(asker: Asker, without: string[] = []): Promise<Chain> {
    const { caller, contextOf } = asker;
    const all = await this.#host.hooks((owner) => contextOf(owner, caller));
    const contexts = new Map<string, ReadContext>();

    return {
      caller,
      hooks: all.filter(({ id }) => !without.includes(id)),
      contextFor(owner) {
        const { config, now, read, extensions } = contexts.get(owner) ?? contextOf(owner, caller);
        const context = { caller, config, now, read, extensions };
        contexts.set(owner, context);

        return context;
      },
      held: async (ref) => {
        demand(caller, "review", "Deciding a review");
        const review = this.#store.read(() => pendingReview(this.#graph(caller), ref));
        if (!review) return undefined;

        const chain = await this.#chain({ ...asker, caller: authorOf(review) }, review.changedBy);

        return { write: review.write, chain };
      },
    };
  }

  /** The hooks judge each entry in a copy of the store that has the entries before it. */
  async #screen(links: Iterable<ChainLink>, asker: Asker): Promise<Screening> {
    const { caller } = asker;
    demand(caller, "admin", "Importing a journal");

    let read = this.access(asker).read;
    const contextOf: Asker["contextOf"] = (...whose) => ({
      ...asker.contextOf(...whose),
      read: (body, view) => read(body, view),
    });
    const chain = judgingImports(await this.#chain({ ...asker, contextOf }));
    if (chain.hooks.length === 0) return { caller };

    return withCopy(this.#store, async (copy) => {
      const rehearsal = new LocalStore(copy, this.#host, this.#options);
      const journal = new JournalReader(copy.reader);
      const { seq: own } = journal.head();
      const { digest } = await rehearsal.#write((environment, indexed) =>
        indexed(adopt(links, { caller, digest: "" }, environment)),
      );

      for (const entry of journal.after(own)) {
        const before = { upTo: entry.seq - 1, now: entry.at };
        read = (body, view) => rehearsal.access(asker).read(body, { ...before, ...view });

        await judge(entry, chain);
      }

      return { caller, digest };
    });
  }

  async #admit(batch: Admitted, dryRun = false): Promise<Outcome[]> {
    return (
      refusalOf(batch) ??
      this.#write((environment, indexed) => {
        const write = () => indexed(commit(batch, environment));

        return dryRun ? this.#store.attempt(write, () => false) : write();
      })
    );
  }

  /** `indexed` brings the plugins' tables up to what was just written. */
  async #write<Result>(
    body: (environment: CommitEnvironment, indexed: <Value>(value: Value) => Value) => Result,
  ): Promise<Result> {
    const paths = await this.#host.writePaths();
    const [store, { newId = randomId }] = [this.#store, this.#options];

    return store.write(() =>
      body({ store, paths, now: this.#now(), newId }, (value) => {
        catchUp(store, this.#host.kept, paths);

        return value;
      }),
    );
  }

  #transaction<Result>(
    caller: Caller,
    body: (transaction: Transaction) => Result,
  ): Promise<Result> {
    const store = this.#store;

    return this.#write((environment, indexed) => {
      // A savepoint would slow a large import, so one that fails ends the whole transaction.
      let halfImported = false;

      const result = body({
        sql: store.pluginSql,
        graph: (view) => new Graph(this.sql, environment.now, view, caller.projects),
        commit: (prepared) => indexed(commit(inside(this.#prepared, prepared), environment)),
        rebuild: () => rebuild(store, this.#host.kept, environment.paths),

        adopt: (screened, links) => {
          const screening = inside(this.#screened, screened);
          if (halfImported || !store.inTransaction)
            fail("forbidden", "That transaction has ended.");

          halfImported = true;
          const { digest, ...adoption } = adopt(links, screening, environment);
          if (digest !== screening.digest)
            fail("forbidden", "These are not the entries that the hooks passed.");
          halfImported = false;

          return indexed(adoption);
        },

        notePolicy(change, details, kept) {
          const note = (paths: CommitEnvironment["paths"]) =>
            notePolicy({ change, ...details }, caller, { ...environment, paths }, kept);

          // The plugin that is being turned off may be the one whose tables are broken.
          try {
            store.attempt(
              () => indexed(note(environment.paths)),
              () => true,
            );
          } catch (error) {
            if (!(error instanceof RecallError) || error.code !== "hook_failed") throw error;
            note([]);
          }
        },
      });

      return halfImported ? fail("forbidden", "An import failed, so nothing was written.") : result;
    });
  }
}
