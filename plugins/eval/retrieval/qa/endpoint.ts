import { setTimeout } from "node:timers/promises";
import * as z from "zod";
import { clip, fail, isObject, oneLine, postToModel, retryAfterMs } from "../../../sdk/index.js";
import { endIfStopped } from "../benchmark.js";
import type { ChatModel } from "./settings.js";

const RETRIES = 6;
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 120_000;
const QUOTED_LENGTH = 200;

const DROPPED = ["ECONNRESET", "UND_ERR_SOCKET"];
/** `fetch` waits five minutes for a reply. */
const TIMED_OUT = ["UND_ERR_HEADERS_TIMEOUT", "UND_ERR_BODY_TIMEOUT"];
/** What is wrong is this request, such as its length, so the next one may do. */
const REFUSED = [400, 413, 422];

const choiceSchema = z.object({
  message: z.object({ content: z.string().nullish() }),
  finish_reason: z.string().nullish(),
});
const completionSchema = z.object({ choices: z.tuple([choiceSchema], choiceSchema) });

export interface Reply {
  text: string;
  /** It ended at the server's limit of tokens. */
  cutOff: boolean;
}

/** Why one question has no reply. What would go wrong for every question is thrown instead. */
export interface Problem {
  problem: string;
}

/** A try that is worth repeating. */
interface Setback {
  setback: string;
  waitMs?: number;
  rateLimited?: boolean;
}

export const RESUME = "The replies so far are saved, and the same command goes on from them.";

export class Endpoint {
  readonly #settings: ChatModel;
  readonly #notice: (message: string) => void;
  readonly #stop: AbortSignal;
  #temperature: number | undefined = 0;

  constructor(settings: ChatModel, notice: (message: string) => void, stop: AbortSignal) {
    this.#settings = settings;
    this.#notice = notice;
    this.#stop = stop;
  }

  /** A stop ends a wait, but not a request that is under way: that one is already paid for. */
  async complete(prompt: string): Promise<Reply | Problem> {
    const { model } = this.#settings;

    for (let tried = 0; ; tried += 1) {
      endIfStopped(this.#stop);

      const explain = () => this.#notice("Stopping once the reply that is on its way is saved.");
      this.#stop.addEventListener("abort", explain);

      const outcome = await this.#tryOnce(prompt).finally(() =>
        this.#stop.removeEventListener("abort", explain),
      );
      if (!("setback" in outcome)) return outcome;

      const { setback, rateLimited, waitMs = FIRST_WAIT_MS * 2 ** tried } = outcome;

      if (waitMs > LONGEST_WAIT_MS) this.#halt(`${setback}, and asks for a long wait`, "Wait.");
      if (tried === RETRIES && rateLimited) this.#halt(`${setback} to every try`, "Wait.");
      if (tried === RETRIES) return { problem: `${model} ${setback}` };

      this.#notice(`${model} ${setback}. Trying again in ${Math.ceil(waitMs / 1000)} s.`);
      await setTimeout(waitMs, undefined, { signal: this.#stop }).catch(() => undefined);
    }
  }

  async #tryOnce(prompt: string): Promise<Reply | Problem | Setback> {
    const { model } = this.#settings;
    // An API refuses half of a surrogate pair.
    const messages = [{ role: "user", content: Buffer.from(prompt).toString() }];
    let response: Response;
    let body: string;

    try {
      response = await postToModel(this.#settings, {
        model,
        messages,
        temperature: this.#temperature,
        stream: false,
      });
      body = await response.text();
    } catch (error) {
      const cause = isObject(error) && isObject(error.cause) ? error.cause : {};
      const code = typeof cause.code === "string" ? cause.code : "no connection";

      if (DROPPED.includes(code)) return { setback: "dropped the connection" };
      if (TIMED_OUT.includes(code)) return { problem: `${model} did not reply in five minutes` };

      this.#halt(`cannot be reached (${code})`, "Check the URL and the server.");
    }

    return response.ok ? this.#replyIn(body) : this.#refusal(response, body);
  }

  #replyIn(body: string): Reply | Problem {
    const { model } = this.#settings;
    let choice: z.output<typeof choiceSchema>;

    try {
      [choice] = completionSchema.parse(JSON.parse(body)).choices;
    } catch {
      return { problem: `${model} sent no chat completion: ${this.#quoted(body)}` };
    }

    const { message, finish_reason: ending } = choice;
    if (ending === "content_filter" || ending === "error") {
      return { problem: `${model} was stopped by its server (${ending})` };
    }

    return { text: message.content ?? "", cutOff: ending === "length" };
  }

  #refusal({ status, headers }: Response, body: string): Problem | Setback {
    const cause = `answered HTTP ${status}`;

    // These replies are not quoted, since they may show a part of the key.
    if (status === 401 || status === 403) this.#halt(cause, "Check the key, and what it may use.");

    if (status === 402 || body.includes("insufficient_quota")) {
      this.#halt(`${cause}: the quota is used up`, "Check the account's plan.");
    }

    if (status === 408 || status === 429 || status >= 500) {
      return { setback: cause, waitMs: retryAfterMs(headers), rateLimited: status === 429 };
    }

    if (!REFUSED.includes(status)) this.#halt(cause, "Check the URL and the model's name.");

    // Reasoning models refuse any temperature but their own.
    if (
      this.#temperature !== undefined &&
      /unsupported.*temperature|temperature.*support/is.test(body)
    ) {
      this.#temperature = undefined;

      return { setback: "refused a temperature of 0, and will use its own", waitMs: 0 };
    }

    return { problem: `${this.#settings.model} ${cause}: ${this.#quoted(body)}` };
  }

  #quoted(body: string): string {
    const { key, url } = this.#settings;
    const secrets = [key, ...new URL(url).searchParams.values()].flatMap((each) => each || []);
    const shown = secrets.reduce((text, secret) => text.replaceAll(secret, "…"), body);

    return clip(oneLine(shown), QUOTED_LENGTH);
  }

  #halt(cause: string, remedy: string): never {
    return fail("model_unavailable", `${this.#settings.model} ${cause}.`, {
      remedy: `${remedy} ${RESUME}`,
    });
  }
}
