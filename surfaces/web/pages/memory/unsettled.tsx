import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { oneLine, printable } from "../../../../schemas/text.js";
import type { InputOf, OutputOf } from "../../../library/recall.js";
import { outcomeOf, problemOf } from "../../action.js";
import { Actor } from "../../actor.js";
import { Banner, CellLink, Empty, Heading, Time } from "../../parts.js";
import { Loaded, useQuery } from "../../query.js";
import { cellRoute, linkTo, type Route } from "../../route.js";
import { useSession } from "../../session.js";

type Pair = OutputOf<"unsettled">["pairs"][number];
type Way = InputOf<"settle">["as"];

const CHOICES: { as: Way; label: string; effect: string }[] = [
  { as: "replaces", label: "Newer replaces older", effect: "The older one is replaced." },
  { as: "contradicts", label: "Older was wrong", effect: "The older one is contradicted." },
  { as: "duplicate", label: "They say the same", effect: "The newer one is withdrawn." },
  { as: "both", label: "Both hold", effect: "The pair is not raised again." },
];

function Note({ name, note }: { name: string; note: Pair["newer"] }): VNode {
  return (
    <section aria-label={name}>
      <small>
        {name}, by <Actor name={note.actor} /> · <Time at={note.createdAt} exact />
      </small>
      <h2>
        <CellLink id={note.id}>{note.title}</CellLink>
      </h2>
      {note.body.trim() !== note.title && <p class="prose">{printable(note.body)}</p>}
    </section>
  );
}

function PairCard({ newer, older }: Pair): VNode {
  const { client, pulse, may, announce } = useSession();
  const [sent, setSent] = useState(false);
  const [problem, setProblem] = useState<string>();

  // The buttons stay off after a success, since the card goes with the next load.
  async function settle({ as, effect }: (typeof CHOICES)[number]): Promise<void> {
    setSent(true);
    setProblem(undefined);

    try {
      const result = await client.call("settle", { id: newer.id, other: older.id, as });

      announce(outcomeOf(result, `${effect} Undo it under Changes.`));
      setSent(!("held" in result));
    } catch (error) {
      // Where another person was quicker, the card goes, and the message must outlast it.
      announce(`Not settled: ${problemOf(error)}`);
      setProblem(problemOf(error));
      setSent(false);
    }

    pulse.beat();
  }

  return (
    <article class="card panel" aria-label={oneLine(newer.title)}>
      <div class="pair">
        <Note name="Newer" note={newer} />
        <Note name="Older" note={older} />
      </div>
      {problem && <Banner tone="bad">{problem}</Banner>}
      {may("settle") && (
        <div class="buttons">
          {CHOICES.map((choice) => (
            <button
              key={choice.as}
              type="button"
              title={choice.effect}
              disabled={sent}
              // The next pair moves up under the pointer, and must not get a double click's second half.
              onClick={({ detail }) => detail < 2 && settle(choice)}
            >
              {choice.label}
            </button>
          ))}
        </div>
      )}
    </article>
  );
}

/** With `note`, only the pairs of a note that was just written. */
export function UnsettledPage({ params }: Route): VNode {
  const note = params.get("note");
  const query = useQuery((client) => client.call("unsettled", {}));

  return (
    <>
      <Heading title={note ? "Saved. How does it stand to these?" : "Unsettled"}>
        Notes that seem to be on the same subject. Until a writer says how they stand, both count
      </Heading>
      <Loaded query={query}>
        {({ pairs, more }) => {
          const shown = pairs.filter(
            ({ newer, older }) => !note || [newer.id, older.id].includes(note),
          );

          return (
            <>
              {shown.map((pair) => (
                <PairCard key={pair.newer.id + pair.older.id} {...pair} />
              ))}
              {shown.length === 0 && (
                <Empty>
                  Nothing is unsettled.{" "}
                  {note ? (
                    <a href={cellRoute(note)}>Go to your note</a>
                  ) : (
                    <>
                      A pair shows up here when a new note is close to an older one.{" "}
                      <a href={linkTo("search")}>See the notes</a>
                    </>
                  )}
                </Empty>
              )}
              {more && !note && <Empty>More will show as these are settled.</Empty>}
            </>
          );
        }}
      </Loaded>
    </>
  );
}
