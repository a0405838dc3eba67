import type { ComponentChildren, VNode } from "preact";
import { plural } from "../../../../schemas/text.js";
import type { OutputOf } from "../../../library/recall.js";
import { Also, Banner, Empty, Heading, Text, Time, type Tone } from "../../parts.js";
import { Loaded, useQuery } from "../../query.js";
import { linkTo } from "../../route.js";
import { useSession } from "../../session.js";
import type { Tile } from "./status.js";
import { ProgramTile } from "./tile.js";

type Board = OutputOf<"program.board">;

const WARNINGS_SHOWN = 2;

/** The board in a few words, for the heading and the tab. */
function summaryOf(programs: Tile[]): { title: string; tone?: Tone } {
  const count = (status: Tile["status"]): number =>
    programs.filter((tile) => tile.status === status && !tile.override).length;
  const [closed, open] = [count("fail") + count("inconclusive"), count("pass")];
  const overridden = programs.filter(({ override }) => override).length;

  const troubles = [
    closed > 0 && `${plural(closed, "gate")} closed`,
    overridden > 0 && `${plural(overridden, "gate")} overridden`,
    count("error") > 0 && plural(count("error"), "error"),
    count("tripped") > 0 && `${count("tripped")} tripped`,
  ].filter(Boolean);

  if (troubles.length > 0) {
    return {
      title: troubles.join(", "),
      tone: count("fail") + count("error") > 0 ? "bad" : "warn",
    };
  }

  // A disabled gate is shut, so the board as a whole is not called green.
  if (count("disabled") > 0) return { title: `${open} open, ${count("disabled")} disabled` };

  return open > 0 ? { title: "All gates open", tone: "good" } : { title: "Gates" };
}

function Warnings({ warnings }: Board): VNode {
  const { may } = useSession();
  const stopped = warnings.filter(({ code }) => code === "channel_disabled");
  const others = warnings.filter((warning) => !stopped.includes(warning));
  const said = (some: Board["warnings"]): string => some.map(({ message }) => message).join(" ");

  return (
    <>
      {stopped.length > 0 && (
        <Banner tone="bad">
          <Text>{said(stopped)}</Text>{" "}
          {may("alert.list") ? <a href={linkTo("alerts")}>See the channels</a> : stopped[0]?.remedy}
        </Banner>
      )}
      {others.length > 0 && (
        <Banner tone="warn">
          <Text>{said(others.slice(0, WARNINGS_SHOWN))}</Text>
          {others.length > WARNINGS_SHOWN && (
            <>
              {" "}
              See <code>recall status</code> for more.
            </>
          )}
        </Banner>
      )}
    </>
  );
}

/** What the cards and the wall have in common. */
export function BoardFrame(props: {
  runs?: number;
  /** A link to the other view. */
  other: VNode;
  children: (board: Board, stale: boolean) => ComponentChildren;
}): VNode {
  const query = useQuery((client) => client.call("program.board", { runs: props.runs }));
  const stale = query.problem !== undefined;
  const programs = query.data?.programs ?? [];

  return (
    <>
      <Heading {...(stale ? { title: "Status unknown" } : summaryOf(programs))}>
        {query.data && (
          <>
            {plural(programs.length, "program")}, judged <Time at={query.data.at} exact />
            <Also>{props.other}</Also>
          </>
        )}
      </Heading>
      <Loaded query={query}>
        {(board) => (
          <>
            <Warnings {...board} />
            {programs.length > 0 ? (
              props.children(board, stale)
            ) : (
              <Empty>
                No gates yet. In a repository, run <code>recall release init</code> and then{" "}
                <code>recall release apply</code>.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

export function BoardPage(): VNode {
  return (
    <BoardFrame other={<a href={linkTo("wall")}>Wall view</a>}>
      {({ at, programs }, stale) => (
        <div class="tiles">
          {programs.map((tile) => (
            <ProgramTile key={tile.id} tile={tile} at={at} stale={stale} />
          ))}
        </div>
      )}
    </BoardFrame>
  );
}
