/** How long a reply asks us to wait, by seconds or by a date. Undefined if it does not say. */
export function retryAfterMs(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  if (/^\d+(?:\.\d+)?$/.test(value)) return Math.ceil(Number(value) * 1000);

  // Every HTTP date starts with its weekday and is in GMT, though the oldest form does not say so.
  const at = /^[a-z]{3}/i.test(value) ? Date.parse(value.replace(/(?<=\d)$/, " GMT")) : Number.NaN;

  return Number.isNaN(at) ? undefined : Math.max(0, at - Date.now());
}
