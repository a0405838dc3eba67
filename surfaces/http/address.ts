// The address at which people reach the dashboard, for alerts to link to.
import { fail } from "../../schemas/index.js";

const LOOPBACK = /^(?:127\.|\[::1\]$)/;

/** Without what follows the path: a wall screen's link holds a token. */
export function typedAddress(typed: string): string {
  const url = URL.parse(typed.trim());

  return url && /^https?:$/.test(url.protocol)
    ? `${url.origin}${url.pathname.replace(/\/$/, "")}`
    : fail("usage", "--dashboard takes a URL, such as https://recall.example.com.", {
        field: "dashboard",
      });
}

/** Undefined where it would be a guess: among several names, or behind who knows what. */
export function evidentAddress(listening: string, hostNames: string[]): string | undefined {
  const url = new URL(listening);
  const isLocal = LOOPBACK.test(url.hostname);
  const [name, another] = hostNames;

  if (name === undefined) return isLocal ? url.origin : undefined;
  if (another !== undefined) return undefined;
  if (url.protocol === "https:") return Object.assign(url, { hostname: name }).origin;

  // Only a proxy on this machine can bring it that name.
  return isLocal ? `https://${name}` : undefined;
}
