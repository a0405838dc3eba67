import { type Caller, demand, demandProject, outsideActor } from "../../schemas/caller.js";
import {
  didYouMean,
  fail,
  GLOBAL_PROJECT,
  type Outcome,
  parse,
  RecallError,
  toIso,
  type WriteInput,
} from "../../schemas/index.js";
import { randomId } from "../../schemas/journal/digest.js";
import { adopt } from "../admission/adopt.js";
import { admitAll, type Chain, type Prepared } from "../admission/chain.js";
import { commit, refusalOf } from "../admission/commit.js";
import { authorOf, pendingReview } from "../admission/review.js";
import { Graph, type View } from "../graph/graph.js";
import { type Backup, backUp, listBackups, noteBackup } from "../store/backup.js";
import { Store } from "../store/store.js";
import { Host } from "./host.js";
import { barOf, type Operation, type RegisteredOperation, withCheckout } from "./operation.js";
import {
  type AdmitOptions,
  type Context,
  type LogRecord,
  namesOf,
  type Place,
  type Plugin,
  type PluginSettings,
  type Transaction,
} from "./plugin.js";
import {
  blaming,
  catchUp,
  isBehind,
  migratePlugin,
  needsUpgrade,
  rebuild,
} from "./plugin-tables.js";

export interface KernelOptions {
  path: string;
  plugins: readonly Plugin[];
  settings?: Record<string, PluginSettings>;
  /** Default: the process's. */
  cwd?: string;
  /** Milliseconds since the epoch. */
  clock?: () => number;
  /** Returns a lower-case UUID. */
  newId?: () => string;
  /** How long a write waits for its turn. Default 20,000. */
  lockTimeoutMs?: number;
  onNotice?: (message: string) => void;
  onLog?: (record: LogRecord) => void;
  locate: Context["locate"];
}

export interface CallOptions {
  /** Asks a long operation, such as `worker`, to finish. */
  signal?: AbortSignal;
}

/** One open store with its plugins, and the dispatcher that every surface calls. */
export class Kernel {
  readonly #store: Store;
  readonly #host: Host;
  readonly #options: KernelOptions;
  readonly #now: () => number;
  readonly #newId: () => string;
  readonly #inputSchemas = new Map<Operation, ReturnType<Operation["input"]>>();
  readonly #running = new Set<Promise<unknown>>();
  #closer: AbortController | undefined;

  private constructor(store: Store, host: Host, options: KernelOptions) {
    this.#store = store;
    this.#host = host;
    this.#options = options;
    this.#now = options.clock ?? Date.now;
    this.#newId = options.newId ?? randomId;
  }

  static async open(options: KernelOptions): Promise<Kernel> {
    const host = new Host(options.plugins, options.settings);
    await host.checkConfigs();

    const store = await Store.open(options.path, options.lockTimeoutMs);
    const kernel = new Kernel(store, host, options);

    try {
      await kernel.#bringPluginsUpToDate();
    } catch (error) {
      store.close();
      throw error;
    }

    return kernel;
  }

