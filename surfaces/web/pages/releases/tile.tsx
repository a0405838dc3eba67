import type { VNode } from "preact";
import { oneLine, plural } from "../../../../schemas/text.js";
import { Also, Bar, CellLink, CommitLink, figure, Text, Time } from "../../parts.js";
import { gateRoute } from "../../route.js";
import { OverrideBanner } from "./act-list.js";
import { byHeading, detailOf, nameOf, Sentence, worstFirst } from "./requirements.js";
import { lookOf, Mark, REQUIREMENTS, Status, type Tile } from "./status.js";
import { ValueChart } from "./value-chart.js";

const REASONS_SHOWN = 2;
const COMMITS_SHOWN = 3;

const OPERATIONS: Record<string, string> = {
  emit_witness: "snapshot",
  tag_projection: "tag list",
};

function Reasons({ reasons }: { reasons: string[] }): VNode | null {
  const further = reasons.slice(REASONS_SHOWN);
  const items = (some: string[]): VNode[] =>
    some.map((reason) => (
      <li key={reason}>
        <Sentence>{reason}</Sentence>
      </li>
    ));
  if (reasons.length === 0) return null;

  return (
    <div class="reasons">
      <ul>{items(reasons.slice(0, REASONS_SHOWN))}</ul>
      {further.length > 0 && (
        <details>
          <summary>{plural(further.length, "more reason")}</summary>
          <ul>{items(further)}</ul>
        </details>
      )}
    </div>
  );
}

function Members({ members, memberCount }: Tile): VNode {
  return (
    <ul class="members">
      {members.map(({ id, title, effective, broken }) => (
        <li key={id}>
          <CellLink id={id}>{title}</CellLink>
          <Bar to={effective} tone={broken ? "bad" : "info"} />
          <span>{effective.toFixed(2)}</span>
        </li>
      ))}
      {memberCount > members.length && (
        <li class="quiet">and {plural(memberCount - members.length, "more member")}</li>
      )}
    </ul>
  );
}

/** Its commit, and every check that fails. One that fails on another commit names that. */
function Commits({ id, commits, failing, judgesCommits }: Tile): VNode {
  const gate = judgesCommits ? id : undefined;

  return (
    <>
      {commits.length > 0 && (
        <p class="commits">
          {commits.length > 1 ? "Commits" : "Commit"}
          {commits.slice(0, COMMITS_SHOWN).map((commit) => (
            <CommitLink key={commit} commit={commit} gate={gate} />
          ))}
          {commits.length > COMMITS_SHOWN && `and ${commits.length - COMMITS_SHOWN} more`}
        </p>
      )}
      {failing.length > 0 && (
        <ul class="chips" aria-label="Failing checks">
          {failing.map(({ check, commit }) => (
            <li key={check} class="bad">
              <Mark {...REQUIREMENTS.fail} /> <Text>{check}</Text>
              {commit && commits.join() !== commit && (
                <>
                  on <CommitLink commit={commit} gate={gate} />
                </>
              )}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

/** A declared gate's value says little: its requirements decide. */
function Declared({ tile }: { tile: Tile }): VNode {
  const { requirements = [], failing, project = "", commits } = tile;
  const unmet = worstFirst(requirements).filter(({ status }) => status !== "pass");
  const others = [...byHeading(requirements)].filter(
    ([, { kind, name }]) => kind !== "check" || !failing.some(({ check }) => check === name),
  );

  return (
    <>
      <OverrideBanner override={tile.override} />
      <Commits {...tile} />
      {commits.length === 0 && (
        <p class="quiet">No check has reported on the tracked branch yet.</p>
      )}
      {tile.newer && (
        <p class="quiet">
          A newer commit, <CommitLink commit={tile.newer} gate={tile.id} />, has not come this far.
        </p>
      )}
      <ul class="chips" aria-label="Requirements">
        {others.map(([key, row]) => (
          <li key={key} class={REQUIREMENTS[row.status].tone}>
            <Mark {...REQUIREMENTS[row.status]} /> <Text>{nameOf(row)}</Text>
          </li>
        ))}
      </ul>
      <Reasons
        reasons={
          unmet.length > 0
            ? unmet.map((row) =>
                row.kind === "check" ? `“${row.name}” ${detailOf(row)}` : detailOf(row),
              )
            : tile.reasons
        }
      />
      <small class="foot">
        <Text>{project}</Text>
      </small>
    </>
  );
}

function Plain({ tile, at }: { tile: Tile; at: string }): VNode {
  const lastTrip = tile.series.findLast((point) => point.tripped);

  return (
    <>
      <div class="reading">
        <p>
          <Text>{tile.description}</Text>
          <small>
            <Text>{OPERATIONS[tile.operation] ?? tile.operation}</Text>
            {lastTrip && (
              <Also>
                last tripped <Time at={lastTrip.at} />
              </Also>
            )}
          </small>
        </p>
        <span class="value">{figure(tile.value)}</span>
      </div>
      <Commits {...tile} />
      <ValueChart tile={tile} now={at} />
      <Reasons reasons={tile.reasons} />
      <Members {...tile} />
    </>
  );
}

export function ProgramTile({
  tile,
  at,
  stale,
}: {
  tile: Tile;
  at: string;
  stale: boolean;
}): VNode {
  const look = lookOf(tile, stale);
  const label = <Text>{tile.label}</Text>;

  return (
    <article class={`card tile ${look.tone}`} aria-label={oneLine(tile.label)}>
      <header>
        <h2>{tile.judgesCommits ? <a href={gateRoute(tile.id)}>{label}</a> : label}</h2>
        <Status {...look} />
      </header>
      {tile.project ? <Declared tile={tile} /> : <Plain tile={tile} at={at} />}
    </article>
  );
}
