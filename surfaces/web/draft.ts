// What was typed and not yet sent outlives a refusal, a reload and a lost token, within its tab.
import { useState } from "preact/hooks";
import { useSession } from "./session.js";
import { keep, recalled } from "./storage.js";

function drafts(): Record<string, object | undefined> {
  return JSON.parse(recalled("sessionStorage", "drafts") ?? "{}");
}

export function discardDrafts(): void {
  keep("sessionStorage", "drafts", undefined);
}

export interface Draft<Fields> {
  typed: Fields;
  change(fields: Partial<Fields>): void;
  discard(): void;
}

export function useDraft<Fields extends object>(name: string, blank: Fields): Draft<Fields> {
  const key = JSON.stringify([useSession().identity.actor, name]);
  const [typed, setTyped] = useState<Fields>(() => ({ ...blank, ...drafts()[key] }));

  const save = (fields?: Fields): void =>
    keep("sessionStorage", "drafts", JSON.stringify({ ...drafts(), [key]: fields }));

  return {
    typed,
    change: (fields) =>
      setTyped((before) => {
        save({ ...before, ...fields });

        return { ...before, ...fields };
      }),
    discard: () => save(),
  };
}
