import type { Caller } from "../../schemas/caller.js";
import type {
  ExtensionPoint,
  Issue,
  Manifest,
  Outcome,
  Sql,
  Write,
  WriteInput,
  WriteType,
} from "../../schemas/index.js";
import type { ChainLink } from "../../schemas/journal/chain.js";
import type { Entry } from "../../schemas/journal/entry.js";
import type { Adoption } from "../admission/adopt.js";
import type { Prepared } from "../admission/chain.js";
import type { Graph, View } from "../graph/graph.js";
import type { Effects } from "../graph/projection.js";
import type { Backup } from "../store/backup.js";
import type { Operation, RegisteredOperation } from "./operation.js";

type MaybePromise<Value> = Value | Promise<Value>;

/** A validator's or a guard's answer. No answer allows the write. */
export interface Decision extends Omit<Partial<Issue>, "hook"> {
  decision: "allow" | "warn" | "hold" | "deny";
}

export interface HookContext extends Pick<Context, "caller" | "config" | "now" | "read"> {
  /** The actor that the write will be recorded under. */
  actor: string;
  /** The earlier rows of the same batch. They are not in the graph yet. */
  earlier: readonly Write[];
  extensions: Context["extensions"];
}

export interface HookOptions {
  /** Lower runs first. Default 0; ties go by the order of the plugins. */
  order?: number;
  /** Default 2,000. */
  timeoutMs?: number;
  /** When the hook throws or is late, `closed` (the default) refuses the write; `open` warns. */
  onFailure?: "closed" | "open";
}

interface HookBase extends HookOptions {
  name: string;
  /** The kinds of write that it sees. Default: all. */
  types?: WriteType[];
}

export interface MutateHook extends HookBase {
  phase: "mutate";
  /** Returns a changed copy of the write, which is parsed again, or nothing. */
  run(write: Write, context: HookContext): MaybePromise<Write | undefined>;
}

export interface ValidateHook extends HookBase {
  phase: "validate";
  run(write: Write, context: HookContext): MaybePromise<Decision | Decision[] | undefined>;
}

export type Hook = MutateHook | ValidateHook;

export interface HostedHook {
  /** The plugin that results name. */
  owner: string;
  hook: Hook;
  settings: PluginSettings;
}

/** A write as it has just been applied, under the lock and before the commit. */
export interface AppliedChange {
  entry: Entry;
  effects: Effects;
  caller: Caller;
  /** The journal's head before the entry's batch. No reader sees a state in between. */
  after: number;
  /** The whole graph with the change in it, whatever projects the caller is limited to. */
  graph: Graph;
}

/** The part of a plugin that takes part in writes. A process that only reads never loads it. */
export interface WritePath {
  /** Run before the transaction, and may be async. */
  hooks?: Hook[];
  /** For a plugin that runs hooks on behalf of others. It is asked before every batch. */
  hostedHooks?(context: Context): MaybePromise<HostedHook[]>;
  /**
   * Judges a change by its effects, whichever operation caused it. Synchronous, under the lock.
   * A `hold` does not apply to a caller who may review, nor to a write that was approved.
   */
  guard?(change: AppliedChange): Decision | undefined;
  /** Keeps operational tables in step with a change that passed. A rebuild does not repeat it. */
  applied?(change: AppliedChange): void;
  /** Updates the plugin's index from one entry. It must depend on nothing but the journal. */
  project?(entry: Entry, sql: Sql): void;
  /** Empties that index before a rebuild. */
  reset?(sql: Sql): void;
  /** Drops what deleted rows leave behind in the index. Runs before the file is rewritten. */
  compact?(sql: Sql): void;
}

export interface Contribution {
  point: string;
  load(context: Context): MaybePromise<unknown>;
}

/** `load` gets the contributing plugin's own context, for the caller of the moment. */
export function contribute<Value>(
  point: ExtensionPoint<Value>,
  load: (context: Context) => MaybePromise<NoInfer<Value>>,
): Contribution {
  return { point: point.name, load };
}

/** Where something was written: its project, and its folder if that is known. */
export interface Place {
  project: string;
  cwd?: string;
}

export interface ProjectLookup extends Pick<Context, "locate" | "notice"> {
  /** The places to choose from, if they are not those of the store's cells. */
  places?: readonly Place[];
  /** Missing where the store is on a server. */
  sql?: Sql;
}

export interface Plugin<Operations extends readonly Operation[] = readonly Operation[]>
  extends Manifest {
  /**
   * The jobs of a large plugin. Each keeps its own name for its tables, slots, hooks, tools and
   * settings. A part goes off with the plugin, or with something that it requires.
   */
  parts?: readonly Plugin[];
  /** SQL scripts for the plugin's own tables, numbered by position. Append only. */
  migrations?: readonly string[];
  operations?: Operations;
  contributions?: Contribution[];
  writePath?(): MaybePromise<WritePath>;
  /** Other names that belong to a project, such as a moved folder's. Every scoped read asks. */
  projectNames?(project: string, lookup: ProjectLookup): string[];
  /** Releases what the plugin holds, such as a child process. */
  close?(): MaybePromise<void>;
}

