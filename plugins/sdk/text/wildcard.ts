/** `*` is the only wildcard, since the names of tests and symbols are full of brackets and dots. */
export function wildcard(pattern: string): (name: string) => boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();

  return (name) => {
    if (last === undefined) return name === first;
    if (!name.startsWith(first)) return false;

    let at = first.length;

    for (const part of middle) {
      const found = name.indexOf(part, at);
      if (found < 0) return false;

      at = found + part.length;
    }

    return name.length - last.length >= at && name.endsWith(last);
  };
}
