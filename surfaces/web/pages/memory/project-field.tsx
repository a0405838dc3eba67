import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { releaseOf } from "../../../../schemas/gates/release-params.js";
import type { Client } from "../../client.js";
import { useOnce } from "../../query.js";
import { useSession } from "../../session.js";

export const EVERY_PROJECT = "global";

/** No project has an empty name. */
const ANOTHER = "";

async function knownProjects(client: Client): Promise<string[]> {
  const [{ byProject }, { programs }] = await Promise.all([
    client.call("memory.stats", {}),
    client.call("program.list", {}),
  ]);

  return [
    ...Object.keys(byProject),
    ...programs.flatMap(({ spec }) => releaseOf(spec)?.project ?? []),
  ].sort();
}

/** A choice, since a name that is mistyped makes a project that no agent reads. */
export function ProjectField(props: { value: string; onChange(project: string): void }): VNode {
  const { value, onChange } = props;
  const { projects: limit } = useSession().identity;
  const known = useOnce(knownProjects) ?? [];
  const [isNew, setIsNew] = useState(value === ANOTHER);
  const choices = new Set([...(limit ?? [EVERY_PROJECT, ...known]), ...(isNew ? [] : [value])]);

  function choose(project: string): void {
    setIsNew(project === ANOTHER);
    onChange(project);
  }

  return (
    <>
      <label class="field">
        Project
        <select
          value={isNew ? ANOTHER : value}
          onChange={(event) => choose(event.currentTarget.value)}
        >
          {Array.from(choices, (project) => (
            <option key={project} value={project}>
              {project === EVERY_PROJECT ? "Every project" : project}
            </option>
          ))}
          {!limit && <option value={ANOTHER}>Another…</option>}
        </select>
      </label>
      {isNew && (
        <label class="field">
          Its name
          <input
            required
            placeholder="github.com/acme/api"
            autocapitalize="none"
            value={value}
            onInput={(event) => onChange(event.currentTarget.value)}
          />
        </label>
      )}
    </>
  );
}
