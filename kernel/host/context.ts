// An operation runs with a context, and a context runs operations.

import type * as z from "zod";
import type {
  Audience,
  Block,
  Caller,
  ChainLink,
  Issue,
  Json,
  Manifest,
  Outcome,
  RecordData,
  Sql,
  SurfaceHints,
  WriteInput,
} from "../../schemas/index.js";
import type { Adoption } from "../admission/adopt.js";
import type { Prepared, Screened } from "../admission/handles.js";
import type { ReadContext } from "../admission/hooks.js";
import type { Graph, View } from "../graph/graph.js";
import type { Backup } from "../store/backup.js";

/**
 * One thing that a caller can do, declared once for every surface. Schemas and the handler come
 * from functions, so a command pays only for the operation that it runs.
 */
export interface Operation<
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> extends Audience,
    SurfaceHints<z.output<Output>> {
  /** Dots make command groups: `cell.show` is `recall cell show`. */
  name: Name;
  summary: string;
  description?: string;
  access: "read" | "write";
  /** What one call needs of the store, where that is less than `access`. The CLI opens no more. */
  storeAccess?(input: Partial<z.input<Input>>): "none" | "read" | "write";
  input(): Input;
  output(): Output;
  /**
   * Adds what the caller's own checkout says to the input, before it is validated or sent to a
   * server. What only this supplies is listed in `cli.withoutFlag`, and is no argument of a tool.
   */
  fromCheckout?(input: Record<string, unknown>, context: Context): Promise<Record<string, unknown>>;
  run(input: z.output<Input>, context: Context): z.output<Output> | Promise<z.output<Output>>;
  /** Why a well-formed result is still a no, such as a refusal or a closed gate. */
  failure?(output: z.output<Output>): Pick<Issue, "code"> | undefined;
  /** A step of other operations or of a client. It is no command and no tool. */
  internal?: true;
  view?(output: z.output<Output>): Block[] | Promise<Block[]>;
}

export type RegisteredOperation = Operation & { plugin: string };

/** Where something was written: its project, and its folder if that is known. */
export interface Place {
  project: string;
  cwd?: string;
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
  /** For the plugin's own tables. */
  sql: Sql;
  /** The graph with this transaction's writes so far. */
  graph(view?: View): Graph;
  /** All or nothing. A refusal is in the outcomes, and does not end the transaction. */
  commit(prepared: Prepared): Outcome[];
  /** Merges the journal that was screened, whose seals the plugin must have checked. */
  adopt(screened: Screened, links: Iterable<ChainLink>): Adoption;
  /**
   * Journals a change to what is enforced or who is told. No hook is asked. Pass no secret. What a
   * rule must find, also after a purge or in an audit bundle, goes in `kept`.
   */
  notePolicy(
    change: string,
    details: Record<string, Json | undefined>,
    kept?: Pick<RecordData, "links" | "facts">,
  ): void;
  /** Computes every derived table again from the journal. */
  rebuild(): void;
}

export interface LogRecord {
  time: string;
  level: "info" | "warn" | "error";
  event: string;
  [field: string]: unknown;
}

/** One that has tables in the store, and is disabled or removed. */
export interface AbsentPlugin {
  name: string;
  /** The last journal entry that it saw. */
  position: number;
}

/** All that a plugin's code is given. First-party plugins get nothing more. */
export interface Context extends ReadContext {
  /** The folder that the store was opened from. */
  cwd: string;
  newId(): string;
  /** Takes writes through the whole gate as one batch. */
  admit(writes: WriteInput[], options?: AdmitOptions): Promise<Outcome[]>;
  /** The first half of `admit`, for writes that must commit together with a plugin's own rows. */
  prepare(writes: WriteInput[], options?: AdmitOptions): Promise<Prepared>;
  /** `prepare` for another store's journal. It needs an admin, and throws if a hook refuses. */
  screen(links: Iterable<ChainLink>): Promise<Screened>;
  transaction<Result>(body: (transaction: Transaction) => Result): Promise<Result>;
  /** Runs another operation, as the same caller unless `as` names another. */
  call(name: string, input?: unknown, options?: { as?: Caller }): Promise<unknown>;
  /** Runs an operation on another store's file, such as a copy that is being restored. For a local admin. */
  callOn(store: string, name: string, input?: unknown): Promise<unknown>;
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
  /** The plugins and parts that are on. */
  plugins: readonly (Manifest & { partOf?: string })[];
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
    /** Leaves no deleted text in the file or its WAL. False if an open reader prevented that. */
    compact(): Promise<boolean>;
    /** Copies the store to a new file, by default beside it. Purges name it by where it `goesTo`. */
    backUp(path?: string, goesTo?: string): Promise<Backup>;
    backups(): Backup[];
    absentPlugins(): AbsentPlugin[];
  };
}
