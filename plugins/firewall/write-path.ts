import {
  type Decision,
  ERRORS,
  loadCredentialFinder,
  payloadOf,
  type WritePath,
} from "../sdk/index.js";

/** Before other validators, so that none of them is shown a credential or quotes one. */
const FIRST = -1000;
const MAX_REFUSALS = 20;

function refusal({ field, rule }: { field?: string; rule: string }): Decision {
  return {
    decision: "deny",
    code: "secret_refused",
    message: `${field ?? "The write"} holds what looks like a credential (rule ${rule}).`,
    field,
    remedy: ERRORS.secret_refused.remedy,
  };
}

export async function loadWritePath(): Promise<WritePath> {
  const findCredentialFields = await loadCredentialFinder();

  return {
    hooks: [
      {
        name: "credentials",
        phase: "validate",
        order: FIRST,
        // `recall import` makes this scan itself, to name the line.
        imports: false,
        run(write, { actor }) {
          const found = findCredentialFields(payloadOf(write));
          // A proposal holds its actor. Every other write only has it in the journal.
          if (write.type !== "cell") found.push(...findCredentialFields({ actor }));

          return found.slice(0, MAX_REFUSALS).map(refusal);
        },
      },
    ],
  };
}
