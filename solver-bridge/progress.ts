import { type Context, clip, oneLine } from "../plugins/sdk/index.js";

const FIRST_MS = 3000;
const MOST_MS = 15_000;
const MESSAGE_LENGTH = 200;

/**
 * Tells the caller how far long work is, ever less often, from `begin` to `end`. A server's caller would
 * hear of it only with the answer, and so is told nothing.
 */
export function followProgress({ caller, notice }: Context) {
  const start = performance.now();
  let latest = "";
  let timer: NodeJS.Timeout | undefined;

  function tellAfter(waitMs: number): void {
    timer = setTimeout(() => {
      const seconds = Math.round((performance.now() - start) / 1000);

      notice(`Still at work after ${seconds} s. ${clip(oneLine(latest), MESSAGE_LENGTH)}`.trim());
      tellAfter(Math.min(MOST_MS, waitMs + 1000));
    }, waitMs).unref();
  }

  return {
    begin(): void {
      if (!caller.remote) tellAfter(FIRST_MS);
    },
    report(message: string): void {
      latest = message;
    },
    end: (): void => clearTimeout(timer),
  };
}
