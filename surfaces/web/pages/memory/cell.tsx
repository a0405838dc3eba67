import type { VNode } from "preact";
import { printable } from "../../../../schemas/text.js";
import type { OutputOf } from "../../../library/recall.js";
import { Actor, isAutomatic } from "../../actor.js";
import type { Client } from "../../client.js";
import { Banner, CellLink, Heading, Panel, Text, Time, useTitle } from "../../parts.js";
import { Loaded, useQuery } from "../../query.js";
import type { Route } from "../../route.js";
import { CellHistory, Versions } from "./cell-history.js";
import { Confidence, Voices } from "./confidence.js";
import { EvidenceGraph, neighboursOf } from "./evidence-graph.js";
import { type Note, NoteButtons } from "./note-buttons.js";
import { NoteState } from "./note-state.js";

async function load(client: Client, ref: string) {
  const [why, history] = await Promise.all([
    client.call("explain", { ref }),
    client.call("history", { ref }),
  ]);
  const cell = history.lineage.find(({ id }) => id === why.id);
  if (!cell) throw new Error("The cell is missing from its own history.");

  return { cell, why, history, neighbours: await neighboursOf(client, cell) };
}

function Claim({ cell }: { cell: Note }): VNode {
  // The tag of a tie to code ends in an anchor, which only a checkout can read.
  const tags = Object.entries(cell.tags).map(
    ([family, values]) =>
      `${family}: ${values.map((value) => value.replace(/ @[\da-f]*$/, "")).join(", ")}`,
  );
  const expires = cell.policy.expires_at;

  const fields = [
    ["By", <Actor name={cell.actor} />],
    ["Written", <Time at={cell.createdAt} exact />],
    ["Expires", expires && <Time at={expires} exact />],
    ["Kind", <Text>{cell.kind.replaceAll("_", " ")}</Text>],
    ["Project", <Text>{cell.scope.project}</Text>],
    ["Tags", tags.length > 0 && <Text>{tags.join(" · ")}</Text>],
    [
      "Sources",
      cell.evidence.source_refs.length > 0 && <Text>{cell.evidence.source_refs.join(", ")}</Text>,
    ],
  ] as const;

  return (
    <Panel title="Claim">
      {cell.summary && <p class="prose">{printable(cell.summary)}</p>}
      {cell.body && cell.body !== cell.title && <p class="prose">{printable(cell.body)}</p>}
      <dl class="fields">
        {fields.map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Panel>
  );
}

function Outdated({ cell, history }: { cell: Note; history: OutputOf<"history"> }): VNode | null {
  const current = history.lineage.find(({ id }) => id === history.current);
  if (!current || current === cell || isAutomatic(cell.actor)) return null;

  return (
    <Banner tone="warn">
      The current version is <CellLink id={current.id}>{current.title}</CellLink>
    </Banner>
  );
}

export function CellPage({ subject }: Route): VNode {
  const query = useQuery((client) => load(client, subject));

  useTitle(query.data?.cell.title ?? "Note");

  return (
    <Loaded query={query}>
      {({ cell, why, history, neighbours }) => (
        <>
          <Heading title={cell.title}>
            <code>{cell.handle}</code> <NoteState {...cell} />
          </Heading>
          <Outdated cell={cell} history={history} />
          <NoteButtons note={cell} />
          <div class="columns">
            <Panel title="Confidence">
              <Confidence {...why} />
            </Panel>
            <Claim cell={cell} />
          </div>
          <Panel title="Evidence">
            <EvidenceGraph cell={cell} why={why} neighbours={neighbours} />
            <Voices {...why} />
          </Panel>
          {history.lineage.length > 1 && !isAutomatic(cell.actor) && (
            <Panel title="Versions">
              <Versions {...history} />
            </Panel>
          )}
          <Panel title="History">
            <CellHistory history={history} why={why} />
          </Panel>
        </>
      )}
    </Loaded>
  );
}
