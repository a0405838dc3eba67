import type { VNode } from "preact";
import { oneLine } from "../../../../schemas/text.js";
import type { OutputOf } from "../../../library/recall.js";
import { Badge, CommitLink, capitalised, Text, Time } from "../../parts.js";
import { byHeading, detailOf, nameOf } from "./requirements.js";
import { lookOf, Mark, REQUIREMENTS, type Requirement, Status } from "./status.js";

type Listed = OutputOf<"release.commits">;

/** The order of the columns. A freeze or a rejection may be on one row alone. */
const KINDS = ["after", "check", "approvals", "freeze", "claim", "restore"];

export function ReleaseBadge(props: { overridden?: boolean; rollback?: boolean }): VNode {
  const word = props.rollback ? "Rolled back to" : "Released";

  return props.overridden ? (
    <Badge tone="forced">{`${word} by override`}</Badge>
  ) : (
    <Badge tone="info">{word}</Badge>
  );
}

function Square({ row }: { row?: Requirement }): VNode {
  return row ? (
    <td title={capitalised(oneLine(detailOf(row)))}>
      <Mark {...REQUIREMENTS[row.status]} />
    </td>
  ) : (
    <td />
  );
}

/** Commits down, and requirements across. */
export function Grid({ listed, stale }: { listed: Listed; stale: boolean }): VNode {
  const { gate, commits, released } = listed;
  const columns = [...byHeading(commits.flatMap(({ requirements }) => requirements))].sort(
    ([, a], [, b]) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind),
  );

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="grid" aria-label="Commits against requirements" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th scope="col">Commit</th>
            <th scope="col">Gate</th>
            {columns.map(([key, row]) => (
              <th key={key} scope="col">
                <Text>{nameOf(row)}</Text>
              </th>
            ))}
            <th scope="col">Release</th>
          </tr>
        </thead>
        <tbody>
          {commits.map((each) => {
            const { commit, branch, committedAt, acts } = each;
            const rows = byHeading(each.requirements);
            const release = acts.find(({ act }) => act === "release");

            return (
              <tr key={commit}>
                <th scope="row">
                  <CommitLink commit={commit} gate={gate.id} />{" "}
                  <small>
                    {branch && (
                      <bdi class="branch" title={oneLine(branch)}>
                        {oneLine(branch)}
                      </bdi>
                    )}{" "}
                    {committedAt && <Time at={committedAt} />}
                  </small>
                </th>
                <td>
                  <Status {...lookOf(each, stale)} />
                </td>
                {columns.map(([key]) => (
                  <Square key={key} row={rows.get(key)} />
                ))}
                <td>
                  {release && <ReleaseBadge {...release} />}
                  {release && release.id === released?.id && <strong> now</strong>}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}
