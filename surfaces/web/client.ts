import { fail, messageOf, RecallError } from "../../schemas/errors.js";
import { HEADERS, REFUSED, routeOf } from "../http/protocol.js";
import type { DefaultOperation, InputOf, OutputOf } from "../library/recall.js";

const TIMEOUT_MS = 10_000;

export type OperationName = DefaultOperation["name"];

export interface Identity {
  actor: string;
  role: string;
  /** Where a write goes unless it says. */
  project?: string;
  projects?: string[];
  operations: string[];
}

export function isUnauthorized(error: unknown): boolean {
  return error instanceof RecallError && error.code === "unauthorized";
}

/** Paths are relative, so that a proxy may serve the page under one of its own. */
async function request<Body>(path: string, init: RequestInit): Promise<Body> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const lost = (cause: string): never => fail("server_unavailable", `The server ${cause}.`);
  const cutOff = (): never => lost(signal.aborted ? "did not answer in time" : "cannot be reached");

  const response = await fetch(path, { ...init, signal, redirect: "error" }).catch(cutOff);

  // A proxy's login page comes with 200, and must not pass for a result.
  if (!response.headers.has(HEADERS.version)) {
    lost(`cannot be reached: something else answered ${response.status}`);
  }

  const body = await response.json().catch(cutOff);
  if (response.ok || response.status === REFUSED) return body;

  throw new RecallError(body.error);
}

/** Trades the one-time code of `recall ui` for its token. */
export async function redeem(code: string): Promise<string> {
  const path = `session?${new URLSearchParams({ code })}`;

  return (await request<{ token: string }>(path, { method: "POST" })).token;
}

export class Client {
  readonly #headers: Record<string, string>;
  readonly #onRefused: (message: string) => void;

  /** `onRefused` hears when the token is not, or no longer, good. */
  constructor(token: string, onRefused: (message: string) => void) {
    this.#headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    this.#onRefused = onRefused;
  }

  identify(): Promise<Identity> {
    return this.#request("session", {});
  }

  call<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    const body = JSON.stringify(input);

    return this.#request(`.${routeOf(name)}`, { method: "POST", body });
  }

  stream(signal: AbortSignal): Promise<Response> {
    return fetch("stream", { headers: this.#headers, signal, redirect: "error" });
  }

  async #request<Body>(path: string, init: RequestInit): Promise<Body> {
    try {
      return await request(path, { ...init, headers: this.#headers });
    } catch (error) {
      if (isUnauthorized(error)) this.#onRefused(messageOf(error));
      throw error;
    }
  }
}
