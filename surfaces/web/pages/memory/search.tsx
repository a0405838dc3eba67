import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { clip } from "../../../../schemas/text.js";
import type { OutputOf } from "../../../library/recall.js";
import { Actor } from "../../actor.js";
import type { Client } from "../../client.js";
import { ChoiceFilter, Filters, Pager, SearchBox, TextFilter } from "../../filters.js";
import {
  Also,
  Banner,
  Bar,
  CellLink,
  CommitLink,
  Empty,
  Heading,
  Panel,
  Text,
  Time,
} from "../../parts.js";
import { Loaded, useOnce, useQuery } from "../../query.js";
import { linkTo, pageNumber, type Route } from "../../route.js";
import { useSession } from "../../session.js";
import { NoteState } from "./note-state.js";
import { Packet } from "./packet.js";
import { KINDS, plainWord } from "./words.js";

const PAGE = 25;
const FILTERS = ["kind", "project", "by", "since", "replaced"];
const TITLE_LENGTH = 200;
/** The kind and the type of a note that was given none. */
const UNSAID = ["observation", "context"];

type Row = Omit<OutputOf<"memory.list">["memories"][number], "tags" | "uses">;

/** With no words, the latest notes. One row more than a page tells whether another follows. */
async function find(client: Client, params: URLSearchParams): Promise<Row[]> {
  const [query, kind, project, by, since] = ["q", "kind", "project", "by", "since"].map(
    (name) => params.get(name) ?? undefined,
  );
  const shared = { project, by, since, limit: PAGE + 1, offset: (pageNumber(params) - 1) * PAGE };

  if (!query) {
    const { memories } = await client.call("memory.list", { ...shared, type: kind });

    return memories.map((row) => ({
      ...row,
      content: clip(row.content.split("\n", 1).join(), TITLE_LENGTH),
    }));
  }

  const superseded = params.has("replaced");
  const { results } = await client.call("search", { ...shared, query, kind, superseded });

  return results.map((cell) => ({
    ...cell,
    type: cell.kind,
    content: cell.title,
    project: cell.scope.project,
  }));
}

function Hit({ row }: { row: Row }): VNode {
  const { id, content, type, actor, project, createdAt, challengedBy, effectiveConfidence } = row;

  return (
    <li>
      <div>
        <CellLink id={id}>{content}</CellLink>
        <small>
          <Actor name={actor} /> · <Time at={createdAt} />
          {!UNSAID.includes(type) && (
            <Also>
              <Text>{plainWord(type)}</Text>
            </Also>
          )}
          {project !== "global" && (
            <Also>
              <Text>{project}</Text>
            </Also>
          )}{" "}
          <NoteState {...row} />
        </small>
      </div>
      <Bar to={effectiveConfidence} tone={challengedBy.length > 0 ? "warn" : "info"} />
      <span title="Confidence">{effectiveConfidence.toFixed(2)}</span>
    </li>
  );
}

function NoHits({ params }: { params: URLSearchParams }): VNode {
  const { may } = useSession();

  if (FILTERS.some((name) => params.has(name)))
    return <Empty>No note matches. Try without the filters.</Empty>;
  if (params.has("q")) return <Empty>No note matches. Try fewer words, or other ones.</Empty>;

  return (
    <Empty>
      No notes yet. Connect an agent with <code>recall install</code>
      {may("remember") && ", or write the first one here"}.
    </Empty>
  );
}

function Results({ params }: { params: URLSearchParams }): VNode {
  const query = useQuery((client) => find(client, params), [String(params)]);

  return (
    <Loaded query={query}>
      {(rows) => (
        <>
          {rows.length > 0 ? (
            <ol class="hits">
              {rows.slice(0, PAGE).map((row) => (
                <Hit key={row.id} row={row} />
              ))}
            </ol>
          ) : (
            <NoHits params={params} />
          )}
          <Pager page={pageNumber(params)} more={rows.length > PAGE} />
        </>
      )}
    </Loaded>
  );
}

function CommitHit({ typed }: { typed: string }): VNode | null {
  const { data } = useQuery((client) => client.call("checker.ledger", { commit: typed, limit: 1 }));
  const commit = data?.ledger[0]?.commit;

  return commit ? (
    <Banner tone="info">
      Checks have reported on this commit. See whether <CommitLink commit={commit} /> can ship.
    </Banner>
  ) : null;
}

export function SearchPage({ params }: Route): VNode {
  const { may } = useSession();
  const field = useRef<HTMLInputElement>(null);
  const known = useOnce((client) => client.call("memory.stats", {}));
  const words = params.get("q");

  // Not on coming back to results, where a phone's keyboard would cover them.
  useLayoutEffect(() => void (words || field.current?.focus()), []);

  return (
    <>
      <Heading title="Notes">
        {may("remember") && (
          <a class="button primary" href={linkTo("write")}>
            Write a note
          </a>
        )}
      </Heading>
      <SearchBox
        field={field}
        label="Search"
        param="q"
        hint="Words, a note's handle or id, or a commit"
      />
      <Filters clears={FILTERS}>
        <ChoiceFilter
          label="Kind"
          param="kind"
          choices={[["", "Any"], ...KINDS.map((kind): [string, string] => [kind, kind])]}
        />
        <TextFilter
          label="Project"
          param="project"
          any="Any"
          suggestions={Object.keys(known?.byProject ?? {})}
        />
        <TextFilter
          label="Author"
          param="by"
          any="Anyone"
          suggestions={Object.keys(known?.byActor ?? {})}
        />
        <ChoiceFilter
          label="Written"
          param="since"
          choices={[
            ["", "At any time"],
            ["24h", "In the last day"],
            ["7d", "In the last week"],
            ["30d", "In the last month"],
          ]}
        />
        {words && (
          <ChoiceFilter
            label="Versions"
            param="replaced"
            choices={[
              ["", "Current"],
              ["yes", "Replaced too"],
            ]}
          />
        )}
      </Filters>
      {words && /^[\da-f]{7,64}$/i.test(words) && may("checker.ledger") && (
        <CommitHit key={words} typed={words} />
      )}
      <div class="columns ragged">
        <Panel title={words ? "Matches" : "The latest notes"}>
          <Results params={params} />
        </Panel>
        {words && (
          <Panel title="What an agent is told">
            <Packet task={words} />
          </Panel>
        )}
      </div>
    </>
  );
}
