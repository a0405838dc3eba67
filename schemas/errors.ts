import type { Issue } from "./issue.js";

interface CatalogueEntry {
  /** 1: Recall understood and said no. 2: it could not run. */
  exit: 1 | 2;
  remedy: string;
  retryable?: true;
}

/** Every error code that Recall itself raises. Codes are stable; messages are not. */
export const ERRORS = {
  invalid_input: { exit: 1, remedy: "Correct the field and send it again." },
  invalid_json: { exit: 1, remedy: "Send one JSON value or JSON Lines, saved as UTF-8." },
  limit_exceeded: { exit: 1, remedy: "Split the input, or link to the large part instead." },
  not_found: { exit: 1, remedy: "Check the reference, and that this is the right store." },
  ambiguous_ref: { exit: 1, remedy: "Use more characters of the id." },
  forbidden: { exit: 1, remedy: "Ask an admin to do it, or for a role that may." },
  unauthorized: { exit: 2, remedy: "Set RECALL_TOKEN to a token from `recall token create`." },
  reserved_actor: { exit: 1, remedy: "Use a name that starts with neither prefix." },
  id_conflict: { exit: 1, remedy: "Use a new id, and list the old cell under `supersedes`." },
  name_taken: { exit: 1, remedy: "Choose another name, or update the one that has it." },
  already_superseded: { exit: 1, remedy: "Read the newer cell, and supersede that if need be." },
  conflict: { exit: 1, remedy: "Read it again, then repeat the change if it still applies." },
  irreversible: { exit: 1, remedy: "Admit the content again as a new cell." },
  secret_refused: {
    exit: 1,
    remedy: "Keep the value in `recall secrets` and write its name here.",
  },
  wrong_password: { exit: 1, remedy: "Try again. A lost password cannot be recovered." },
  denied: { exit: 1, remedy: "Change the write as the hook asks." },
  batch_refused: { exit: 1, remedy: "Correct the refused rows and send the whole batch again." },
  program_disabled: { exit: 1, remedy: "Turn it on with `recall program enable`." },
  program_loop: { exit: 1, remedy: "Take a target or a member out of the loop." },
  dirty_tree: { exit: 1, remedy: "Commit, stash or ignore those files." },
  not_head: { exit: 1, remedy: "Check the commit out first." },
  verdict_held: { exit: 1, remedy: "It counts once it is approved: see `recall review list`." },
  not_finite: {
    exit: 1,
    remedy: "Replace or leave out that value: only finite numbers are taken.",
  },
  dimension_mismatch: { exit: 1, remedy: "Make the sizes agree: see `recall solver show`." },
  infeasible: { exit: 1, remedy: "Loosen or drop a constraint." },
  unbounded: { exit: 1, remedy: "Add the bound or the constraint that is missing." },
  not_converged: { exit: 1, remedy: "Allow more iterations or a wider tolerance, or rescale." },
  result_refuted: {
    exit: 1,
    remedy: "Use another solver, and report this to the solver's author.",
  },
  result_unverified: { exit: 1, remedy: "Rescale the problem, or use another solver." },
  file_broken: { exit: 1, remedy: "Nothing was changed. Get a whole, unedited copy of the file." },
  usage: { exit: 2, remedy: "Run the command with --help." },
  file_unreadable: { exit: 2, remedy: "Check the path and its permissions." },
  file_unwritable: { exit: 2, remedy: "Check the path, its permissions and the disk." },
  git_failed: { exit: 2, remedy: "Install git, and run this inside a repository." },
  language_server_failed: {
    exit: 2,
    remedy: "Install or mend the server. The last graph is unchanged.",
  },
  hook_failed: { exit: 2, remedy: "Mend the plugin, or turn it off with `recall plugin disable`." },
  plugin_invalid: {
    exit: 2,
    remedy: "Mend the plugin, or turn it off with `recall plugin disable`.",
  },
  store_busy: { exit: 2, remedy: "Nothing was written. Try again.", retryable: true },
  store_read_only: { exit: 2, remedy: "Make the store and its folder writable." },
  store_full: { exit: 2, remedy: "Free some disk space and try again." },
  store_invalid: { exit: 2, remedy: "Point --db at a Recall store, or restore a backup." },
  store_too_new: { exit: 2, remedy: "Upgrade Recall." },
  store_unavailable: { exit: 2, remedy: "Check the path, its permissions and the disk." },
  replica_unavailable: {
    exit: 2,
    remedy: "Check the replica's URL, the bucket and its credentials.",
    retryable: true,
  },
  replica_in_use: { exit: 2, remedy: "Run one server for a replica. Stop the other one first." },
  replica_invalid: { exit: 2, remedy: "Name the replica of this store, or an empty path." },
  sandbox_unavailable: { exit: 2, remedy: "Run `recall doctor` to see what is missing." },
  program_failed: { exit: 2, remedy: "Mend the program; its state has not moved." },
  solver_failed: { exit: 2, remedy: "Mend the solver, or use another. Nothing was recorded." },
  solver_timeout: { exit: 2, remedy: "Allow more time, or send a smaller problem." },
  redis_unavailable: {
    exit: 2,
    remedy: "Start Redis, or leave out --redis to use the embedded driver.",
    retryable: true,
  },
  model_unavailable: { exit: 2, remedy: "Check the model with `recall embedder show`." },
  interrupted: { exit: 2, remedy: "Run it again to finish." },
  rate_limited: { exit: 2, remedy: "Nothing was done. Wait, and try again.", retryable: true },
  issuer_unavailable: {
    exit: 2,
    remedy: "Try again. The server must be able to reach the issuer in `recall oidc list`.",
    retryable: true,
  },
  server_unavailable: {
    exit: 2,
    remedy: "Check RECALL_URL and the server. Repeat a write with the same `id`: it lands once.",
    retryable: true,
  },
  internal: { exit: 2, remedy: "This is a bug in Recall or a plugin. Please report it." },
  consent_needed: {
    exit: 2,
    remedy: "Use Node 22 or later, or run `recall sandbox allow` on the store's machine.",
  },
} as const satisfies Record<string, CatalogueEntry>;