export type OperationsOf<Plugins extends readonly Plugin[]> = NonNullable<
  Plugins[number]["operations"]
>[number];

export function definePlugin<
  const Operations extends readonly Operation[] = [],
  const Parts extends readonly Plugin[] = [],
>(
  plugin: Plugin<Operations> & { parts?: Parts },
): Plugin<readonly (Operations[number] | OperationsOf<Parts>)[]> {
  return plugin;
}

/** A project's own name, and those that the plugins know it by. */
export function namesOf(
  project: string,
  plugins: readonly Plugin[],
  lookup: ProjectLookup,
): string[] {
  const others = plugins.flatMap((plugin) => plugin.projectNames?.(project, lookup) ?? []);

  return [...new Set([project, ...others])];
}

/** The operator's say over one plugin. It overrides what the plugin's hooks ask for. */
export interface PluginSettings extends HookOptions {
  enabled?: boolean;
  /** Its hooks only warn of what they would have done. */
  reportOnly?: boolean;
  config?: unknown;
}

export interface AdmitOptions {
  /** Write under another identity, such as `program:<id>`. */
  as?: Caller;
  /** Whose slot names these are. Default: the actor's, within the cell's project. */
  slotScope?: "actor" | "plugin";
  /** Take the whole path, and commit nothing. */
  dryRun?: boolean;
}

export interface Transaction {
  sql: Sql;
  /** The graph with this transaction's writes so far. */
  graph(view?: View): Graph;
  /** All or nothing. A refusal is in the outcomes, and does not end the transaction. */
  commit(prepared: Prepared): Outcome[];
  /** Merges another store's journal, which the plugin must have checked. It needs an admin. */
  adopt(links: Iterable<ChainLink>, caller: Caller): Adoption;
  /** `store.rebuild` within this transaction, so that its result can be compared or undone. */
  rebuild(): void;
}

export interface LogRecord {
  time: string;
  level: "info" | "warn" | "error";
  event: string;
  [field: string]: unknown;
}

/** All that a plugin's code is given. First-party plugins get nothing more. */
export interface Context {
  caller: Caller;
  config: unknown;
  /** The folder that the store was opened from. */
  cwd: string;
  now(): number;
  newId(): string;
  /** Runs `body` on one snapshot. `project` overrides the caller's default scope. */
  read<Result>(body: (graph: Graph) => Result, view?: View & { project?: string }): Result;
  /** Takes writes through the whole gate as one batch. */
  admit(writes: WriteInput[], options?: AdmitOptions): Promise<Outcome[]>;
  /** The first half of `admit`, for writes that must commit together with a plugin's own rows. */
  prepare(writes: WriteInput[], options?: AdmitOptions): Promise<Prepared>;
  transaction<Result>(body: (transaction: Transaction) => Result): Promise<Result>;
  /** What the enabled plugins contribute to a point, in their order. */
  extensions<Value>(point: ExtensionPoint<Value>): Promise<Value[]>;
  /** Runs another operation, as the same caller unless `as` names another. */
  call(name: string, input?: unknown, options?: { as?: Caller }): Promise<unknown>;
  operations(): RegisteredOperation[];
  /** Tells the user something that is not part of the result. */
  notice(message: string): void;
  /** One structured line about work in the background. Never put a secret in it. */
  log(level: LogRecord["level"], event: string, fields?: Record<string, unknown>): void;
  /** Aborted when the caller gives up or the store is closing. Long work must watch it. */
  signal(): AbortSignal;
  /** The project of a folder on this machine, and the store that a command run there would use. */
  locate(folder: string): { project: string; db: string };
  /** What a filter by the project covers: its names, and the folders of `places` that are in it. */
  projectNames(project: string, places?: readonly Place[]): string[];
  plugins: readonly Manifest[];
  /** The URL of the server that holds the store. A `local` operation then reaches it only by `call`. */
  server?: string;
  store: {
    path: string;
    /**
     * For counts that a read keeps in the plugin's own tables. It waits for neither the lock nor
     * the disk, so a power cut may lose the change. False if the store cannot be written just now.
     */
    tryWrite(body: (sql: Sql) => void): boolean;
    /** Loads a SQLite extension, for its functions. The store must still open without it. */
    loadExtension(file: string): void;
    /** Computes every derived table again from the journal. */
    rebuild(): Promise<void>;
    /** Leaves no deleted text in the file or its WAL. False if an open reader prevented that. */
    compact(): Promise<boolean>;
    /** Copies the store to a new file, by default in a folder beside it. */
    backUp(path?: string): Promise<Backup>;
    backups(): Backup[];
  };
}
