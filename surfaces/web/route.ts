import { useEffect, useState } from "preact/hooks";

export { cellRoute, commitRoute, gateRoute } from "../../schemas/dashboard-routes.js";

/** Routes live after the `#`, so that the server and a proxy need to know of one page only. */
export interface Route {
  page: string;
  subject: string;
  params: URLSearchParams;
}

/** What is empty is left out of the address. */
type Params = Record<string, string | undefined>;

export function currentRoute(): Route {
  const [, page = "", subject = "", query] =
    /^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];

  // Unlike `decodeURIComponent`, this takes a link that was cut short.
  const decoded = new URLSearchParams(`subject=${subject}`).get("subject") ?? "";

  return { page, subject: decoded, params: new URLSearchParams(query) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);

  useEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener("hashchange", update);
    update();

    return () => removeEventListener("hashchange", update);
  }, []);

  return route;
}

export function linkTo(path: string, params: Params = {}): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value ? [[name, value]] : []));

  return given.length > 0 ? `#/${path}?${new URLSearchParams(given)}` : `#/${path}`;
}

/** The present page, with these parameters changed. */
export function linkWith(changes: Params): string {
  const { page, subject, params } = currentRoute();
  const path = subject ? `${page}/${encodeURIComponent(subject)}` : page;

  return linkTo(path, { ...Object.fromEntries(params), ...changes });
}

/** The number of the page of a list, from 1. */
export function pageNumber(params: URLSearchParams): number {
  return Math.max(1, Math.trunc(Number(params.get("page"))) || 1);
}
