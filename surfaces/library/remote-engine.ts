import { randomUUID } from "node:crypto";
import {
  barOf,
  type CallOptions,
  type Context,
  type KernelOptions,
  namesOf,
  type Plugin,
  type RegisteredOperation,
  staysLocal,
  withCheckout,
} from "../../kernel/index.js";
import {
  type Caller,
  type ExtensionPoint,
  fail,
  isObject,
  parse,
  RecallError,
  toIso,
} from "../../schemas/index.js";
import { callServer, type ServerAccess } from "./remote.js";
import { projectOf } from "./repository.js";

/**
 * Stands where the kernel would, for a store on a server. An operation that works on this
 * machine's files runs here, and reaches the store only by calling others.
 */
export class RemoteEngine {
  readonly operations: RegisteredOperation[];
  readonly #access: ServerAccess;
  readonly #plugins: readonly Plugin[];
  readonly #onLog: KernelOptions["onLog"];
  readonly #cwd: string;
  readonly #closer = new AbortController();
  readonly #running = new Set<Promise<unknown>>();

  constructor(
    access: ServerAccess,
    plugins: readonly Plugin[],
    { cwd, onLog }: Pick<KernelOptions, "onLog"> & { cwd: string },
  ) {
    this.#cwd = cwd;
    this.#access = access;
    this.#plugins = plugins;
    this.#onLog = onLog;
    this.operations = plugins.flatMap(({ name, operations = [] }) =>
      operations.map((operation) => ({ ...operation, plugin: name })),
    );
  }

  async call(
    name: string,
    input: unknown,
    caller: Caller,
    options: CallOptions = {},
  ): Promise<unknown> {
    const running = this.#dispatch(name, input, caller, options, options.signal);
    this.#running.add(running);

    try {
      return await running;
    } catch (error) {
      throw RecallError.from(error);
    } finally {
      this.#running.delete(running);
    }
  }

  async close(): Promise<void> {
    this.#closer.abort();
    await Promise.allSettled(this.#running);

    for (const plugin of this.#plugins.toReversed()) await plugin.close?.();
  }

  /** `abandon` cuts a request short. One made on the way is not: a stopping worker still reports. */
  async #dispatch(
    name: string,
    input: unknown,
    caller: Caller,
    options: CallOptions,
    abandon?: AbortSignal,
  ): Promise<unknown> {
    const operation = this.operations.find((known) => known.name === name);

    if (!operation || !staysLocal(operation)) {
      const given = await withCheckout(operation, input, this.#context(name, caller, options));
      const result = await callServer(this.#access, name, given, caller, abandon);

      // The server keeps its file's path to itself.
      return isObject(result) && "db" in result ? { ...result, db: this.#access.url.href } : result;
    }

    const bar = barOf(operation, caller);
    if (bar) fail("forbidden", `\`${name}\` ${bar}.`);

    return operation.run(
      parse(operation.input(), input ?? {}),
      this.#context(name, caller, options),
    );
  }

  #context(operation: string, caller: Caller, options: CallOptions): Context {
    const { url, onNotice } = this.#access;
    const needsFile = (): never =>
      fail("usage", `\`${operation}\` needs the store's own file, and this store is on a server.`, {
        remedy: "Run it on the server's machine, or name a local store with --db.",
      });

    const context: Context = {
      caller,
      config: undefined,
      cwd: this.#cwd,
      now: Date.now,
      newId: randomUUID,
      read: needsFile,
      admit: needsFile,
      prepare: needsFile,
      transaction: needsFile,
      extensions: (point) => this.#extensions(point, context),
      call: (name, input) => this.#dispatch(name, input, caller, options),
      operations: () => this.operations,
      notice: (message) => onNotice?.(message),
      log: (level, event, fields) =>
        this.#onLog?.({ time: toIso(Date.now()), level, event, ...fields }),
      signal: () =>
        AbortSignal.any([this.#closer.signal, ...(options.signal ? [options.signal] : [])]),
      locate: (folder) => ({ project: projectOf(folder), db: url.href }),
      projectNames: (project, places) =>
        namesOf(project, this.#plugins, { places, locate: context.locate, notice: context.notice }),
      plugins: this.#plugins,
      server: url.href,
      store: {
        get path() {
          return needsFile();
        },
        tryWrite: () => false,
        loadExtension: needsFile,
        rebuild: needsFile,
        compact: needsFile,
        backUp: needsFile,
        backups: needsFile,
      },
    };

    return context;
  }

  #extensions<Value>(point: ExtensionPoint<Value>, context: Context): Promise<Value[]> {
    const loading = this.#plugins
      .flatMap(({ contributions = [] }) => contributions)
      .filter((contribution) => contribution.point === point.name)
      // `contribute` checked the value against this point's type.
      .map(async ({ load }) => (await load(context)) as Value);

    return Promise.all(loading);
  }
}
