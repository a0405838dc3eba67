import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { lazy } from "../../schemas/lazy.js";
import type { Action } from "./action.js";
import { Actor } from "./actor.js";
import type { Client, Identity } from "./client.js";
import { Confirm } from "./confirm.js";
import { PAGES } from "./pages/index.js";
import { Also, Empty, Heading, Text } from "./parts.js";
import { useKeptFocus, usePlace } from "./place.js";
import { Pulse } from "./pulse.js";
import { useQuery } from "./query.js";
import { linkTo, useRoute } from "./route.js";
import { type Session, SessionContext } from "./session.js";
import { switchTheme } from "./theme.js";

/** A notice stays for this long, and then as long again as it takes to read. */
const NOTICE_MS = 5000;
const MS_PER_LETTER = 60;

function PendingCount(): VNode | null {
  const { data, problem } = useQuery((client) => client.call("review.list", {}));

  return data?.reviews.length && !problem ? <span class="count">{data.reviews.length}</span> : null;
}

function Missing({ exists }: { exists: boolean }): VNode {
  return (
    <>
      <Heading title={exists ? "Not for this token" : "No such page"} />
      <Empty>
        {exists && "It needs more than this token may do, or a plugin that is off. "}
        <a href={linkTo("")}>Go to the gates</a>
      </Empty>
    </>
  );
}

function goToSearch(event: KeyboardEvent): void {
  const isTyping =
    event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;

  event.preventDefault();
  const field = document.querySelector<HTMLElement>("input[type=search]");

  if (field) field.focus();
  else location.hash = linkTo("search");
}

export function Shell(props: { client: Client; identity: Identity; onSignOut(): void }): VNode {
  const { client, identity } = props;
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const [live, setLive] = useState<boolean>();
  const [notice, setNotice] = useState<{ message: string }>();
  const [action, setAction] = useState<Action>();

  const session = useMemo<Session>(
    () => ({
      client,
      identity,
      pulse: new Pulse(),
      may: (operation) => identity.operations.includes(operation),
      announce: (message) => setNotice({ message }),
      ask: setAction,
      programNames: lazy(async () => {
        const { programs } = await client.call("program.list", {});

        return new Map(programs.map(({ id, name }) => [id, name]));
      }),
    }),
    [],
  );

  useEffect(() => {
    const stop = new AbortController();
    session.pulse.follow(client, stop.signal, setLive);
    addEventListener("keydown", goToSearch, { signal: stop.signal });

    return () => stop.abort();
  }, []);

  useEffect(() => {
    const shownMs = NOTICE_MS + MS_PER_LETTER * (notice?.message.length ?? 0);
    const timer = setTimeout(() => setNotice(undefined), shownMs);

    return () => clearTimeout(timer);
  }, [notice]);

  useLayoutEffect(() => setAction(undefined), [route]);
  usePlace(route, main);
  useKeptFocus(main);

  const page = PAGES.find(({ path }) => path === route.page);

  return (
    <SessionContext.Provider value={session}>
      <header class="top">
        <span class="brand">
          <img src="icon.svg" alt="" /> Recall
        </span>
        <nav aria-label="Pages">
          {PAGES.filter(({ name, needs }) => name && session.may(needs)).map(({ path, name }) => (
            <a
              key={path}
              href={linkTo(path)}
              aria-current={path === (page?.under ?? route.page) ? "page" : undefined}
            >
              {name}
              {path === "reviews" && <PendingCount />}
            </a>
          ))}
        </nav>
        <span class={`pulse ${live ? "info" : "warn"}`} role="status">
          {live ? "Live" : live === undefined ? "Connecting" : "Reconnecting"}
        </span>
        <span class="who">
          <Actor name={identity.actor} /> · {identity.role}
          {identity.projects && (
            <Also>
              <Text>{identity.projects.join(", ")}</Text>
            </Also>
          )}
        </span>
        <button type="button" class="plain" onClick={switchTheme}>
          Theme
        </button>
        <button type="button" class="plain" onClick={props.onSignOut}>
          Sign out
        </button>
      </header>
      <main ref={main} tabIndex={-1} class={`stack ${page?.layout ?? ""}`}>
        {page && session.may(page.needs) ? (
          <page.View key={route.subject} {...route} />
        ) : (
          <Missing exists={page !== undefined} />
        )}
      </main>
      {action && (
        <Confirm key={action.question} action={action} onClose={() => setAction(undefined)} />
      )}
      <output class="notice">{notice?.message}</output>
    </SessionContext.Provider>
  );
}
