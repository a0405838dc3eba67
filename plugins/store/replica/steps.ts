// What the replicator and a restore do inside a store, as operations, since they have no context there.
import * as z from "zod";
import {
  ALERT_SINKS,
  type Alert,
  closedObject,
  defineOperation,
  type Graph,
  issueSchema,
  RESTORES,
  RecallError,
  toIso,
  verifyChain,
} from "../../sdk/index.js";
import type { ReplicaStatus } from "./control.js";
import { noteStopped } from "./stopped.js";
import { everSentTo, keep, kept } from "./tables.js";

/** Calls an operation on one store. */
export type Store = (name: string, input: unknown) => Promise<unknown>;

const STEP = { access: "write", permission: "admin", local: true, internal: true } as const;

export const headSchema = () => z.object({ seq: z.int().min(0), hash: z.string() });

export type Head = z.infer<ReturnType<typeof headSchema>>;

function reaches(journal: Graph["journal"], head?: Head): boolean {
  if (!head?.seq) return true;

  const [link] = journal.links(head.seq - 1);

  return link?.hash === head.hash;
}

const surveying = defineOperation({
  name: "replica.survey",
  summary: "Encrypt the private files into the store if they have changed, and give its head",
  ...STEP,
  input: () =>
    closedObject({
      stamp: z.string().optional(),
      holds: headSchema().optional(),
      sendingTo: z.string().optional(),
      isStopped: z.boolean().optional(),
    }),
  output: () =>
    z.object({
      head: headSchema(),
      holds: z.boolean(),
      stamp: z.string(),
      problem: issueSchema().optional(),
    }),
  async run({ stamp: known, holds, sendingTo, isStopped }, context) {
    if (isStopped !== undefined) await noteStopped(context, isStopped);
    if (sendingTo)
      await keep(context, "replicas", [...new Set([...everSentTo(context), sendingTo])].join("\n"));

    const { sealFolders, stampOf } = await import("./sealed-folders.js");
    const stamp = await stampOf(context);
    const problem =
      stamp === known
        ? undefined
        : await sealFolders(context).then(
            () => undefined,
            (error) => RecallError.from(error).issues[0],
          );

    return context.read(({ journal }) => {
      const { seq, hash } = journal.head();

      return { head: { seq, hash }, holds: reaches(journal, holds), stamp, problem };
    });
  },
});

const alerting = defineOperation({
  name: "replica.alert",
  summary: "Tell the channels when the replica's lag passes its limit, and when it is back",
  ...STEP,
  input: () =>
    closedObject({
      url: z.string(),
      ok: z.boolean(),
      lagSeconds: z.number(),
      problem: z.string().optional(),
    }),
  output: () => z.object({}),
  async run({ url, ok, lagSeconds, problem }, context) {
    const sinks = await context.extensions(ALERT_SINKS);
    const alert: Alert = {
      id: context.newId(),
      status: ok ? "resolved" : "firing",
      cause: "replica",
      at: toIso(context.now()),
      summary: ok
        ? "The replica has caught up"
        : `The replica is ${Math.round(lagSeconds)} s behind`,
      reasons: ok || !problem ? [] : [problem],
      program: { id: "replica", name: url, operation: "replica" },
      evidence: [],
    };

    await keep(context, "alert", ok ? undefined : "firing", (sql) => {
      for (const sink of sinks) sink.enqueue(sql, alert, undefined);
    });

    return {};
  },
});

const receiving = defineOperation({
  name: "replica.receive",
  summary: "Verify a store that was restored, and note if it may lack its last writes",
  ...STEP,
  input: () =>
    closedObject({ url: z.string(), holds: headSchema().optional(), isWhole: z.boolean() }),
  output: () =>
    z.object({ position: z.int(), sealed: z.string().optional(), problem: z.string().optional() }),
  async run({ url, holds, isWhole }, context) {
    const { entries: position, problem } = context.read(({ journal }) => {
      const chain = verifyChain(journal.links());
      const lacks = !reaches(journal, holds);

      return {
        ...chain,
        problem:
          chain.problem ?? (lacks ? `It lacks entry ${holds?.seq}, which was shipped.` : undefined),
      };
    });

    if (!problem && !isWhole) {
      await context.transaction(({ notePolicy }) =>
        notePolicy(
          "replica.restore",
          { url, position },
          { links: [{ target: RESTORES, role: "restore" }] },
        ),
      );
    }

    return { position, sealed: kept(context, "folders"), problem };
  },
});

export const steps = [surveying, alerting, receiving] as const;

export async function survey(store: Store, input: z.input<ReturnType<typeof surveying.input>>) {
  return surveying.output().parse(await store(surveying.name, input));
}

export async function tellLag(store: Store, url: string, status: ReplicaStatus): Promise<void> {
  await store(alerting.name, { url, ...status });
}

export async function receive(store: Store, input: z.input<ReturnType<typeof receiving.input>>) {
  return receiving.output().parse(await store(receiving.name, input));
}
