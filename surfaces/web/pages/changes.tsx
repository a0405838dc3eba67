import type { VNode } from "preact";
import type { InputOf, OutputOf } from "../../library/recall.js";
import { type Action, outcomeOf } from "../action.js";
import { ActorLink, isAutomatic } from "../actor.js";
import { ActionButton } from "../confirm.js";
import { ChoiceFilter, Filters, TextFilter, TimeFilter } from "../filters.js";
import { Badge, CellLink, CommitLink, capitalised, Empty, Heading, Text, Time } from "../parts.js";
import { Loaded, useQuery } from "../query.js";
import { linkTo, linkWith, type Route } from "../route.js";
import { useSession } from "../session.js";
import { type Column, Table } from "../table.js";
import { plainWord } from "./memory/words.js";

type Entry = OutputOf<"rollback.list">["rollback"][number];
type Kind = NonNullable<Entry["kind"]>;

const PAGE = 50;
const FILTERS = ["by", "kind", "since", "until"];
const MINUTE_MS = 60_000;

const KINDS: Record<Kind, string> = {
  note: "Note",
  withdrawal: "Withdrawal",
  pin: "Pin",
  link: "Link",
  verdict: "Check result",
  release: "Release or approval",
  program: "Program",
  review: "Review",
  setting: "Setting",
  rollback: "Rollback",
  purge: "Purge",
};

/** A setting is journaled as `thing.verb key=value…`. */
const VERBS: Record<string, string> = {
  add: "added",
  create: "created",
  remove: "removed",
  revoke: "revoked",
  enable: "turned on",
  disable: "turned off",
  silence: "silenced",
  unsilence: "unsilenced",
};
const THINGS: Record<string, string> = { alert: "alert channel", oidc: "CI sign-in" };

function summaryOf({ kind, summary }: Entry): string {
  if (kind === "verdict") return summary.replace(/(?<=: )\w+$/, plainWord);
  if (kind === "review") return capitalised(summary.replace(/ \(review \w+\)$/, ""));
  if (kind === "release" || kind === "pin") return capitalised(summary);
  if (kind !== "setting") return summary;

  const [, thing, verb = "", details = ""] = /^(\w+)\.(\w+) ?(.*)/.exec(summary) ?? [];
  if (!thing) return capitalised(summary);

  const named = details.replace(/\w+=[\da-f-]{32,} ?/g, "").replace(/ (?=\w+=)/g, ", ");

  return capitalised(
    `${THINGS[thing] ?? thing} ${VERBS[verb] ?? verb}${named && `: ${named.replaceAll("=", " ")}`}`,
  );
}

function rollback(entry: Entry): Action {
  const restores = entry.kind === "rollback" || entry.kind === "withdrawal";
  const verb = restores ? "Restore" : "Roll back";

  return {
    verb,
    question: `${verb} “${summaryOf(entry)}”?`,
    consequence: restores
      ? `This cancels the ${entry.kind}, so that things stand as they did before it.`
      : "This cancels the one entry. Nothing is deleted, and the rollback can itself be undone.",
    run: async (client, { reason }) =>
      outcomeOf(
        await client.call("rollback.apply", { id: entry.id, reason }),
        restores ? "Restored." : "Rolled back.",
      ),
  };
}

function Subject(entry: Entry): VNode {
  const { cellId, commit, reason, rolledBackBy } = entry;
  const subject = <CellLink id={cellId}>{summaryOf(entry)}</CellLink>;

  return (
    <>
      {rolledBackBy ? <s>{subject}</s> : subject} {commit && <CommitLink commit={commit} />}{" "}
      {rolledBackBy && <Badge tone="warn">rolled back</Badge>}
      {reason && (
        <small>
          <Text>{reason}</Text>
        </small>
      )}
    </>
  );
}

