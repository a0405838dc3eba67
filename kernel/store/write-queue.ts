import { AsyncResource } from "node:async_hooks";

/** A group takes no further write after this long, so that its first is answered soon. */
const GROUP_MS = 50;

type Outcome<Result> = { result: Result } | { error: unknown };

export interface Turn<Result = unknown> {
  body(): Result;
  /** Set once its group has been committed, or has failed. */
  outcome?: Outcome<Result>;
}

/** What a group needs of its store. */
interface Lock {
  /** Runs `body` and commits. The lock is held already. */
  commit(body: () => void): void;
  /** Undoes `body` if it throws. */
  isolate<Result>(body: () => Result): Result;
  isHeld(): boolean;
}

/** The writes of one connection that wait for the lock. Whichever gets it commits them all. */
export class WriteQueue {
  readonly #waiting = new Set<Turn>();

  join<Result>(body: () => Result): Turn<Result> {
    // Another caller may run it, and must not lend it its own async context.
    const scope = new AsyncResource("RecallWrite");
    const turn = { body: () => scope.runInAsyncScope(body) };
    this.#waiting.add(turn);

    return turn;
  }

  leave(turn: Turn): void {
    this.#waiting.delete(turn);
  }

  /** One transaction and one flush, in the order of arrival. A write that throws fails alone. */
  commitGroup(lock: Lock): void {
    const until = performance.now() + GROUP_MS;
    const isAlone = this.#waiting.size === 1;
    const group = new Map<Turn, Outcome<unknown> | undefined>();

    const runEach = (): void => {
      for (const turn of this.#waiting) {
        this.#waiting.delete(turn);
        group.set(turn, undefined);

        try {
          group.set(turn, { result: isAlone ? turn.body() : lock.isolate(turn.body) });
        } catch (error) {
          // After a full disk SQLite has ended the whole transaction.
          if (isAlone || !lock.isHeld()) throw error;
          group.set(turn, { error });
        }

        if (isAlone || performance.now() > until) return;
      }
    };

    try {
      lock.commit(runEach);
      for (const [turn, outcome] of group) turn.outcome = outcome;
    } catch (error) {
      if (group.size === 0) throw error;
      for (const turn of group.keys()) turn.outcome = { error };
    }
  }
}
