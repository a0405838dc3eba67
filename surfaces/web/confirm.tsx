import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { oneLine } from "../../schemas/text.js";
import { type Action, problemOf } from "./action.js";
import { useDraft } from "./draft.js";
import { Banner, Text } from "./parts.js";
import { useSession } from "./session.js";

/** Asks before a write, and takes a reason for the history. It stays open if the write fails. */
export function Confirm({ action, onClose }: { action: Action; onClose(): void }): VNode {
  const { client, pulse, announce } = useSession();
  const dialog = useRef<HTMLDialogElement>(null);
  const { typed, change, discard } = useDraft(`${action.question} ${action.project}`, {
    reason: "",
    span: "",
  });
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  useLayoutEffect(() => dialog.current?.showModal(), []);

  /** Escape only closes it, and what was typed is there the next time. */
  function finish(): void {
    discard();
    dialog.current?.close();
  }

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (busy) return;

    setBusy(true);

    try {
      const [reason, span] = [typed.reason.trim() || undefined, typed.span.trim() || undefined];

      announce(await action.run(client, { reason, span }));
      finish();
    } catch (error) {
      if (dialog.current?.open) setProblem(problemOf(error));
      else announce(`Not done: ${problemOf(error)}`);
    } finally {
      setBusy(false);
      pulse.beat();
    }
  }

  return (
    <dialog ref={dialog} class="card" aria-label={oneLine(action.question)} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <h2>
          <Text>{action.question}</Text>
        </h2>
        {action.project && (
          <small>
            In <Text>{action.project}</Text>
          </small>
        )}
        <p class="quiet">
          <Text>{action.consequence}</Text>
        </p>
        {action.reason !== "none" && (
          <label class="field">
            {action.reason === "required" ? "Reason" : "Reason (optional)"}
            <input
              value={typed.reason}
              required={action.reason === "required"}
              pattern=".*\S.*"
              onInput={(event) => change({ reason: event.currentTarget.value })}
            />
          </label>
        )}
        {action.span && (
          <label class="field">
            {action.span.label}
            <input
              value={typed.span}
              onInput={(event) => change({ span: event.currentTarget.value })}
            />
            <small>{action.span.hint}</small>
          </label>
        )}
        {problem && <Banner tone="bad">{problem}</Banner>}
        <div class="buttons">
          <button type="button" onClick={finish}>
            Cancel
          </button>
          <button type="submit" class="primary" aria-disabled={busy}>
            {action.verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** `label` tells it from its like on the same page, for a screen reader. */
export function ActionButton(props: { action: Action; label?: string; primary?: boolean }): VNode {
  const { action, label, primary } = props;
  const { ask } = useSession();

  return (
    <button
      type="button"
      class={primary ? "primary" : undefined}
      aria-label={label && `${action.verb} ${oneLine(label)}`}
      onClick={() => ask(action)}
    >
      {action.verb}
    </button>
  );
}
