import type { VNode } from "preact";
import { oneLine } from "../../../../schemas/text.js";
import { figure, shortCommit, Text } from "../../parts.js";
import { cellRoute, commitRoute, gateRoute, linkTo } from "../../route.js";
import { BoardFrame } from "./board.js";
import { nameOf } from "./requirements.js";
import { lookOf, Status, type Tile } from "./status.js";

/** Columns for each row, so that bricks come out about three times as wide as they are high. */
const COLUMNS_PER_ROW = 0.6;

/** A long name is cut before its last letters, since names that start alike differ there. */
const LETTERS_KEPT = 8;

function linkOf({ id, judgesCommits, commits, members }: Tile): string {
  const [only, another] = commits;

  if (judgesCommits) return only && !another ? commitRoute(only, id) : gateRoute(id);

  return members[0] ? cellRoute(members[0].id) : linkTo("");
}

function detailOf({ commits, newer, failing, requirements = [], value }: Tile): string {
  const unmet = requirements.filter(({ status }) => status !== "pass").map(nameOf);
  const causes = failing.length > 0 ? failing.map(({ check }) => check) : [...new Set(unmet)];
  const about = commits.length === 1 ? commits.map(shortCommit) : [];

  return (
    [...about, causes.join(", "), newer && "not the latest"].filter(Boolean).join(" · ") ||
    figure(value)
  );
}

function Brick({ tile, name, stale }: { tile: Tile; name: string; stale: boolean }): VNode {
  const look = lookOf(tile, stale);
  const detail = detailOf(tile);
  const letters = [...oneLine(name)];
  const cut = letters.length > 2 * LETTERS_KEPT ? -LETTERS_KEPT : letters.length;

  return (
    <li class={look.tone}>
      <a href={linkOf(tile)} title={oneLine(`${name}: ${detail}`)}>
        <strong class="name" dir="auto">
          <span>{letters.slice(0, cut).join("")}</span>
          <span>{letters.slice(cut).join("")}</span>
        </strong>
        <span>
          <Status {...look} /> <Text>{detail}</Text>
        </span>
      </a>
    </li>
  );
}

/** Every program on one screen, trouble first. */
export function WallPage(): VNode {
  return (
    <BoardFrame runs={0} other={<a href={linkTo("")}>Cards</a>}>
      {({ programs }, stale) => {
        const isShared = new Set(programs.flatMap(({ project }) => project ?? [])).size > 1;
        const nameFor = ({ label, project }: Tile): string =>
          isShared && project ? `${project.split(/[/\\]/).at(-1)} ${label}` : label;
        const columns = Math.ceil(Math.sqrt(COLUMNS_PER_ROW * programs.length));

        return (
          <ul class="bricks" style={{ "--columns": columns }}>
            {programs.map((tile) => (
              <Brick key={tile.id} tile={tile} name={nameFor(tile)} stale={stale} />
            ))}
          </ul>
        );
      }}
    </BoardFrame>
  );
}
