import type { VNode } from "preact";
import type { Client } from "../../client.js";
import { Also, Banner, Empty, Heading, shortCommit, Text, Time, type Tone } from "../../parts.js";
import { Loaded, useQuery } from "../../query.js";
import { linkTo, type Route } from "../../route.js";
import { useSession } from "../../session.js";
import { CheckCard } from "./checks.js";
import { RulingCard } from "./ruling.js";
import type { Ruling } from "./status.js";

const NAMES_SHOWN = 3;

const list = new Intl.ListFormat("en", { type: "disjunction" });

async function load(client: Client, commit: string, gate: string | undefined, withChecks: boolean) {
  const [answer, shown] = await Promise.all([
    client.call("release.show", { commit, gate }),
    withChecks ? client.call("checker.show", { commit }) : undefined,
  ]);
  const isAsked = ({ id, name }: Ruling): boolean => gate === id || gate === name;

  return {
    ...answer,
    // With no gate to complete a short id, the checks do.
    commit: answer.gates.length > 0 ? answer.commit : (shown?.commit ?? answer.commit),
    asked: answer.gates.filter(isAsked),
    others: answer.gates.filter((each) => !isAsked(each)),
    checks: shown?.checks ?? [],
  };
}

/** The page's answer in one line. */
function headline(commit: string, gates: Ruling[]): { title: string; tone?: Tone } {
  const names = (some: Ruling[]): string =>
    some.length > NAMES_SHOWN
      ? `${some.length} gates`
      : list.format(new Set(some.map(({ name }) => name)));
  const closed = gates.filter(({ status }) => status !== "pass");
  const forced = gates.filter(({ override }) => override);
  const short = shortCommit(commit);

  if (closed.some(({ status }) => status === "fail"))
    return { title: `${short} cannot ship to ${names(closed)}`, tone: "bad" };
  if (closed.length > 0)
    return { title: `${short} cannot ship to ${names(closed)} yet`, tone: "warn" };
  if (forced.length > 0)
    return { title: `${short} can ship to ${names(forced)} only by an override`, tone: "forced" };

  return gates.length > 0
    ? { title: `${short} can ship to ${names(gates)}`, tone: "good" }
    : { title: `No gate has heard of ${short}` };
}

/** Can this commit ship, and if not, why? Alerts and commit statuses link here. */
export function CommitPage({ subject, params }: Route): VNode {
  const { may } = useSession();
  const gate = params.get("gate") ?? undefined;
  const query = useQuery((client) => load(client, subject, gate, may("checker.show")), [gate]);
  const { data, problem } = query;
  const stale = problem !== undefined;

  const heading =
    data && !stale
      ? headline(data.commit, data.asked.length > 0 ? data.asked : data.others)
      : { title: `${shortCommit(subject)}${stale ? ": status unknown" : ""}` };

  return (
    <>
      <Heading {...heading}>
        {data && (
          <>
            <code>{data.commit}</code>
            {data.branch && (
              <Also>
                <Text>{data.branch}</Text>
              </Also>
            )}
            {data.committedAt && (
              <Also>
                committed <Time at={data.committedAt} />
              </Also>
            )}
          </>
        )}
      </Heading>
      {data?.isShortId && data.checks.length === 0 && (
        <Banner tone="warn">
          This is only the start of a commit's id, and nothing here gives the rest. An approval or
          an override of it would not count for the full id. Put that in the address.
        </Banner>
      )}
      <Loaded query={query}>
        {({ commit, asked, others, checks }) => (
          <div class="columns ragged">
            <section class="stack" aria-label="Gates">
              {[...asked, ...others].map((each) => (
                <RulingCard key={each.id} gate={each} commit={commit} stale={stale} />
              ))}
              {asked.length + others.length === 0 && (
                <Empty>
                  Check the id, or pick the commit on <a href={linkTo("")}>a gate's page</a>. For a
                  repository with no gate yet, run <code>recall release init</code>.
                </Empty>
              )}
            </section>
            <section class="stack" aria-label="Checks">
              {checks.map((check) => (
                <CheckCard key={`${check.project} ${check.check}`} check={check} />
              ))}
              {checks.length === 0 && (
                <Empty>
                  No check has reported on this commit. This page fills in as CI runs{" "}
                  <code>recall checker ingest</code>.
                </Empty>
              )}
            </section>
          </div>
        )}
      </Loaded>
    </>
  );
}
