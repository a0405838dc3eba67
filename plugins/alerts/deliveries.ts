import * as z from "zod";
import {
  type Alert,
  type Block,
  type Context,
  closedObject,
  defineOperation,
  fail,
  findByPrefix,
  limitSchema,
  type ReadSql,
  refSchema,
  type Sql,
  toIso,
  toned,
} from "../sdk/index.js";
import { channelName, findChannel } from "./channels.js";
import { enqueue, lease, reopen } from "./outbox.js";
import { DELIVERY_STATES, type DeliveryRow } from "./tables.js";

const SHORT_ID = "msg_".length + 8;
const TONES = {
  pending: "warn",
  silenced: "muted",
  delivered: "good",
  failed: "bad",
  dropped: "muted",
} as const;

const deliverySchema = () =>
  z.object({
    id: z.string(),
    channel: z.string(),
    programId: z.string(),
    state: z.enum(DELIVERY_STATES),
    attempts: z.int(),
    queuedAt: z.string(),
    nextAttemptAt: z.string().optional(),
    /** The latest attempts, oldest first. */
    log: z.array(z.object({ at: z.string(), outcome: z.string(), detail: z.string() })),
    alert: z.looseObject({
      status: z.string(),
      cause: z.string(),
      summary: z.string(),
      program: z.looseObject({ id: z.string(), operation: z.string() }),
    }),
  });

type Delivery = z.infer<ReturnType<typeof deliverySchema>>;

function toDelivery(row: DeliveryRow): Delivery {
  const { id, channel, state, attempts } = row;

  return {
    id,
    channel,
    programId: row.program_id,
    state,
    attempts,
    queuedAt: toIso(row.queued_at),
    nextAttemptAt: row.next_at === null ? undefined : toIso(row.next_at),
    log: JSON.parse(row.log),
    alert: JSON.parse(row.alert),
  };
}

function findDelivery(sql: ReadSql, ref: string): DeliveryRow {
  const from = { noun: "delivery", query: "SELECT * FROM alert_deliveries", lead: "msg_" };

  return findByPrefix(sql, ref, from, "id");
}

function table(deliveries: Delivery[]): Block[] {
  return [
    {
      columns: ["delivery", "queued", "channel", "state", "tries", "last", "alert"],
      rows: deliveries.map(({ id, queuedAt, channel, state, attempts, log, alert }) => [
        id.slice(0, SHORT_ID),
        queuedAt,
        channel,
        toned(TONES[state], state),
        attempts,
        log.at(-1)?.detail,
        alert.summary,
      ]),
      empty: "No deliveries.",
    },
  ];
}

/** Queues a delivery and makes its first attempt here, so that the caller sees how it went. */
async function sendNow(
  context: Context,
  queue: (sql: Sql, now: number) => DeliveryRow,
): Promise<Delivery> {
  const courier = await (await import("./courier.js")).createCourier(context);

  const { channel, row } = await context.transaction(({ sql }) => {
    const queued = queue(sql, context.now());
    const found = findChannel(sql, queued.channel);

    // The lease keeps a running worker from sending it too.
    lease(sql, found.name, context.now());

    return { channel: found, row: queued };
  });

  await courier.deliver(channel, row);

  return context.read(({ sql }) => toDelivery(findDelivery(sql, row.id)));
}

const SENDS_NOW = {
  access: "write",
  permission: "admin",
  output: deliverySchema,
  failure: ({ state }: Delivery) => (state === "delivered" ? undefined : { code: "not_delivered" }),
  view: (delivery: Delivery) => table([delivery]),
} as const;

export const test = defineOperation({
  name: "alert.test",
  summary: "Send a test message to a channel now",
  ...SENDS_NOW,
  input: () => closedObject({ name: channelName() }),
  run: ({ name }, context) =>
    sendNow(context, (sql, now) => {
      const id = context.newId();
      const alert: Alert = {
        id,
        status: "notice",
        cause: "test",
        at: toIso(now),
        summary: "Recall can reach this channel",
        reasons: [`${context.caller.actor} sent this test.`],
        program: { id, name, operation: "test" },
        evidence: [],
      };

      return findDelivery(sql, enqueue(sql, alert, [name], now).join());
    }),
  cli: { arguments: ["name"], examples: ["alert test team"] },
});

export const redeliver = defineOperation({
  name: "alert.redeliver",
  summary: "Send a delivery again, under the same id",
  ...SENDS_NOW,
  input: () => closedObject({ id: refSchema.describe("The delivery's id or id prefix") }),
  run: ({ id }, context) =>
    sendNow(context, (sql, now) => {
      const row = findDelivery(sql, id);

      if (row.cause === "status") {
        fail("usage", "A commit status is not sent again, since it may no longer be true.", {
          remedy: "`recall alert add --replace` posts the present ones afresh.",
        });
      }

      reopen(sql, row, now);

      return findDelivery(sql, id);
    }),
  cli: { arguments: ["id"], examples: ["alert redeliver msg_3f9c01ab"] },
});

export const deliveries = defineOperation({
  name: "alert.deliveries",
  summary: "Show the delivery log, newest first",
  access: "read",
  permission: "read",
  remote: "store",
  input: () =>
    closedObject({
      channel: channelName().optional().describe("Only this channel"),
      state: z.enum(DELIVERY_STATES).optional().describe("Only in this state"),
      limit: limitSchema(50),
    }),
  output: () => z.object({ deliveries: z.array(deliverySchema()) }),
  run: ({ channel = null, state = null, limit }, context) => ({
    deliveries: context.read(({ sql }) =>
      sql
        .all<DeliveryRow>(
          `SELECT * FROM alert_deliveries WHERE ifnull(channel = :channel, 1) AND ifnull(state = :state, 1)
           ORDER BY seq DESC LIMIT :limit`,
          { channel, state, limit },
        )
        .map(toDelivery),
    ),
  }),
  cli: {
    arguments: ["channel"],
    examples: ["alert deliveries", "alert deliveries team --state failed"],
  },
  view: (output) => table(output.deliveries),
});
