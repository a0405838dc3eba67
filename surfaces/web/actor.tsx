import type { VNode } from "preact";
import { oneLine } from "../../schemas/text.js";
import { useOnce } from "./query.js";
import { linkTo } from "./route.js";
import { useSession } from "./session.js";

const PROGRAM = "program:";

/** Whether Recall itself wrote under that name, for a program or a plugin. */
export function isAutomatic(actor: string): boolean {
  return /^(?:program|plugin):/.test(actor);
}

/** A program and a plugin write under ids. */
export function actorName(actor: string): string {
  return oneLine(
    actor
      .replace(/^program:([\da-f]{8})-.*/, "program $1")
      .replace(/^plugin:([^/#]*).*/, "Recall ($1)"),
  );
}

function ProgramName({ actor }: { actor: string }): VNode {
  const name = useOnce(useSession().programNames)?.get(actor.slice(PROGRAM.length));

  return <>{name ? `program ${oneLine(name)}` : actorName(actor)}</>;
}

export function Actor({ name }: { name: string }): VNode {
  return (
    <bdi class="actor">
      {name.startsWith(PROGRAM) ? <ProgramName actor={name} /> : actorName(name)}
    </bdi>
  );
}

export function ActorLink({ name }: { name: string }): VNode {
  return (
    <a href={linkTo("changes", { by: name })}>
      <Actor name={name} />
    </a>
  );
}