/** The times are the reader's own, and `until` takes in all of its minute. */
function requestOf(params: URLSearchParams): InputOf<"rollback.list"> {
  const time = (name: string, moreMs: number): string | undefined =>
    params.has(name)
      ? new Date(Date.parse(params.get(name) ?? "") + moreMs).toISOString()
      : undefined;

  return {
    by: params.get("by") ?? undefined,
    kind: Object.keys(KINDS).find((kind): kind is Kind => kind === params.get("kind")),
    since: time("since", 0),
    until: time("until", MINUTE_MS - 1),
    oldestFirst: params.has("oldest"),
    after: params.get("after") ?? undefined,
    limit: PAGE + 1,
  };
}

function Pages({ params, entries }: { params: URLSearchParams; entries: Entry[] }): VNode | null {
  const isOldestFirst = params.has("oldest");
  const last = entries.length > PAGE && entries[PAGE - 1];
  if (!last && !params.has("after")) return null;

  return (
    <nav class="pager" aria-label="Pages of the list">
      {(isOldestFirst || params.has("after")) && (
        <a href={linkWith({ oldest: "", after: "" })}>Newest</a>
      )}
      {last && <a href={linkWith({ after: last.id })}>{isOldestFirst ? "Newer" : "Older"}</a>}
      {(!isOldestFirst || params.has("after")) && (
        <a href={linkWith({ oldest: "first", after: "" })}>Oldest</a>
      )}
    </nav>
  );
}

export function ChangesPage({ params }: Route): VNode {
  const { identity, may } = useSession();
  const query = useQuery(
    async (client) => client.call("rollback.list", requestOf(params)),
    [String(params)],
  );
  const actors = query.data?.rollback
    .map(({ actor }) => actor)
    .filter((actor) => !isAutomatic(actor));

  // Only an admin may undo what bears on a release, and the commit's page has the usual ways.
  const offersRollback = ({ kind, actor, rolledBackBy }: Entry): boolean =>
    !rolledBackBy &&
    kind !== "purge" &&
    kind !== "setting" &&
    (identity.role === "admin" || (actor === identity.actor && kind !== "release"));

  const columns: Column<Entry>[] = [
    { name: "When", draw: ({ createdAt }) => <Time at={createdAt} /> },
    { name: "Actor", draw: ({ actor }) => <ActorLink name={actor} /> },
    {
      name: "Kind",
      draw: ({ kind, action }) => <Badge tone="muted">{kind ? KINDS[kind] : action}</Badge>,
    },
    { name: "Subject", kind: "wide", draw: Subject },
  ];

  if (may("rollback.apply")) {
    columns.push({
      name: "Action",
      kind: "action",
      draw: (entry) =>
        offersRollback(entry) && <ActionButton action={rollback(entry)} label={summaryOf(entry)} />,
    });
  }

  return (
    <>
      <Heading title="Changes">Everything that was written, and by whom</Heading>
      <Filters clears={FILTERS}>
        <TextFilter label="Actor" param="by" any="Anyone" suggestions={[...new Set(actors)]} />
        <ChoiceFilter label="Kind" param="kind" choices={[["", "Any"], ...Object.entries(KINDS)]} />
        <TimeFilter label="From" param="since" />
        <TimeFilter label="To" param="until" />
        <ChoiceFilter
          label="Order"
          param="oldest"
          choices={[
            ["", "Newest first"],
            ["first", "Oldest first"],
          ]}
        />
      </Filters>
      <Loaded query={query}>
        {({ rollback: entries }) =>
          entries.length > 0 ? (
            <div class="card panel">
              <Table columns={columns} rows={entries.slice(0, PAGE)} keyOf={({ id }) => id} />
              <Pages params={params} entries={entries} />
            </div>
          ) : (
            <Empty>
              {String(params) ? (
                <>
                  No change matches. <a href={linkTo("changes")}>Show them all</a>
                </>
              ) : (
                <>
                  Nothing has been written yet. <a href={linkTo("search")}>Start with a note</a>
                </>
              )}
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
