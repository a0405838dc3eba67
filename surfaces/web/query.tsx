import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { problemOf } from "./action.js";
import type { Client } from "./client.js";
import { Banner, Time } from "./parts.js";
import { type Pulse, sleep } from "./pulse.js";
import { useSession } from "./session.js";

/** Just over a heartbeat. Expiry and runs change a gate with no journal entry to tell of it. */
const POLL_MS = 6000;
const MIN_REST_MS = 200;
const MAX_REST_MS = 3000;
/** Longer than a poll and a request's time-out, so only a page that was asleep gets here. */
const STALE_MS = 20_000;

export interface Query<Data> {
  data?: Data;
  loadedAt?: number;
  /** Why `data` is missing, or may no longer be true. */
  problem?: string;
}

function nextBeat(pulse: Pulse): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, POLL_MS);

    function wake(): void {
      clearTimeout(timer);
      pulse.removeEventListener("beat", wake);
      resolve();
    }

    pulse.addEventListener("beat", wake);
  });
}

/** Loads now, and again whenever the store may have changed. */
export function useQuery<Data>(
  load: (client: Client) => Promise<Data>,
  inputs: unknown[] = [],
): Query<Data> {
  const { client, pulse } = useSession();
  const [query, setQuery] = useState<Query<Data>>({});

  useEffect(() => {
    let stopped = false;
    // What the last inputs gave stays up while these load, but must not pass for their answer.
    let last: Query<Data> = {};

    async function follow(): Promise<void> {
      while (!stopped) {
        const began = performance.now();
        const beat = nextBeat(pulse);
        const answer = await load(client).then(
          (data) => ({ data, loadedAt: Date.now(), problem: undefined }),
          (error) => ({ problem: problemOf(error) }),
        );
        last = { ...last, ...answer };
        if (!stopped) setQuery(last);

        // However fast others write, one screen takes only a share of the server's time.
        const restMs = Math.min(MAX_REST_MS, MIN_REST_MS + 2 * (performance.now() - began));
        await Promise.all([beat, sleep(restMs)]);
      }
    }

    const watchdog = setInterval(() => setQuery(aged), 1000);
    follow();

    return () => {
      stopped = true;
      clearInterval(watchdog);
    };
  }, inputs);

  return query;
}

/** For what is costly and may be out of date, such as suggestions. Undefined until it has come. */
export function useOnce<Data>(load: (client: Client) => Promise<Data>): Data | undefined {
  const { client } = useSession();
  const [data, setData] = useState<Data>();

  useEffect(() => void load(client).then(setData, () => undefined), []);

  return data;
}

function aged<Data>(query: Query<Data>): Query<Data> {
  const isOld = Date.now() - (query.loadedAt ?? Infinity) > STALE_MS;

  return isOld && !query.problem ? { ...query, problem: "No fresh answer has come." } : query;
}

/** Draws a query's data. What may be out of date loses its colour, under a banner that says why. */
export function Loaded<Data>(props: {
  query: Query<Data>;
  children: (data: Data) => ComponentChildren;
}): VNode {
  const { data, loadedAt, problem } = props.query;

  return (
    <>
      {problem && (
        <Banner tone="bad">
          <strong>{problem}</strong>{" "}
          {loadedAt !== undefined && (
            <span>
              What is shown is from <Time at={loadedAt} exact /> and may be wrong. Trying again.
            </span>
          )}
        </Banner>
      )}
      {data === undefined ? (
        !problem && <p class="loading">Loading…</p>
      ) : (
        <div class={problem ? "stack stale" : "stack"}>{props.children(data)}</div>
      )}
    </>
  );
}
