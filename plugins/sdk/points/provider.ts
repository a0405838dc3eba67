import type { Context } from "../../../kernel/index.js";
import { type ExtensionPoint, fail } from "../../../schemas/index.js";

/** What fills a point that has one provider. It throws if that plugin is off. */
export async function provider<Value>(
  context: Pick<Context, "extensions">,
  point: ExtensionPoint<Value>,
): Promise<Value> {
  const [value] = await context.extensions(point);

  return (
    value ??
    fail("plugin_invalid", `No enabled plugin provides \`${point.name}\`.`, {
      remedy: "See `recall plugin list`.",
    })
  );
}
