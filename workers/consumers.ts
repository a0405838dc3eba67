import {
  type BackgroundTask,
  type Context,
  compactStore,
  fail,
  type Issue,
  JOURNAL_CONSUMERS,
  type JournalConsumer,
  loadRedactor,
  messageOf,
  periodicTask,
  plural,
  type ReadSql,
} from "../plugins/sdk/index.js";

export const MIGRATIONS = [
  `
  CREATE TABLE consumer_cursors (
    name   TEXT PRIMARY KEY,
    seq    INTEGER NOT NULL,
    failed INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  `,
];

const POLL_MS = 200;
const RETRY_MS = 5000;

function cursorOf(sql: ReadSql, name: string): { seq: number; failed: number } {
  return sql.get("SELECT * FROM consumer_cursors WHERE name = ?", name) ?? { seq: 0, failed: 0 };
}

async function catchUp(consumer: JournalConsumer, context: Context, signal: AbortSignal) {
  const { name } = consumer;

  // Another worker may be further on, and a cursor never goes back.
  const save = (seq: number, failed: boolean) =>
    context.transaction(({ sql }) =>
      sql.run(
        `INSERT INTO consumer_cursors VALUES (:name, :seq, :failed)
         ON CONFLICT DO UPDATE SET seq = :seq, failed = :failed WHERE seq <= :seq`,
        { name, seq, failed: Number(failed) },
      ),
    );

  while (!signal.aborted) {
    const { seq, entries } = context.read((graph) => {
      const cursor = cursorOf(graph.sql, name).seq;
      const [page = []] = graph.whole().journal.pagesAfter(cursor);

      return { seq: cursor, entries: page };
    });
    const last = entries.at(-1)?.seq;
    if (last === undefined) return;

    try {
      await consumer.consume(entries, signal);
    } catch (error) {
      if (!signal.aborted) await save(seq, true);

      throw new Error(`${name}: ${(await loadRedactor())(messageOf(error)).text}`);
    }

    // What it has just deleted is in the file still, since the purge itself came first.
    if (entries.some(({ action }) => action === "purge")) await compactStore(context);
    await save(last, false);
  }
}

/** A task for each consumer, so that one that is slow or failing holds up no other. */
export async function consumerTasks(context: Context): Promise<BackgroundTask[]> {
  const consumers = context.server ? [] : await context.extensions(JOURNAL_CONSUMERS);

  return consumers.map((consumer) => {
    const turn = (signal: AbortSignal) => catchUp(consumer, context, signal);
    const task = periodicTask("consumer", POLL_MS, context.log, turn, RETRY_MS);
    const message = `The journal consumer \`${consumer.name}\` failed. The log has the cause.`;

    return { ...task, drain: () => task.drain().catch(() => fail("hook_failed", message)) };
  });
}

/** No worker may be running, so the consumers that were given a purged text hear of the purge now. */
export async function eraseConsumed(context: Context, since: number): Promise<void> {
  for (const consumer of await context.extensions(JOURNAL_CONSUMERS)) {
    const { seq, failed } = context.read(({ sql }) => cursorOf(sql, consumer.name));

    if (seq >= since || failed) await catchUp(consumer, context, context.signal());
  }
}

export async function consumerWarnings(context: Context): Promise<Issue[]> {
  const consumers = await context.extensions(JOURNAL_CONSUMERS);

  return context.read(({ sql, journal }) =>
    consumers.flatMap(({ name }) => {
      const { seq, failed } = cursorOf(sql, name);
      const behind = plural(journal.head().seq - seq, "entry", "entries");

      return failed
        ? {
            code: "consumer_failing",
            message: `The journal consumer \`${name}\` fails, and is ${behind} behind.`,
            remedy: "The worker's log has the cause.",
          }
        : [];
    }),
  );
}
