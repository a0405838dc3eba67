import type { VNode } from "preact";
import { oneLine, printable } from "../../../schemas/text.js";
import type { Review } from "../../library/index.js";
import { type Action, outcomeOf } from "../action.js";
import { Actor } from "../actor.js";
import { ActionButton } from "../confirm.js";
import { Pager } from "../filters.js";
import { Badge, Banner, CellLink, Empty, Heading, Panel, Text, Time } from "../parts.js";
import { Loaded, useOnce, useQuery } from "../query.js";
import { pageNumber, type Route } from "../route.js";
import { useSession } from "../session.js";
import { type Column, Table } from "../table.js";
import { plainWord } from "./memory/words.js";

const PAGE = 25;
const TARGETS_SHOWN = 5;
const RELATIONS = ["contradicts", "concerns", "supersedes", "supports", "depends_on"] as const;

const DEEDS = { withdraw: "A withdrawal", rollback: "A rollback", purge: "A purge" };

function subjectOf({ write }: Review): string {
  if (write.type === "cell") return write.proposal.content.title ?? "(no title)";
  if (write.type === "edge") return write.edge.title;
  if (write.type === "record")
    return `The ${write.family.replace(/^recall-/, "")} ${write.name ?? ""}`.trim();

  return DEEDS[write.type];
}

function decision(review: Review, verb: "approve" | "reject"): Action {
  const [word, done] = verb === "approve" ? ["Approve", "Approved."] : ["Reject", "Rejected."];

  return {
    verb: word,
    question: `${word} “${subjectOf(review)}”?`,
    consequence:
      verb === "approve"
        ? `It takes effect under the name of ${review.actor}.`
        : "It never takes effect.",
    run: async (client, { reason }) =>
      outcomeOf(await client.call(`review.${verb}`, { id: review.id, reason }), done),
  };
}

/** The cells that the write would act on. */
function targetsOf({ write, targetId }: Review): [how: string, ref: string][] {
  if (write.type === "edge") return write.edge.members.map(({ role, nodeId }) => [role, nodeId]);
  if (write.type === "withdraw" && !write.family) return [["withdraws", targetId]];
  if (write.type !== "cell") return [];

  const { evidence } = write.proposal;

  return RELATIONS.flatMap((kind) =>
    evidence[kind].map((ref): [string, string] => [plainWord(kind), ref]),
  );
}

/** If it cannot be read its id stands in, and the link's own page says why. */
function Target({ id }: { id: string }): VNode {
  const cell = useOnce((client) => client.call("cell.show", { ref: id }));

  return <CellLink id={id}>{cell && "title" in cell ? cell.title : id.slice(0, 8)}</CellLink>;
}

/** A custom program's code, which nobody should approve unread. */
function sourceOf({ write }: Review): string | undefined {
  const field = (value: unknown, name: string): unknown => Reflect.get(Object(value), name);
  const source = write.type === "record" && field(field(write.value, "spec"), "source");

  // Each of these ends a comment, so none may pass for a space.
  return typeof source === "string" ? source.replace(/\r\n?|[\u2028\u2029]/g, "\n") : undefined;
}

function Held({ review }: { review: Review }): VNode {
  const { may } = useSession();
  const { write } = review;
  const body = write.type === "cell" ? write.proposal.content.body : undefined;
  const targets = targetsOf(review);
  const source = sourceOf(review);

  return (
    <article class="card panel" aria-label={oneLine(subjectOf(review))}>
      <header>
        <h2>
          <Text>{subjectOf(review)}</Text>
        </h2>
        <small>
          By <Actor name={review.actor} /> · <Time at={review.createdAt} />
        </small>
      </header>
      {body && body !== subjectOf(review) && <p class="prose">{printable(body)}</p>}
      {targets.length > 0 && (
        <ul class="targets">
          {targets.slice(0, TARGETS_SHOWN).map(([how, ref]) => (
            <li>
              <Text>{how}</Text> <Target id={ref} />
            </li>
          ))}
          {targets.length > TARGETS_SHOWN && <li>and {targets.length - TARGETS_SHOWN} more</li>}
        </ul>
      )}
      <Banner tone="warn">
        <Text>{review.reasons.map(({ message }) => message).join(" ")}</Text>
      </Banner>
      {source && <pre>{printable(source)}</pre>}
      <details>
        <summary>The whole write</summary>
        <pre>{printable(JSON.stringify(write, null, 2))}</pre>
      </details>
      {may("review.approve") && (
        <div class="buttons">
          <ActionButton action={decision(review, "reject")} />
          <ActionButton action={decision(review, "approve")} primary />
        </div>
      )}
    </article>
  );
}

function Subject(review: Review): VNode {
  const { write, status, targetId, actor, reviewerReason } = review;
  const isWritten = write.type === "cell" && status === "approved";

  return (
    <>
      <CellLink id={isWritten ? targetId : undefined}>{subjectOf(review)}</CellLink>
      {write.type === "withdraw" && !write.family && (
        <>
          {" "}
          of <Target id={targetId} />
        </>
      )}
      <span class="quiet">
        {" "}
        by <Actor name={actor} />
      </span>
      <small>
        <Text>{reviewerReason ?? "No reason was given."}</Text>
      </small>
    </>
  );
}

const DECIDED: Column<Review>[] = [
  {
    name: "Decision",
    draw: ({ status }) => <Badge tone={status === "approved" ? "good" : "bad"}>{status}</Badge>,
  },
  { name: "Decided by", draw: ({ reviewer = "" }) => <Actor name={reviewer} /> },
  { name: "Write, and why", kind: "wide", draw: Subject },
  { name: "When", draw: ({ decidedAt, createdAt }) => <Time at={decidedAt ?? createdAt} /> },
];

export function ReviewsPage({ params }: Route): VNode {
  const { may } = useSession();
  const page = pageNumber(params);
  const query = useQuery(
    (client) => client.call("review.list", { decided: page * PAGE + 1 }),
    [page],
  );

  return (
    <>
      <Heading title="Reviews">
        Writes that wait for a decision
        {may("review.approve") ? "" : ", which takes an admin's token"}
      </Heading>
      <Loaded query={query}>
        {({ reviews }) => {
          const waiting = reviews.filter(({ status }) => status === "pending");
          const decided = reviews.filter(({ status }) => status !== "pending");

          return (
            <>
              {page === 1 && waiting.map((review) => <Held key={review.id} review={review} />)}
              {waiting.length === 0 && (
                <Empty>
                  Nothing is waiting, so there is nothing to do. A write is held here when it asks
                  for review, or would end a note that a gate stands on.
                </Empty>
              )}
              {decided.length > 0 && (
                <Panel title="Decided">
                  <Table
                    columns={DECIDED}
                    rows={decided.slice((page - 1) * PAGE, page * PAGE)}
                    keyOf={({ id }) => id}
                  />
                  <Pager page={page} more={decided.length > page * PAGE} />
                </Panel>
              )}
            </>
          );
        }}
      </Loaded>
    </>
  );
}
