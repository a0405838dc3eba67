// Back and reload return to where the reader was. The browser cannot do that, since it tries before
// a page's data has come.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Route } from "./route.js";
import { keep, recalled } from "./storage.js";

const VISITS_KEPT = 100;

const offsets = new Map<string, number>(JSON.parse(recalled("sessionStorage", "offsets") ?? "[]"));

history.scrollRestoration = "manual";
addEventListener("pagehide", () => {
  keep("sessionStorage", "offsets", JSON.stringify([...offsets].slice(-VISITS_KEPT)));
});

/** Scrolls there once the page has grown long enough, unless the reader has moved first. */
function returnTo(offset: number, stop: AbortController): void {
  const growth = new ResizeObserver(() => {
    scrollTo(0, offset);
    if (Math.abs(scrollY - offset) < 1) stop.abort();
  });

  growth.observe(document.body);
  stop.signal.addEventListener("abort", () => growth.disconnect());

  for (const event of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(event, () => stop.abort(), { signal: stop.signal });
  }
}

/** Another page starts at its top, with the keyboard in `main`. Another filter moves nothing. */
export function usePlace(route: Route, main: RefObject<HTMLElement | null>): void {
  const shown = useRef<string | undefined>(undefined);

  useLayoutEffect(() => {
    const { page, subject, params } = route;
    const place = [page, subject, params.get("page"), params.get("after")].join(" ");
    const visit: string = history.state?.visit ?? `${Date.now()} ${Math.random()}`;
    const offset = offsets.get(visit);
    const [leaving, returning] = [new AbortController(), new AbortController()];

    history.replaceState({ visit }, "");

    if (place !== shown.current) {
      scrollTo(0, 0);
      if (!document.activeElement?.matches("main :is(input, textarea)"))
        main.current?.focus({ preventScroll: true });
    }

    if (offset) returnTo(offset, returning);
    else returning.abort();

    const note = (): unknown => returning.signal.aborted && offsets.set(visit, scrollY);
    addEventListener("scroll", note, { signal: leaving.signal });
    shown.current = place;

    return () => {
      leaving.abort();
      returning.abort();
    };
  }, [route]);
}

/** When what has the focus is taken off the page, the card that it was in gets it. */
export function useKeptFocus(main: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    let around: Element[] = [];

    const removals = new MutationObserver(() => {
      const [focused, ...cards] = around;
      const card = cards.find(({ isConnected }) => isConnected);
      if (focused?.isConnected || document.activeElement !== document.body) return;
      if (!(card instanceof HTMLElement)) return;

      card.tabIndex = -1;
      card.focus({ preventScroll: true });
    });

    main.current?.addEventListener("focusin", (event) => {
      around = event
        .composedPath()
        .filter((each) => each instanceof Element)
        .filter((each, at) => at === 0 || each.matches(".card, main"));
    });
    if (main.current) removals.observe(main.current, { childList: true, subtree: true });

    return () => removals.disconnect();
  }, []);
}
