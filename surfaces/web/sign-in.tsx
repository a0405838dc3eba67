import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Banner, useTitle } from "./parts.js";

export function SignIn(props: {
  problem?: string;
  onToken(token: string, lasting: boolean): void;
}): VNode {
  const field = useRef<HTMLInputElement>(null);
  const [lasting, setLasting] = useState(false);

  useTitle("Signed out");
  useLayoutEffect(() => field.current?.focus(), []);

  function submit(event: Event): void {
    event.preventDefault();
    props.onToken(field.current?.value.trim() ?? "", lasting);
  }

  return (
    <main class="alone">
      <form class="card panel" onSubmit={submit}>
        <h1 class="brand">
          <img src="icon.svg" alt="" /> Sign in to Recall
        </h1>
        {props.problem && <Banner tone="bad">{props.problem}</Banner>}
        <label class="field">
          Token
          <input ref={field} type="password" autocomplete="off" required />
        </label>
        <label class="check">
          <input type="checkbox" checked={lasting} onChange={() => setLasting(!lasting)} />
          Stay signed in on this device
        </label>
        <button type="submit" class="primary">
          Sign in
        </button>
        <p class="quiet">
          An admin makes a token with <code>recall token create NAME --role reader</code>. With{" "}
          <code>recall ui</code>, open the link that it printed.
        </p>
      </form>
    </main>
  );
}
