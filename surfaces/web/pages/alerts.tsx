import type { VNode } from "preact";
import { alertRoute } from "../../../schemas/dashboard-routes.js";
import type { OutputOf } from "../../library/recall.js";
import type { Action } from "../action.js";
import type { Client } from "../client.js";
import { ActionButton } from "../confirm.js";
import { ChoiceFilter, Filters, Pager } from "../filters.js";
import {
  Also,
  Badge,
  Banner,
  Empty,
  Heading,
  inLocalTime,
  Panel,
  Text,
  Time,
  type Tone,
} from "../parts.js";
import { Loaded, useQuery } from "../query.js";
import { pageNumber, type Route } from "../route.js";
import { useSession } from "../session.js";
import { type Column, Table } from "../table.js";

type Delivery = OutputOf<"alert.deliveries">["deliveries"][number];
type Channel = OutputOf<"alert.list">["channels"][number];

const PAGE = 50;

const STATES: Record<Delivery["state"], { tone: Tone; word: string }> = {
  pending: { tone: "warn", word: "waiting" },
  silenced: { tone: "muted", word: "silenced" },
  delivered: { tone: "good", word: "delivered" },
  failed: { tone: "bad", word: "failed" },
  dropped: { tone: "muted", word: "dropped" },
};

const KINDS: Record<string, string> = {
  slack: "Slack",
  webhook: "Webhook",
  "commit-status": "GitHub commit statuses",
};

/** A delivery that did not arrive is a failure of the action. */
function arrived({ state, log }: Delivery): string {
  if (state !== "delivered") throw new Error(`It was not delivered: ${log.at(-1)?.detail}.`);

  return "Delivered.";
}

function turnOn({ name }: Channel): Action {
  return {
    verb: "Turn on",
    question: `Turn ${name} on?`,
    consequence:
      "What has waited for it is sent to the same address. If that is still gone, it goes off again.",
    reason: "none",
    run: (client) => client.call("alert.enable", { name }).then(() => `${name} is on.`),
  };
}

function sendTest({ name }: Channel): Action {
  return {
    verb: "Send a test",
    question: `Send a test to ${name}?`,
    consequence: "Whoever reads that channel will see it.",
    reason: "none",
    run: (client) => client.call("alert.test", { name }).then(arrived),
  };
}

function sendAgain({ id, channel, alert }: Delivery): Action {
  return {
    verb: "Send again",
    question: `Send “${alert.summary}” to ${channel} again?`,
    consequence: "It says what it said then, which may no longer be so.",
    reason: "none",
    run: (client) => client.call("alert.redeliver", { id }).then(arrived),
  };
}

function Channels({ channels }: { channels: Channel[] }): VNode {
  const { may } = useSession();
  const columns: Column<Channel>[] = [
    {
      name: "State",
      draw: ({ enabled }) => (
        <Badge tone={enabled ? "good" : "bad"}>{enabled ? "on" : "off"}</Badge>
      ),
    },
    {
      name: "Channel",
      kind: "wide",
      draw: ({ name, kind, disabledBy }) => (
        <>
          {name}{" "}
          <span class="quiet">
            · <Text>{KINDS[kind] ?? kind}</Text>
          </span>
          {disabledBy && (
            <small>
              It answered <Text>{disabledBy}</Text>, which says that its address is gone. If it is
              back, {may("alert.enable") ? "turn it on" : "ask an admin to turn it on"}. For a new
              address: <code>recall alert add {name} --replace</code>
            </small>
          )}
        </>
      ),
    },
  ];

  if (may("alert.enable")) {
    columns.push({
      name: "Action",
      kind: "action",
      draw: (channel) => (
        <ActionButton
          action={channel.enabled ? sendTest(channel) : turnOn(channel)}
          label={channel.enabled ? `to ${channel.name}` : channel.name}
          primary={!channel.enabled}
        />
      ),
    });
  }

  return <Table columns={columns} rows={channels} keyOf={({ name }) => name} />;
}

function Summary({ alert, log, state, nextAttemptAt }: Delivery): VNode {
  const last = log.at(-1);
  const summary = <Text>{inLocalTime(alert.summary)}</Text>;

  return (
    <>
      {alert.cause === "test" ? summary : <a href={alertRoute(alert)}>{summary}</a>}
      <small>
        {last ? <Text>{last.detail}</Text> : "Not tried yet"}
        {state === "pending" && last && nextAttemptAt && (
          <Also>
            next try <Time at={nextAttemptAt} exact />
          </Also>
        )}
      </small>
    </>
  );
}

function Deliveries({ deliveries }: { deliveries: Delivery[] }): VNode {
  const { may } = useSession();
  const columns: Column<Delivery>[] = [
    { name: "Queued", draw: ({ queuedAt }) => <Time at={queuedAt} /> },
    { name: "Channel", draw: ({ channel }) => channel },
    { name: "Alert", kind: "wide", draw: Summary },
    { name: "Tries", kind: "number", draw: ({ attempts }) => attempts },
    {
      name: "State",
      draw: ({ state }) => <Badge tone={STATES[state].tone}>{STATES[state].word}</Badge>,
    },
  ];
  const canRepeat = ({ state, alert }: Delivery): boolean =>
    state === "failed" && alert.cause !== "status";

  if (may("alert.redeliver") && deliveries.some(canRepeat)) {
    columns.push({
      name: "Action",
      kind: "action",
      draw: (each) =>
        canRepeat(each) && <ActionButton action={sendAgain(each)} label={each.alert.summary} />,
    });
  }

  return <Table columns={columns} rows={deliveries} keyOf={({ id }) => id} />;
}

async function load(client: Client, params: URLSearchParams) {
  const page = pageNumber(params);
  const state = Object.keys(STATES).find(
    (each): each is Delivery["state"] => each === params.get("state"),
  );

  const [{ channels }, { deliveries }] = await Promise.all([
    client.call("alert.list", {}),
    client.call("alert.deliveries", { state, limit: page * PAGE + 1 }),
  ]);

  return { channels, page, deliveries: deliveries.slice((page - 1) * PAGE) };
}

export function AlertsPage({ params }: Route): VNode {
  const query = useQuery((client) => load(client, params), [String(params)]);
  const states = Object.entries(STATES).map(([state, { word }]): [string, string] => [state, word]);

  return (
    <>
      <Heading title="Alerts">Who is told when the evidence turns</Heading>
      <Loaded query={query}>
        {({ channels, deliveries, page }) => {
          const off = channels.filter(({ enabled }) => !enabled).map(({ name }) => name);

          return (
            <>
              {off.length > 0 && (
                <Banner tone="bad">Alerts to {off.join(", ")} have stopped.</Banner>
              )}
              <Panel title="Channels">
                {channels.length > 0 ? (
                  <Channels channels={channels} />
                ) : (
                  <Empty>
                    Nobody is told yet. Add a channel with{" "}
                    <code>recall alert add team --slack URL</code>.
                  </Empty>
                )}
              </Panel>
              <Panel
                title="Deliveries"
                aside={
                  <Filters>
                    <ChoiceFilter label="State" param="state" choices={[["", "Any"], ...states]} />
                  </Filters>
                }
              >
                {deliveries.length > 0 ? (
                  <Deliveries deliveries={deliveries.slice(0, PAGE)} />
                ) : (
                  <Empty>
                    None. An alert is sent when a gate closes or opens, or somebody acts on one.
                  </Empty>
                )}
                <Pager page={page} more={deliveries.length > PAGE} />
              </Panel>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
