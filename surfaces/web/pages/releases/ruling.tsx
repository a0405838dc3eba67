import type { VNode } from "preact";
import { oneLine } from "../../../../schemas/text.js";
import { Also, RunLink, Text } from "../../parts.js";
import { gateRoute } from "../../route.js";
import { ActList, OverrideBanner } from "./act-list.js";
import { CommitButtons } from "./acts.js";
import { detailOf, nameOf, Sentence, worstFirst } from "./requirements.js";
import {
  lookOf,
  Mark,
  REQUIREMENTS,
  type Requirement,
  type Ruling,
  STATUSES,
  Status,
} from "./status.js";

/** The buttons do what these rows' commands would. */
const BY_BUTTON = ["approvals", "freeze"];

function Row({ row, hasButtons }: { row: Requirement; hasButtons: boolean }): VNode {
  const { kind, status, runUrl, command } = row;

  return (
    <li>
      <Mark {...REQUIREMENTS[status]} />
      <strong>
        <Text>{nameOf(row)}</Text>
      </strong>
      <div>
        <Sentence>{detailOf(row)}</Sentence>
        {runUrl && status !== "pass" && (
          <Also>
            <RunLink url={runUrl} />
          </Also>
        )}
        {command && !(hasButtons && BY_BUTTON.includes(kind)) && (
          <details>
            <summary>{status === "fail" ? "How to clear it" : "How to supply it"}</summary>
            <pre>{oneLine(command)}</pre>
          </details>
        )}
      </div>
    </li>
  );
}

/** What one gate says of one commit, with what is in the way first. */
export function RulingCard(props: { gate: Ruling; commit: string; stale: boolean }): VNode {
  const { gate, commit, stale } = props;
  const { id, name, project, status, requirements, reasons, acts } = gate;
  const look = lookOf(gate, stale);

  // A declared gate's rows are all of its reasons.
  const further = project && requirements.length > 0 ? [] : reasons;

  return (
    <article class={`card tile ruling ${look.tone}`} aria-label={oneLine(name)}>
      <header>
        <h2>
          <a href={gateRoute(id)}>
            <Text>{name}</Text>
          </a>
        </h2>
        <Status {...look} />
      </header>
      <OverrideBanner override={gate.override} />
      <ul class="requirements">
        {worstFirst(requirements).map((row) => (
          <Row
            key={`${row.kind} ${row.name} ${row.evidence[0]}`}
            row={row}
            hasButtons={gate.may.length > 0}
          />
        ))}
        {further.map((reason) => (
          <li key={reason} class="whole">
            <Mark {...STATUSES[status]} />
            <Sentence>{reason}</Sentence>
          </li>
        ))}
      </ul>
      <ActList acts={[...acts, ...gate.rolledBack]} />
      <footer>
        <small>{project && <Text>{project}</Text>}</small>
        <CommitButtons gate={gate} commit={commit} />
      </footer>
    </article>
  );
}
