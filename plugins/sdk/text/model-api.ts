// How a user names a model's API: by its address, and by the variable that holds its key.
import { fail } from "../../../schemas/errors.js";

export function apiKeyIn(variable: string | undefined, field: string): string | undefined {
  if (variable === undefined) return undefined;

  const key = process.env[variable]?.trim();

  return key && /^[!-~]+$/.test(key)
    ? key
    : fail("usage", "That environment variable is not set, or does not hold a key.", {
        field,
        remedy: "Give the variable's name, such as OPENAI_API_KEY, and not its value.",
      });
}

export function apiUrl(address: string, field: string): URL {
  const url = URL.parse(address.trim());
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;

  return fail("invalid_input", "The address is not an http(s) URL, or it holds a password.", {
    field,
    remedy: "Give it as in http://localhost:11434, and a key by its variable's name.",
  });
}

/** No redirect is followed, so the text and the key go nowhere else. */
export function postToModel(
  { url, key }: { url: string | URL; key?: string },
  request: object,
  signal?: AbortSignal,
): Promise<Response> {
  return fetch(url, {
    method: "POST",
    redirect: "manual",
    headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify(request),
    signal,
  });
}