  get operations(): RegisteredOperation[] {
    return Array.from(this.#host.operations.values(), ({ operation, plugin }) => ({
      ...operation,
      plugin,
    }));
  }

  /** Authorises, validates and runs one operation. It throws only RecallError. */
  async call(
    name: string,
    input: unknown,
    caller: Caller,
    options: CallOptions = {},
  ): Promise<unknown> {
    const checked = { ...caller, actor: outsideActor(caller.actor) };
    const running = this.#dispatch(name, input, checked, options);
    this.#running.add(running);

    try {
      return await running;
    } catch (error) {
      throw RecallError.from(error);
    } finally {
      this.#running.delete(running);
    }
  }

  /** Asks the calls in progress to finish, waits for them, and lets go of the store. */
  async close(): Promise<void> {
    if (this.#running.size > 0) this.#closing().abort();
    await Promise.allSettled(this.#running);

    try {
      for (const plugin of this.#host.plugins.toReversed()) await plugin.close?.();
    } finally {
      this.#store.close();
    }
  }

  #closing(): AbortController {
    this.#closer ??= new AbortController();

    return this.#closer;
  }

  async #dispatch(
    name: string,
    input: unknown,
    caller: Caller,
    options: CallOptions,
  ): Promise<unknown> {
    const { operations } = this.#host;
    const { operation, plugin } =
      operations.get(name) ??
      fail("usage", `There is no such operation.${didYouMean(name, operations.keys())}`);

    const bar = barOf(operation, caller);
    if (bar) fail("forbidden", `\`${name}\` ${bar}.`);

    const schema = this.#inputSchemas.get(operation) ?? operation.input();
    this.#inputSchemas.set(operation, schema);

    const context = this.#context(plugin, caller, options);
    const given = operation.fromCheckout ? await withCheckout(operation, input, context) : input;
    const parsed = parse(schema, given ?? {});

    // A project that is out of reach must not pass for an empty one.
    if (typeof parsed.project === "string") demandProject(caller, parsed.project);

    return operation.run(parsed, context);
  }

  #context(plugin: string, caller: Caller, call: CallOptions = {}): Context {
    return {
      caller,
      config: this.#host.settings(plugin).config,
      cwd: this.#options.cwd ?? process.cwd(),
      now: this.#now,
      newId: this.#newId,
      read: (body, view) => this.#store.read(() => body(this.#graph(caller, view))),
      prepare: (writes, options) => this.#prepare(writes, plugin, caller, options),
      admit: async (writes, options) =>
        this.#admit(await this.#prepare(writes, plugin, caller, options), options?.dryRun),
      transaction: (body) => this.#transaction(body, caller.projects),
      extensions: (point) =>
        this.#host.extensions(point, (owner) => this.#context(owner, caller, call)),
      call: (name, input, options) => this.#dispatch(name, input, options?.as ?? caller, call),
      operations: () => this.operations,
      notice: (message) => this.#options.onNotice?.(message),
      log: (level, event, fields) =>
        this.#options.onLog?.({ time: toIso(this.#now()), level, event, ...fields }),
      signal: () =>
        AbortSignal.any([this.#closing().signal, ...(call.signal ? [call.signal] : [])]),
      locate: this.#options.locate,
      projectNames: (project, places) => this.#projectNames(project, places),
      plugins: this.#host.plugins,
      store: {
        path: this.#store.path,
        tryWrite: (body) => this.#store.tryWrite(() => body(this.#store.sql)),
        loadExtension: (file) => this.#store.loadExtension(file),
        rebuild: () => this.#transaction((transaction) => transaction.rebuild()),
        compact: () => this.#compact(),
        backUp: (path) => this.#backUp(path),
        backups: () => this.#store.read(() => listBackups(this.#store)),
      },
    };
  }

  #projectNames(project: string, places?: readonly Place[]): string[] {
    const { locate, onNotice } = this.#options;
    const notice = (message: string) => onNotice?.(message);

    return namesOf(project, this.#host.plugins, { places, sql: this.#store.sql, locate, notice });
  }

  #graph(caller: Caller, { project, ...view }: View & { project?: string } = {}): Graph {
    const scope = project ?? (caller.scoped ? caller.project : undefined);
    if (scope !== undefined) demandProject(caller, scope);

    const projects =
      scope === undefined ? undefined : [...this.#projectNames(scope), GLOBAL_PROJECT];

    return new Graph(this.#store.sql, this.#now(), { projects, ...view }, caller.projects);
  }

  async #prepare(
    writes: WriteInput[],
    plugin: string,
    ownCaller: Caller,
    options: AdmitOptions = {},
  ): Promise<Prepared> {
    const caller = options.as ?? ownCaller;

    return {
      admissions: await admitAll(writes, await this.#chain(caller)),
      caller,
      slotOwner: options.slotScope === "plugin" ? plugin : undefined,
    };
  }

  async #chain(caller: Caller, without: string[] = []): Promise<Chain> {
    const all = await this.#host.hooks((owner) => this.#context(owner, caller));
    const hooks = all.filter(({ id }) => !without.includes(id));

    const contexts = new Map(
      hooks.map((hook) => [hook.plugin, this.#context(hook.plugin, caller)]),
    );
    const contextFor = (owner: string) => {
      const { config, now, read, extensions } = contexts.get(owner) ?? this.#context(owner, caller);

      return { caller, config, now, read, extensions };
    };

    const held: Chain["held"] = async (ref) => {
      demand(caller, "review", "Deciding a review");
      const review = this.#store.read(() => pendingReview(this.#graph(caller), ref));

      return (
        review && {
          write: review.write,
          chain: await this.#chain(authorOf(review), review.changedBy),
        }
      );
    };

    return { hooks, caller, contextFor, held };
  }

  async #admit(prepared: Prepared, dryRun = false): Promise<Outcome[]> {
    return (
      refusalOf(prepared) ??
      this.#transaction((transaction) =>
        dryRun
          ? this.#store.attempt(
              () => transaction.commit(prepared),
              () => false,
            )
          : transaction.commit(prepared),
      )
    );
  }

  async #transaction<Result>(
    body: (transaction: Transaction) => Result,
    limit?: string[],
  ): Promise<Result> {
    const loaded = await this.#host.writePaths();
    const store = this.#store;
    const { sql } = store;

    return store.write(() => {
      const now = this.#now();
      const environment = { store, paths: loaded.paths, now, newId: this.#newId };

      const indexed = <Value>(value: Value): Value => {
        catchUp(sql, this.#host.plugins, loaded);

        return value;
      };

      return body({
        sql,
        graph: (view) => new Graph(sql, now, view, limit),
        commit: (prepared) => indexed(commit(prepared, environment)),
        adopt: (links, caller) => indexed(adopt(links, caller, environment)),
        rebuild: () => rebuild(sql, this.#host.plugins, loaded),
      });
    });
  }

  async #bringPluginsUpToDate(): Promise<void> {
    const { plugins } = this.#host;
    const { sql } = this.#store;
    const behind = (): Plugin[] => plugins.filter((plugin) => isBehind(sql, plugin));
    if (this.#store.read(behind).length === 0) return;

    const loaded = await this.#host.writePaths();

    if (this.#store.read(() => plugins.some((plugin) => needsUpgrade(sql, plugin)))) {
      const { path } = await this.#backUp();
      this.#options.onNotice?.(`The store is being upgraded. It was backed up to ${path}.`);
    }

    await this.#store.write(() => {
      for (const plugin of behind()) migratePlugin(sql, plugin);
      catchUp(sql, plugins, loaded);
    });
  }

  async #backUp(path?: string): Promise<Backup> {
    const backup = backUp(this.#store, path);

    // A store that can no longer be written is the one that most needs a copy.
    await this.#store
      .write(() => noteBackup(this.#store, backup))
      .catch(() => this.#options.onNotice?.("The store could not note the backup for purges."));

    return backup;
  }

  async #compact(): Promise<boolean> {
    const { paths } = await this.#host.writePaths();

    await this.#store.write(() => {
      for (const path of paths)
        blaming(path.plugin, "compact", () => path.compact?.(this.#store.sql));
    });

    return this.#store.compact();
  }
}
