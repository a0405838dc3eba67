const ADDRESS = /^recall:\/\/cell\/(?:[^/]*\/)*([^/]+)\/?$/;

export interface ParsedRef {
  idPrefix: string;
  kind?: string;
  /** What follows `#`, such as `content.summary`. */
  selector?: string;
}

/** Reads an id, a prefix, `kind:id` or an address. */
export function parseRef(ref: string): ParsedRef {
  const [base = "", selector] = ref.trim().split("#", 2);

  const addressed = ADDRESS.exec(base)?.[1];
  if (addressed) return { idPrefix: addressed.toLowerCase(), selector };

  const colon = base.lastIndexOf(":");
  const kind = colon < 0 ? undefined : base.slice(0, colon).toLowerCase();

  return { idPrefix: base.slice(colon + 1).toLowerCase(), kind, selector };
}
