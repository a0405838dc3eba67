/** `host/owner/repo`, the same for SSH and HTTPS, and without any credentials. */
export function normalizeRemote(url: string): string {
  return url
    .trim()
    .replace(/^[a-z][a-z0-9+.-]*:\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?/i, (_, host) =>
      host.toLowerCase(),
    )
    .replace(/^(?:[^/@]*@)?([^/:\\]{2,}):\/?/, (_, host) => `${host.toLowerCase()}/`)
    .replace(/(?:\.git)?\/*$/, "");
}
