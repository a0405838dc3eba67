import type { VNode } from "preact";
import type { OutputOf } from "../../library/recall.js";
import { Actor, ActorLink, actorName, isAutomatic } from "../actor.js";
import { Bar, capitalised, Empty, figure, Heading, Panel, percent } from "../parts.js";
import { Loaded, useQuery } from "../query.js";
import { linkTo } from "../route.js";
import { type Column, Table } from "../table.js";

type Standing = OutputOf<"calibration">["actors"][number];
type Bin = Standing["bins"][number];

function Reliability({ record }: { record: Standing }): VNode {
  const { bins } = record;
  const most = Math.max(...bins.map(({ count }) => count));
  const describe = ({ count, stated, observed }: Bin): string =>
    `stated ${figure(stated)}, held ${figure(observed)} of ${count}`;

  return (
    <div>
      <h3>
        <Actor name={record.actor} />
      </h3>
      <figure class="chart reliability">
        <span>1</span>
        <svg role="img" aria-label={`${actorName(record.actor)}: ${bins.map(describe).join("; ")}`}>
          <rect class="grid" width="100%" height="100%" />
          <line class="ideal" y1="100%" x2="100%" />
          {bins.map((bin) => {
            const [x, y] = [percent(bin.stated), percent(1 - bin.observed)];

            return (
              <g key={bin.from} class={bin.observed < bin.stated ? "warn" : "info"}>
                <title>{describe(bin)}</title>
                <line x1={x} x2={x} y1={percent(1 - bin.stated)} y2={y} />
                <circle cx={x} cy={y} r={3 + 5 * Math.sqrt(bin.count / most)} />
              </g>
            );
          })}
        </svg>
        <span>0</span>
        <figcaption>
          <span>0</span>
          <span>stated</span>
          <span>1</span>
        </figcaption>
      </figure>
    </div>
  );
}

function Trust({ trust }: Standing): VNode {
  return (
    <>
      <Bar to={trust} tone={trust < 1 ? "warn" : "info"} /> {trust.toFixed(2)}
    </>
  );
}

function Record({ actor, overConfident, summary }: Standing): VNode {
  return (
    <>
      <ActorLink name={actor} />
      <small class={overConfident ? "bad toned" : undefined}>{capitalised(summary)}</small>
    </>
  );
}

const COLUMNS: Column<Standing>[] = [
  { name: "Actor", kind: "wide", draw: Record },
  { name: "Error", kind: "number", draw: ({ brier }) => brier.toFixed(3) },
  { name: "Trust", kind: "number", draw: Trust },
  { name: "Notes", kind: "number", draw: ({ cells }) => cells },
  { name: "Contradicted", kind: "number", draw: ({ provenWrong }) => provenWrong },
];

function Report({ actors }: { actors: Standing[] }): VNode {
  if (actors.length === 0) {
    return (
      <Empty>
        Nobody has written anything yet. <a href={linkTo("search")}>Start with a note</a>
      </Empty>
    );
  }

  const rows = actors.toSorted(
    (a, b) =>
      Number(b.overConfident) - Number(a.overConfident) ||
      Number(isAutomatic(a.actor)) - Number(isAutomatic(b.actor)) ||
      b.brier - a.brier,
  );

  return (
    <>
      <div class="card panel">
        <Table columns={COLUMNS} rows={rows} keyOf={({ actor }) => actor} />
        <small>
          Error is the Brier score: 0 is perfect, and 0.25 is no better than a coin. A note counts
          as wrong if a check fails it or another actor contradicts it. Only contradictions lower
          trust.
        </small>
      </div>
      <Panel title="Reliability">
        <p class="quiet">
          The share of claims that held, by stated confidence. Below the diagonal an actor was too
          sure. A larger dot is more claims.
        </p>
        <div class="multiples">
          {rows.map((record) => (
            <Reliability key={record.actor} record={record} />
          ))}
        </div>
      </Panel>
    </>
  );
}

export function CalibrationPage(): VNode {
  const query = useQuery((client) => client.call("calibration", {}));

  return (
    <>
      <Heading title="Calibration">
        How sure each actor said it was, and how often it was right
      </Heading>
      <Loaded query={query}>{Report}</Loaded>
    </>
  );
}
