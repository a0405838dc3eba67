import type { VNode } from "preact";
import type { OutputOf } from "../../../library/recall.js";
import { Actor } from "../../actor.js";
import type { Client } from "../../client.js";
import { ChoiceFilter, Filters, Pager } from "../../filters.js";
import { Banner, CommitLink, Empty, Heading, Panel, Text, Time } from "../../parts.js";
import { Loaded, useQuery } from "../../query.js";
import { linkTo, linkWith, pageNumber, type Route } from "../../route.js";
import { Table } from "../../table.js";
import { ActList } from "./act-list.js";
import { FreezeButtons } from "./acts.js";
import { Grid, ReleaseBadge } from "./grid.js";
import { Sentence } from "./requirements.js";

type Listed = OutputOf<"release.commits">;
type Release = OutputOf<"release.list">["releases"][number];

const COMMITS = 20;
const MAX_PAGES = 50;
const RELEASES = 10;
const MAX_RELEASES = 9999;

async function load(client: Client, gate: string, params: URLSearchParams) {
  const page = pageNumber(params);
  const allBranches = params.has("branches");
  const wanted = Math.min(MAX_RELEASES, Number(params.get("releases")) || RELEASES);

  const [listed, { releases }] = await Promise.all([
    client.call("release.commits", {
      gate,
      allBranches,
      limit: COMMITS,
      offset: (page - 1) * COMMITS,
    }),
    client.call("release.list", { gate, limit: wanted + 1 }),
  ]);

  return {
    listed,
    page,
    allBranches,
    releases: releases.slice(0, wanted),
    hasOlder: releases.length > wanted,
  };
}

function ReleasedNow({ gate, released }: Listed): VNode {
  if (!released) {
    return (
      <p class="quiet">
        Nothing yet. A deploy job records a release with{" "}
        <code>
          recall gate <Text>{gate.name}</Text> --record
        </code>
        .
      </p>
    );
  }

  return (
    <>
      <p class="released">
        <CommitLink commit={released.commit} gate={gate.id} /> <ReleaseBadge {...released} /> by{" "}
        <Actor name={released.actor} />, <Time at={released.at} />
      </p>
      {released.doubts.length > 0 && (
        <Banner tone="warn">
          <strong>The evidence has turned since.</strong>
          {released.doubts.map((doubt) => (
            <p key={doubt}>
              <Sentence>{doubt}</Sentence>
            </p>
          ))}
        </Banner>
      )}
    </>
  );
}

function Freezes({ gate, commits, pastFreezes }: Listed): VNode {
  const weekly = (commits[0]?.requirements ?? []).filter(
    ({ kind, status, evidence }) => kind === "freeze" && status === "fail" && evidence.length === 0,
  );

  return (
    <Panel
      title={gate.freezes.length + weekly.length > 0 ? "Frozen" : "Freezes"}
      aside={
        <div class="buttons">
          <FreezeButtons gate={gate} />
        </div>
      }
    >
      <ActList acts={gate.freezes} />
      {weekly.map(({ detail }) => (
        <Sentence key={detail}>{detail}</Sentence>
      ))}
      {gate.freezes.length + weekly.length === 0 && <p class="quiet">It is not frozen.</p>}
      {pastFreezes.length > 0 && (
        <details>
          <summary>Earlier freezes</summary>
          <ActList acts={pastFreezes} />
        </details>
      )}
    </Panel>
  );
}

function Releases(props: { gate: string; releases: Release[]; hasOlder: boolean }): VNode {
  const { gate, releases, hasOlder } = props;

  return (
    <Panel title="Releases">
      <div class="releases">
        <Table
          rows={releases}
          keyOf={({ id }) => id}
          columns={[
            { name: "Commit", draw: ({ commit }) => <CommitLink commit={commit} gate={gate} /> },
            { name: "How", draw: (release) => <ReleaseBadge {...release} /> },
            { name: "By", draw: ({ actor }) => <Actor name={actor} /> },
            { name: "When", kind: "rest", draw: ({ at }) => <Time at={at} exact /> },
          ]}
        />
      </div>
      {hasOlder && (
        <a href={linkWith({ releases: String(5 * releases.length) })}>Show older releases</a>
      )}
    </Panel>
  );
}

function NoCommits({ allBranches, page }: { allBranches: boolean; page: number }): VNode {
  if (page > 1) return <Empty>There are no older commits.</Empty>;

  return (
    <Empty>
      No check has reported on a commit{allBranches ? "" : " of the tracked branch"}. Have CI run{" "}
      <code>recall checker ingest CHECK -- COMMAND</code>
      {!allBranches && (
        <>
          , or <a href={linkWith({ branches: "all" })}>look at all branches</a>
        </>
      )}
      .
    </Empty>
  );
}

export function GatePage({ subject, params }: Route): VNode {
  const query = useQuery((client) => load(client, subject, params), [String(params)]);
  const gate = query.data?.listed.gate;

  return (
    <>
      <Heading title={gate?.name ?? "Gate"}>{gate?.project && <Text>{gate.project}</Text>}</Heading>
      <Loaded query={query}>
        {({ listed, releases, hasOlder, ...place }) => (
          <>
            {!listed.gate.enabled && (
              <Banner tone="warn">
                This gate is disabled, or no longer declared, so it passes nothing.
              </Banner>
            )}
            <div class="columns">
              <Panel title="Released now">
                <ReleasedNow {...listed} />
              </Panel>
              {listed.gate.project && <Freezes {...listed} />}
            </div>
            <Panel
              title="Commits"
              aside={
                <Filters>
                  <ChoiceFilter
                    label="Branches"
                    param="branches"
                    choices={[
                      ["", "The tracked one"],
                      ["all", "All"],
                    ]}
                  />
                </Filters>
              }
            >
              {listed.commits.length > 0 ? (
                <Grid listed={listed} stale={query.problem !== undefined} />
              ) : (
                <NoCommits {...place} />
              )}
              <Pager page={place.page} more={listed.more && place.page < MAX_PAGES} />
              {place.page >= MAX_PAGES && (
                <small>
                  For an older commit, <a href={linkTo("search")}>search for its id</a>.
                </small>
              )}
            </Panel>
            {releases.length > 0 && (
              <Releases gate={listed.gate.id} releases={releases} hasOlder={hasOlder} />
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
