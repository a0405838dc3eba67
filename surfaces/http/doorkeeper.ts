import type { HonoRequest } from "hono";
import type { Runner } from "../../plugins/admin/index.js";
import {
  type Caller,
  demandProject,
  fail,
  issue,
  narrowed,
  PERMISSIONS,
  type Permission,
  parse,
  projectSchema,
  RecallError,
} from "../../schemas/index.js";
import type { Recall } from "../library/recall.js";
import { HEADERS } from "./protocol.js";
import { RateLimit } from "./rate-limit.js";

const FAILURES_PER_SECOND = 20;

/** `home` is the project of the folder that `recall ui` was started in. */
export type Holder = Pick<Runner, "id" | "actor" | "role" | "status"> &
  Partial<Runner> & { home?: string };

export class TooManyRequests extends RecallError {
  readonly waitSeconds: number;

  constructor(message: string, waitSeconds: number) {
    super(issue("rate_limited", message));
    this.waitSeconds = waitSeconds;
  }
}

function secretOf(request: HonoRequest): string | undefined {
  return /^bearer +(\S+)$/i.exec(request.header("authorization") ?? "")?.[1];
}

function defaultProject(request: HonoRequest, { projects, home }: Holder): string | undefined {
  const sent = request.header(HEADERS.defaultProject);

  // A CI job's checkout may go by another name than the one project that its token has.
  if (projects?.length === 1) return projects[0];
  if (sent === undefined) return home;

  try {
    return parse(projectSchema, decodeURIComponent(sent));
  } catch {
    return fail("invalid_input", `${HEADERS.defaultProject} is not a percent-encoded project.`);
  }
}

function permissionsOf(request: HonoRequest): readonly Permission[] {
  const asked = request.header(HEADERS.permissions)?.split(/\s*,\s*/);

  return PERMISSIONS.filter((permission) => asked?.includes(permission) ?? true);
}

/** Turns a request into a caller. The actor comes from the token alone. */
export class Doorkeeper {
  readonly #recall: Recall;
  readonly #guest: ((secret: string) => Holder | undefined) | undefined;
  readonly #requests: RateLimit;
  readonly #failures = new RateLimit(FAILURES_PER_SECOND);

  constructor(recall: Recall, perSecond: number, guest?: (secret: string) => Holder | undefined) {
    this.#recall = recall;
    this.#guest = guest;
    this.#requests = new RateLimit(perSecond);
  }

  /** Asked of the store each time, so that a revocation by any process holds at once. */
  async #holderOf(request: HonoRequest): Promise<Holder | undefined> {
    const token = secretOf(request);
    if (token === undefined) return undefined;

    // A JWT has dots, and none of our own tokens has.
    if (token.includes(".")) return this.#recall.call("oidc.identify", { token });

    return (
      this.#guest?.(token) ?? (await this.#recall.call("token.identify", { token })) ?? undefined
    );
  }

  /** For a request that has lasted since it was admitted: a stream, or a slow body. */
  async readmit(request: HonoRequest): Promise<void> {
    const status = (await this.#holderOf(request))?.status ?? "revoked";
    if (status !== "active") fail("unauthorized", `The token is ${status}.`);
  }

  /** Only failures count against an address, since behind a proxy everybody shares one. */
  #countFailure(address: string): void {
    const wait = this.#failures.take(address);
    if (wait > 0) throw new TooManyRequests("Too many requests had no valid token.", wait);
  }

  async admit(request: HonoRequest, address: string): Promise<Caller> {
    const holder = await this.#holderOf(request).catch((error) => {
      if (RecallError.from(error).code === "unauthorized") this.#countFailure(address);
      throw error;
    });

    if (holder?.status !== "active") {
      this.#countFailure(address);

      const cause = holder
        ? `is ${holder.status}`
        : secretOf(request)
          ? "is not known"
          : "is missing";
      fail("unauthorized", `The token ${cause}.`);
    }

    const wait = this.#requests.take(holder.id);
    if (wait > 0) throw new TooManyRequests("This token has sent too many requests.", wait);

    const { id, actor, role, projects, checks, branch, job } = holder;
    const named = request.query("project");
    const caller: Caller = {
      actor,
      ...narrowed({ role }, permissionsOf(request)),
      projects,
      checks,
      branch,
      job,
      tokenId: id,
      project:
        named === undefined
          ? defaultProject(request, holder)
          : parse(projectSchema, named, "project"),
      scoped: named !== undefined,
      remote: true,
    };
    if (caller.scoped && caller.project) demandProject(caller, caller.project);

    return caller;
  }
}
