import type { VNode } from "preact";
import { Actor } from "../../actor.js";
import { Also, Banner, Text, Time } from "../../parts.js";
import type { Act, Ruling } from "./status.js";

const PAST: Record<Act["act"], string> = {
  approve: "Approved",
  reject: "Rejected",
  override: "Overridden",
  freeze: "Frozen",
  release: "Released",
  refusal: "Refused a release asked for",
};

function Deed(props: {
  word: string;
  actor: string;
  at: string;
  reason?: string;
  how?: string;
}): VNode {
  const { word, actor, at, reason, how } = props;

  return (
    <>
      {word} by <Actor name={actor} />
      {how}
      {reason && (
        <>
          : <Text>{reason}</Text>
        </>
      )}
      <span class="quiet">
        <Also>
          <Time at={at} />
        </Also>
      </span>
    </>
  );
}

function Item(each: Act): VNode {
  const { act, until, overridden, rollback, ended } = each;

  return (
    <li>
      <Deed
        {...each}
        word={rollback && act === "release" ? "Rolled back to it" : PAST[act]}
        how={overridden && " under an override"}
      />
      {until && !ended && (
        <span class="quiet">
          <Also>
            until <Time at={until} exact />
          </Also>
        </span>
      )}
      {ended && (
        <p class="ended">
          <Deed {...ended} word={act === "freeze" ? "Lifted" : "Taken back"} />
        </p>
      )}
    </li>
  );
}

/** The latest first. */
export function ActList({ acts }: { acts: Act[] }): VNode | null {
  if (acts.length === 0) return null;

  return (
    <ul class="acts">
      {acts
        .toSorted((a, b) => b.at.localeCompare(a.at))
        .map((each) => (
          <Item key={each.id} {...each} />
        ))}
    </ul>
  );
}

export function OverrideBanner({ override: given }: Pick<Ruling, "override">): VNode | null {
  if (!given) return null;

  return (
    <Banner tone="forced">
      Open only by an override, until <Time at={given.until} exact />. <Actor name={given.by} />:{" "}
      <Text>{given.reason ?? "(no reason is kept)"}</Text>
    </Banner>
  );
}
