type Place = "localStorage" | "sessionStorage";

/** Several servers may share an origin, each under a path of its own. */
export function keyOf(name: string): string {
  return `recall:${location.pathname}:${name}`;
}

/** A browser that blocks site data throws at any use of it. The page then just forgets. */
export function recalled(place: Place, name: string): string | undefined {
  try {
    return window[place].getItem(keyOf(name)) ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(place: Place, name: string, value: string | undefined): void {
  try {
    if (value === undefined) window[place].removeItem(keyOf(name));
    else window[place].setItem(keyOf(name), value);
  } catch {
    // See `recalled`.
  }
}
