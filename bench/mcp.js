// Recall beside its peers over MCP stdio: the same notes, and the same calls, made in turn.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { keywordIndex } from "./keyword-index.js";
import { connect, SERVERS } from "./mcp-servers.js";
import { note, questions } from "./text.js";
import { inScratchFolder, median, percentile, range, reportTarget, timed } from "./timing.js";

const NOTES = Number(process.argv[2] ?? 100_000);
const [RECALL, DEVKIT, REFERENCE] = Object.keys(SERVERS);
const STARTS = 21;
const WRITES = 2000;
const QUESTIONS = 500;
/** The reference server reads its whole file for each call, so it gets one call in this many. */
const REFERENCE_STRIDE = 50;

/** The share of questions with an answer in the first ten, and the mean reciprocal rank. */
function quality(ranks) {
  const mean = (score) => ranks.reduce((sum, rank) => sum + score(rank), 0) / ranks.length;

  return { found: mean((rank) => rank >= 0), mrr: mean((rank) => (rank < 0 ? 0 : 1 / (rank + 1))) };
}

function exhaustiveQuality(folder, asked) {
  const index = keywordIndex(join(folder, "bm25.sqlite3"));
  index.add(0, range(0, NOTES).map(note));

  const ranks = asked.map(({ text, isAnsweredBy }) =>
    index.search(text, 10).findIndex(isAnsweredBy),
  );
  index.close();

  return quality(ranks);
}

/** Gives each item to each server before the next, so that all meet the same machine. */
async function inTurn(peers, items, task) {
  for (const [at, item] of items.entries()) {
    for (const peer of peers)
      if (peer.name !== REFERENCE || at % REFERENCE_STRIDE === 0) await task(peer, item);
  }
}

async function measure(peers, asked) {
  for (let start = 0; start <= STARTS; start += 1) {
    for (const peer of peers) {
      await peer.session?.close();
      peer.session = await connect(peer.server, peer.home);
      // The first start fills the caches of the system and of the server.
      if (start > 0) peer.starts.push(peer.session.startMs);
    }
  }

  await inTurn(peers, asked, async ({ server, session, searches, ranks }, question) => {
    const start = performance.now();
    const result = await session.call(server.search(question.text));

    searches.push(performance.now() - start);
    ranks.push(server.numbers(result).slice(0, 10).findIndex(question.isAnsweredBy));
  });

  await inTurn(peers, range(NOTES, WRITES), async ({ server, session, writes }, number) => {
    const call = server.write(number);

    writes.push(await timed(() => session.call(call)));
  });
}

await inScratchFolder(async (folder) => {
  const asked = questions(QUESTIONS, NOTES);
  const peers = Object.entries(SERVERS).map(([name, server], at) => ({
    ...{ name, server, home: join(folder, `home-${at}`) },
    ...{ starts: [], searches: [], ranks: [], writes: [] },
  }));

  try {
    for (const { server, home } of peers) {
      mkdirSync(home);
      await server.load(home, NOTES);
    }

    await measure(peers, asked);
  } finally {
    for (const { session } of peers) await session?.close();
  }

  const spread = (times) => `${median(times).toFixed(2)}, ${percentile(times, 0.95).toFixed(2)}`;
  const scores = ({ found, mrr }) => ({ "in top 10": found.toFixed(3), MRR: mrr.toFixed(3) });
  const [ours, exhaustive] = [quality(peers[0].ranks), exhaustiveQuality(folder, asked)];

  console.log(`${NOTES} notes. Times are the median and the 95th percentile, in ms.`);
  console.table({
    ...Object.fromEntries(
      peers.map(({ name, starts, writes, searches, ranks }) => [
        name,
        {
          ...{ start: spread(starts), write: spread(writes), search: spread(searches) },
          ...scores(quality(ranks)),
        },
      ]),
    ),
    "exhaustive BM25": scores(exhaustive),
  });

  const against = (rival, measured) => {
    const [a, b] = [RECALL, rival].map((name) => peers.find((peer) => peer.name === name));

    return { a: median(a[measured]), b: median(b[measured]) };
  };

  reportTarget("Sentence search over MCP / ai-devkit", against(DEVKIT, "searches"), 0.125);
  console.log(
    `  top 10 against exhaustive BM25: ${ours.found >= exhaustive.found ? "meets" : "MISSES"}`,
  );
  reportTarget("One write over MCP / ai-devkit", against(DEVKIT, "writes"), 2);
  reportTarget("MCP start to tool list / reference server", against(REFERENCE, "starts"), 1.2);
});
