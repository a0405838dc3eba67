import type { VNode } from "preact";
import type { OutputOf } from "../../../library/recall.js";
import { ChoiceFilter, Filters, Pager, TextFilter } from "../../filters.js";
import { Bar, CommitLink, Empty, Heading, Text, Time } from "../../parts.js";
import { Loaded, useQuery } from "../../query.js";
import { pageNumber, type Route } from "../../route.js";
import { type Column, Table } from "../../table.js";

type Flaky = OutputOf<"checker.flaky">["flaky"][number];

const PAGE = 50;

function columnsFor(all: Flaky[]): Column<Flaky>[] {
  const most = all[0]?.commits ?? 1;
  const isShared = all.some(({ project }) => project !== all[0]?.project);

  return [
    {
      name: "Test",
      kind: "wide",
      draw: ({ test, project }) => (
        <>
          <Text>{test}</Text>
          {isShared && (
            <small>
              <Text>{project}</Text>
            </small>
          )}
        </>
      ),
    },
    { name: "Check", draw: ({ check }) => <Text>{check}</Text> },
    {
      name: "Commits",
      kind: "number",
      draw: ({ commits }) => (
        <>
          {commits} <Bar to={commits / most} tone="warn" />
        </>
      ),
    },
    {
      name: "Last seen",
      draw: ({ lastCommit, lastAt }) => (
        <>
          <CommitLink commit={lastCommit} /> <Time at={lastAt} />
        </>
      ),
    },
  ];
}

export function FlakyPage({ params }: Route): VNode {
  const page = pageNumber(params);
  const [check, since] = [params.get("check") ?? undefined, params.get("since") ?? undefined];
  const query = useQuery(
    (client) => client.call("checker.flaky", { check, since, limit: page * PAGE + 1 }),
    [String(params)],
  );

  return (
    <>
      <Heading title="Flaky tests">Each has both failed and passed on one commit</Heading>
      <Filters clears={["check", "since"]}>
        <TextFilter
          label="Check"
          param="check"
          any="Any"
          suggestions={[...new Set(query.data?.flaky.map((row) => row.check))]}
        />
        <ChoiceFilter
          label="Period"
          param="since"
          choices={[
            ["7d", "The last 7 days"],
            ["", "The last 30 days"],
            ["90d", "The last 90 days"],
          ]}
        />
      </Filters>
      <Loaded query={query}>
        {({ flaky }) =>
          flaky.length > 0 ? (
            <div class="card panel">
              <Table
                columns={columnsFor(flaky)}
                rows={flaky.slice((page - 1) * PAGE, page * PAGE)}
                keyOf={(row) => `${row.project} ${row.check} ${row.test}`}
              />
              <Pager page={page} more={flaky.length > page * PAGE} />
            </div>
          ) : (
            <Empty>
              None in this period. A test shows up here once CI runs a commit again with another
              result, so have it report each attempt with <code>recall checker ingest</code>.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