export type ErrorCode = keyof typeof ERRORS;

const catalogue: ReadonlyMap<string, CatalogueEntry> = new Map(Object.entries(ERRORS));

/** A plugin's own codes are refusals. */
export function exitCodeOf(issue: Pick<Issue, "code">): 1 | 2 {
  return catalogue.get(issue.code)?.exit ?? 1;
}

export function issue(code: ErrorCode, message: string, details: Partial<Issue> = {}): Issue {
  return { code, message, ...details, remedy: details.remedy ?? ERRORS[code].remedy };
}

const BRAND = Symbol.for("recall.error");

export class RecallError extends Error {
  /** A plugin may bring its own copy of this class, and its errors must still be recognised. */
  static override [Symbol.hasInstance](value: unknown): value is RecallError {
    return typeof value === "object" && value !== null && BRAND in value;
  }

  readonly [BRAND] = true;
  override readonly name = "RecallError";
  readonly code: string;
  readonly field: string | undefined;
  readonly remedy: string | undefined;
  readonly retryable: boolean;
  readonly issues: readonly [Issue, ...Issue[]];

  constructor(first: Issue, ...others: Issue[]) {
    super(first.message);
    this.code = first.code;
    this.field = first.field;
    this.remedy = first.remedy;
    this.retryable = catalogue.get(first.code)?.retryable ?? false;
    this.issues = [first, ...others];
  }

  static from(error: unknown): RecallError {
    if (error instanceof RecallError) return error;

    return Object.assign(new RecallError(issue("internal", messageOf(error))), { cause: error });
  }

  toJSON(): Issue & { retryable: boolean; issues?: readonly Issue[] } {
    const issues = this.issues.length > 1 ? this.issues : undefined;

    return { ...this.issues[0], retryable: this.retryable, issues };
  }
}

export function fail(code: ErrorCode, message: string, details?: Partial<Issue>): never {
  throw new RecallError(issue(code, message, details));
}

export function failIfAny([first, ...others]: readonly Issue[]): void {
  if (first) throw new RecallError(first, ...others);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const STORE_CAUSES: [RegExp, ErrorCode, string][] = [
  [/^SQLITE_(BUSY|LOCKED|PROTOCOL)/, "store_busy", "is locked by another process"],
  [/^(SQLITE_READONLY|EROFS|EACCES|EPERM)/, "store_read_only", "cannot be written"],
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, "store_full", "has no room left"],
  [/^SQLITE_(NOTADB|CORRUPT)/, "store_invalid", "is damaged or is not a database"],
  [/^(SQLITE_(IOERR|CANTOPEN|PERM)|ENOTDIR|EEXIST)/, "store_unavailable", "cannot be used"],
];

/** Names the cause of a storage failure. Any other error is returned as it is. */
export function storeError(error: unknown, path: string): unknown {
  if (!(error instanceof Error) || !("code" in error)) return error;

  for (const [pattern, code, cause] of STORE_CAUSES) {
    if (pattern.test(String(error.code))) {
      return new RecallError(issue(code, `The store ${path} ${cause} (${error.message}).`));
    }
  }

  return error;
}
