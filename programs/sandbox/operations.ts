import * as z from "zod";
import { closedObject, defineOperation, toned } from "../../plugins/sdk/index.js";
import { ADVISORY, type Consent } from "./consent.js";

// No token may: code that left the sandbox would reach the server's files.
const common = {
  access: "write",
  permission: "admin",
  local: true,
  input: () => closedObject({}),
  output: () => z.object({ allowed: z.boolean() }),
} as const;

export function consentOperations(consent: Consent) {
  const allow = defineOperation({
    ...common,
    name: "sandbox.allow",
    summary: "Let this store's plugins and custom programs run on Node 20",
    description:
      `Its isolated-vm lacks the fix for ${ADVISORY}, so hostile code may get out of the ` +
      "sandbox. Node 22 and later need no consent, nor do built-in programs.",
    run(_, context) {
      consent.give(context);

      return { allowed: true };
    },
    cli: { examples: ["sandbox allow"] },
    view: () => [
      { line: [toned("warn", "Allowed:"), "plugins and custom programs run on Node 20 too."] },
    ],
  });

  const deny = defineOperation({
    ...common,
    name: "sandbox.deny",
    summary: "Withdraw what `sandbox allow` allowed",
    run(_, context) {
      consent.withdraw(context);

      return { allowed: false };
    },
    cli: { examples: ["sandbox deny"] },
    view: () => [
      { line: [toned("good", "Denied:"), "plugins and custom programs need Node 22 or later."] },
    ],
  });

  return [allow, deny] as const;
}
