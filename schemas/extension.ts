/**
 * A typed socket that plugins fill and read without importing one another. A service is an
 * extension point with one provider.
 */
export interface ExtensionPoint<Value> {
  readonly name: string;
  /** It is about stored data, so idle plugins fill it too. */
  readonly evenIdle?: true;
  /** Never set. It carries the type. */
  readonly value?: Value;
}

export function defineExtensionPoint<Value>(
  name: string,
  options: { evenIdle?: true } = {},
): ExtensionPoint<Value> {
  return { name, ...options };
}
