// Litestream, as a process that copies when it is asked to, and as a command that restores.
import { once } from "node:events";
import { existsSync, lstatSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { type Child, fail, runProcess, startProcess, toIso } from "../../sdk/index.js";
import { causeOf } from "./buckets/bucket.js";
import { CHECKPOINT_FRAMES } from "./wal-guard.js";

const SETTINGS = "litestream.json";
const LEAST_VERSION = "0.5.10";
const REMEDY = `Install Litestream ${LEAST_VERSION} or later on PATH, from litestream.io or conda-forge.`;

/** Ends its group when its input closes, which happens even if we are killed. */
const TIED_TO_US = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@"';

const answerSchema = z.union([
  z.object({ error: z.string() }),
  z.object({ txid: z.int(), replicated_txid: z.int() }),
]);

export interface Copying {
  db: string;
  /** Litestream's settings for one generation's folder. */
  replica: object;
  /** A private folder for its settings and its socket. */
  folder: string;
}

function writeSettings(folder: string, settings: object): string[] {
  const path = join(folder, SETTINGS);
  writeFileSync(path, JSON.stringify(settings), { mode: 0o600 });

  return ["-config", path, "-no-expand-env"];
}

/** The key is for Recall alone. Litestream fails with AWS_CA_BUNDLE, and takes Go's name for it. */
function environment(): NodeJS.ProcessEnv {
  const { RECALL_REPLICA_KEY: _, AWS_CA_BUNDLE, ...others } = process.env;

  return { SSL_CERT_FILE: AWS_CA_BUNDLE, ...others };
}

export async function demandLitestream(signal: AbortSignal): Promise<void> {
  const { log, problem } = await runProcess(["litestream", "version"], { cwd: ".", signal });
  const [version] = /\d+\.\d+\.\d+/.exec(log) ?? [];
  const cause = problem ?? `is version ${version ?? "unknown"}`;

  if (!version || version.localeCompare(LEAST_VERSION, "en", { numeric: true }) < 0)
    fail("replica_unavailable", `A replica needs litestream, which ${cause}.`, { remedy: REMEDY });
}

/**
 * The store's path for Litestream, which looks for the WAL beside a link and not its target. It also
 * puts the path in a URI as it is, and could so lock some other file than the one that it copies.
 */
export function copiedPath(db: string): string {
  const path = existsSync(db) && lstatSync(db).isSymbolicLink() ? realpathSync(db) : db;

  return /[?#]|%[\da-f]{2}/i.test(path)
    ? fail("usage", `Litestream cannot copy ${path}, since it has a ?, a # or a % in it.`, {
        field: "db",
        remedy: "Move the store, or name it through a link to its folder.",
      })
    : path;
}

/** A restore that was killed leaves its draft beside the store, where no purge would reach it. */
export function clearDownloads(db: string): void {
  for (const name of existsSync(dirname(db)) ? readdirSync(dirname(db)) : []) {
    const folder = join(dirname(db), name);

    if (name.startsWith(".recall-") && existsSync(join(folder, SETTINGS)))
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function download(
  { db, replica, folder }: Copying,
  at: number | undefined,
  signal: AbortSignal,
): Promise<void> {
  const settings = writeSettings(folder, { dbs: [{ path: db, replica }] });
  const until = at === undefined ? [] : ["-timestamp", toIso(at)];
  const { exitCode, problem, log } = await runProcess(
    ["litestream", "restore", ...settings, ...until, db],
    { cwd: folder, env: environment(), signal },
  );
  const cause = problem ?? /error="?(.*?)"?$/m.exec(log)?.[1] ?? log.trim();

  if (exitCode !== 0)
    fail("replica_unavailable", `Litestream could not restore the replica (${causeOf(cause)}).`);
}

export class Litestream {
  readonly #db: string;
  readonly #socket: string;
  readonly #child: Child;
  /** Its copies of pages that wait to be sent. They hold text, so none outlives it. */
  readonly #spool: string;
  #hasEnded = false;

  private constructor(db: string, socket: string, spool: string, child: Child) {
    this.#db = db;
    this.#socket = socket;
    this.#spool = spool;
    this.#child = child;
    void child.ended.then(() => {
      this.#hasEnded = true;
    });
  }

  static async start(
    { db, replica, folder }: Copying,
    spool: string,
    onProblem: (line: string) => void,
  ): Promise<Litestream> {
    const socket = join(folder, "litestream");
    const settings = writeSettings(folder, {
      socket: { enabled: true, path: socket },
      logging: { level: "warn", stderr: true },
      // It takes one each midnight. With its own 24h it may then delete the day before, which `--at` needs.
      snapshot: { retention: "25h" },
      dbs: [
        {
          path: db,
          "meta-path": spool,
          // It acts only when it is asked, and never waits for the lock. See `wal-guard.ts`.
          "monitor-interval": "0s",
          "checkpoint-interval": "0s",
          "busy-timeout": "1ms",
          "min-checkpoint-page-count": CHECKPOINT_FRAMES,
          "truncate-page-n": 0,
          replica: { ...replica, "sync-interval": "24h" },
        },
      ],
    });

    for (const path of [socket, spool]) rmSync(path, { recursive: true, force: true });

    const child = await startProcess(
      ["sh", "-c", TIED_TO_US, "sh", "litestream", "replicate", ...settings],
      { cwd: folder, env: environment(), piped: true },
    );

    for (const input of [child.stdout, child.stderr])
      createInterface({ input }).on("line", (line) => onProblem(causeOf(line)));

    return new Litestream(db, socket, spool, child);
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** Copies what has been committed to its spool, and with `send` to the replica too. */
  async sync(send: boolean): Promise<void> {
    // A call's time limit, once it is over, also ends the read that Litestream keeps open.
    const body = JSON.stringify({ path: this.#db, wait: send, timeout: -1 });
    const asking = request({
      socketPath: this.#socket,
      method: "POST",
      path: "/sync",
      agent: false,
    });
    const [response] = await once(asking.end(body), "response");
    const answer = answerSchema.parse(await json(response));

    if ("error" in answer) throw new Error(answer.error);
    if (answer.txid === 0) throw new Error("it has not found the store");
  }

  async kill(): Promise<void> {
    this.#child.stop("was stopped");
    await this.#child.ended;
    rmSync(this.#spool, { recursive: true, force: true });
  }
}
