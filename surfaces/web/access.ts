// Where the token is kept, and how a browser's tabs sign in and out together.
import { discardDrafts } from "./draft.js";
import { sleep } from "./pulse.js";
import { keep, keyOf, recalled } from "./storage.js";

/** How long a new tab waits for an open one to hand it the token. */
const ASKING_MS = 150;

export type Access = { token: string } | { code: string } | { problem?: string };

const tabs = new BroadcastChannel(keyOf("tabs"));

/** It changes at each sign-out, so that a tab that slept through one still learns of it. */
function lastSignOut(): string {
  return recalled("localStorage", "signedOut") ?? "never";
}

function tabToken(): string | undefined {
  const isCurrent = recalled("sessionStorage", "signedOut") === lastSignOut();

  return isCurrent ? recalled("sessionStorage", "token") : undefined;
}

export function keepToken(token: string, lasting = false): void {
  keep("sessionStorage", "token", token);
  keep("sessionStorage", "signedOut", lastSignOut());
  if (lasting) keep("localStorage", "token", token);
}

/** For a token that was refused. Another tab's may still be good. */
export function dropToken(token: string): void {
  keep("sessionStorage", "token", undefined);
  if (recalled("localStorage", "token") === token) keep("localStorage", "token", undefined);
}

function leaveTab(): void {
  keep("sessionStorage", "token", undefined);
  discardDrafts();
}

export function signOutEverywhere(): void {
  leaveTab();
  keep("localStorage", "token", undefined);
  keep("localStorage", "signedOut", String(Math.random()));
  tabs.postMessage({ signedOut: true });
}

/** Answers new tabs, and calls back when another has signed out. */
export function followTabs(onSignOut: () => void): void {
  function leave(): void {
    leaveTab();
    onSignOut();
  }

  tabs.addEventListener("message", ({ data }) => {
    const token = tabToken();

    if (data.signedOut) leave();
    else if (data.asks && token) tabs.postMessage({ token });
  });

  // A tab that was frozen, or kept for Back, heard no message.
  document.addEventListener("visibilitychange", () => {
    if (recalled("sessionStorage", "token") && !tabToken()) leave();
  });
}

/** Takes the secret of a sign-in link out of the address bar and the tab's history. */
export function accessFromLink(): Access | undefined {
  const params = new URLSearchParams(location.hash.slice(1));
  const token = params.get("token");
  const code = params.get("code");
  if (location.hash.startsWith("#/") || !(token || code)) return undefined;

  history.replaceState(null, "", `#/${params.get("page") ?? ""}`);

  return token ? { token } : { code: code ?? "" };
}

/** This tab's token, the device's, or that of a tab that is open, as when a link opens a new one. */
export async function storedAccess(): Promise<Access> {
  if (recalled("sessionStorage", "token") && !tabToken()) leaveTab();

  const token = tabToken() ?? recalled("localStorage", "token");
  if (token) return { token };

  const handed = new Promise<Access>((resolve) => {
    tabs.addEventListener("message", ({ data }) => data.token && resolve({ token: data.token }));
  });
  tabs.postMessage({ asks: true });

  return Promise.race([handed, sleep(ASKING_MS).then(() => ({}))]);
}
