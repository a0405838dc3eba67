import {
  barOf,
  type Caller,
  demandProject,
  fail,
  isObject,
  may,
  outsideActor,
  parse,
  RecallError,
  randomId,
  staysLocal,
  toIso,
} from "../../schemas/index.js";
import type { PluginSettings } from "../admission/hooks.js";
import type { Context, LogRecord, Operation, RegisteredOperation } from "./context.js";
import { Host } from "./host.js";
import { type Backend, LocalStore, type StoreOptions } from "./local-store.js";
import type { Plugin } from "./plugin.js";

export interface KernelOptions extends StoreOptions {
  plugins: readonly Plugin[];
  settings?: Record<string, PluginSettings>;
  /** Default: the process's. */
  cwd?: string;
  onLog?: (record: LogRecord) => void;
}

export interface CallOptions {
  /** Asks a long operation, such as `worker`, to finish. */
  signal?: AbortSignal;
}

/** A store with its plugins, and the one dispatcher that every surface calls. */
export class Kernel {
  readonly #host: Host;
  readonly #backend: Backend;
  readonly #options: KernelOptions;
  readonly #inputSchemas = new Map<Operation, ReturnType<Operation["input"]>>();
  readonly #running = new Set<Promise<unknown>>();
  #closer: AbortController | undefined;

  private constructor(host: Host, backend: Backend, options: KernelOptions) {
    this.#host = host;
    this.#backend = backend;
    this.#options = options;
  }

  /** `store` is a file's path, or what stands for a store that is elsewhere. */
  static async open(store: string | Backend, options: KernelOptions): Promise<Kernel> {
    const host = new Host(options.plugins, options.settings);
    await host.checkConfigs();

    const backend = typeof store === "string" ? await LocalStore.open(store, host, options) : store;

    return new Kernel(host, backend, options);
  }

  get operations(): RegisteredOperation[] {
    return [...this.#host.operations.values()];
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
      this.#backend.close();
    }
  }

  #closing(): AbortController {
    this.#closer ??= new AbortController();

    return this.#closer;
  }

  /** `outer` is the operation that makes the call. What a read calls cannot write either. */
  async #dispatch(
    name: string,
    input: unknown,
    caller: Caller,
    options: CallOptions,
    outer?: Operation,
  ): Promise<unknown> {
    // Only the caller's own request is cut short, so that a stopping worker still reports.
    const abandon = outer ? undefined : options.signal;
    const { forward } = this.#backend;
    const operation = this.#host.operations.get(name);
    if (!operation)
      return forward?.(name, input, caller, abandon) ?? this.#host.noSuchOperation(name);

    const isForwarded = forward && !staysLocal(operation);
    const bar = isForwarded ? undefined : barOf(operation, caller);
    if (bar) fail("forbidden", `\`${name}\` ${bar}.`);

    const within = outer?.access === "read" ? outer : operation;
    const context = this.#context(operation.plugin, caller, options, within);
    const given =
      operation.fromCheckout && isObject(input) && !caller.remote
        ? await operation.fromCheckout(input, context)
        : input;
    if (isForwarded) return forward(name, given, caller, abandon);

    const schema = this.#inputSchemas.get(operation) ?? operation.input();
    this.#inputSchemas.set(operation, schema);
    const parsed = parse(schema, given ?? {});

    // A project that is out of reach must not pass for an empty one.
    if (typeof parsed.project === "string") demandProject(caller, parsed.project);

    return operation.run(parsed, context);
  }

  async #callOn(store: string, name: string, input: unknown, caller: Caller): Promise<unknown> {
    if (caller.remote || !may(caller, "admin"))
      fail("forbidden", "Only an admin on this machine may open another store.");

    const backend = await LocalStore.open(store, this.#host, this.#options);

    try {
      return await new Kernel(this.#host, backend, this.#options).call(name, input, caller);
    } finally {
      backend.close();
    }
  }

  #context(plugin: string, caller: Caller, call: CallOptions = {}, operation?: Operation): Context {
    const { clock = Date.now, newId = randomId, locate, onNotice, onLog } = this.#options;
    const notice = (message: string): void => onNotice?.(message);
    const contextOf = (owner: string, as: Caller): Context => this.#context(owner, as);

    return {
      caller,
      config: this.#host.settings(plugin).config,
      cwd: this.#options.cwd ?? process.cwd(),
      now: clock,
      newId,
      locate,
      notice,
      plugins: this.#host.plugins,
      extensions: (point) =>
        this.#host.extensions(point, (owner) => this.#context(owner, caller, call, operation)),
      call: (name, input, options) =>
        this.#dispatch(name, input, options?.as ?? caller, call, operation),
      callOn: (store, name, input) => this.#callOn(store, name, input, caller),
      operations: () => this.operations,
      log: (level, event, fields) => onLog?.({ time: toIso(clock()), level, event, ...fields }),
      signal: () =>
        AbortSignal.any([this.#closing().signal, ...(call.signal ? [call.signal] : [])]),
      projectNames: (project, places) =>
        this.#host.namesOf(project, { places, sql: this.#backend.sql, locate, notice }),
      ...this.#backend.access({ plugin, caller, operation, contextOf }),
    };
  }
}
