import { newSecret } from "../../plugins/admin/index.js";
import { type Caller, digestOf } from "../../schemas/index.js";
import type { Holder } from "./doorkeeper.js";

/** Digests are compared, so that the time taken says nothing of the secret. */
function same(sent: unknown, secret: string): boolean {
  return digestOf(String(sent)) === digestOf(secret);
}

/** The token of `recall ui`. It is stored nowhere, and ends with the process. */
export class GuestPass {
  readonly #token = newSecret();
  readonly #holder: Holder;
  /** What a browser is started with shows in the process list, so this is good only once. */
  #code: string | undefined = newSecret();

  constructor({ actor, role, project }: Caller) {
    this.#holder = { id: "guest", actor, role, home: project, status: "active" };
  }

  readonly holderOf = (secret: string): Holder | undefined =>
    same(secret, this.#token) ? this.#holder : undefined;

  readonly redeem = (code: unknown): string | undefined => {
    if (this.#code === undefined || !same(code, this.#code)) return undefined;

    this.#code = undefined;

    return this.#token;
  };

  links(url: string): { lasting: string; once: string } {
    return { lasting: `${url}/#token=${this.#token}`, once: `${url}/#code=${this.#code}` };
  }
}
