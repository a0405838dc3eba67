import { defineBuiltIn, RELEASE, RELEASE_POLICY } from "../sdk/index.js";
import { approve, freeze, override, reject, unfreeze } from "./acts/operations.js";
import { commits, show } from "./commits/operations.js";
import { decide, exportWhy, list, record, why } from "./decisions/operations.js";
import { init } from "./init/operation.js";
import { apply, set } from "./policy/operations.js";

export const releasesPlugin = defineBuiltIn({
  name: "releases",
  description:
    "Gates declared in one file, with approvals, freezes, overrides and a lasting record",
  families: [RELEASE, RELEASE_POLICY],
  operations: [
    ...([
      init,
      apply,
      approve,
      reject,
      freeze,
      unfreeze,
      override,
      show,
      commits,
      list,
      why,
    ] as const),
    ...([set, decide, record, exportWhy] as const),
  ],
  writePath: async () => (await import("./write-path.js")).writePath,
});
