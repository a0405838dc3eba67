/** For writers that keep a text and drop its credentials. The rules are slow to load. */
export async function loadRedactor(): Promise<(text: string) => { text: string; rules: string[] }> {
  return (await import("./credentials.js")).redact;
}

/** For writers that must refuse a whole JSON value, and say where. */
export async function loadCredentialFinder(): Promise<
  (value: unknown) => { field?: string; rule: string }[]
> {
  return (await import("./credentials.js")).findCredentialFields;
}
