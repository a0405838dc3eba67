import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../../testing/store.js";
import { openDatabase } from "../../sdk/index.js";
import { loadVectorFunctions } from "../../search/semantic/model.js";
import { scopeOf } from "./scope.js";
import { chatOf, FORMAT, shortcuts } from "./tables.js";
import { messageSource, nearestMessages } from "./vectors.js";
import { appendMessages, createChat, prepareMessage, removeChat } from "./writer.js";

const model = "toy";
const vectorOf = (number) =>
  new Uint8Array(
    Float32Array.from({ length: 16 }, (_, at) => Math.sin(number * (at + 1) ** 1.5)).buffer,
  );

test("an index of messages gives what a scan gives, also for a chat that has grown since", async () => {
  const path = join(temporaryFolder(), "chats.sqlite3");
  const index = await openDatabase(path, FORMAT);
  onTestFinished(() => index.close());

  const { sql } = index;
  const source = messageSource(index);
  const message = prepareMessage({ role: "user", text: "hello", at: 1 }, (text) => ({ text }));
  const files = () => readdirSync(`${path}-vectors`).filter((name) => name !== ".gitignore");
  await loadVectorFunctions(source.loadExtension);

  async function say(chat, count) {
    await index.write(() => appendMessages(sql, chat, Array(count).fill(message)));
    const rows = source.next(model, 0, count).map(({ key }) => ({ key, vector: vectorOf(key) }));
    await source.save(model, rows);

    return rows[0].key;
  }

  function nearest(number, filter = {}) {
    const query = { model, vector: vectorOf(number), minSimilarity: 0 };

    return [...nearestMessages(index, query, scopeOf(sql, filter), 10).keys()];
  }

  const chats = await index.write(() =>
    ["codex", "claude"].map((each) => createChat(sql, each, each)),
  );
  await say(chats[0], 12);
  const first = await say(chats[1], 2000);

  const answers = () => [0.5, 7.3].flatMap((at) => [nearest(at), nearest(at, { agent: "codex" })]);
  const scanned = answers();

  await source.index.update(model, new AbortController().signal);
  expect(files()).toHaveLength(1);
  expect(scanned[0]).toHaveLength(10);
  expect(answers()).toEqual(scanned);

  const later = await say(chats[0], 1);
  expect(nearest(later)[0]).toBe(later);

  // Only a scan would notice a vector that was changed behind the index's back.
  await index.write(() =>
    sql.run("UPDATE vectors SET vector = ? WHERE message = ?", vectorOf(0.5), first),
  );
  expect(nearest(0.5)[0]).not.toBe(first);

  await index.write(() => {
    removeChat(sql, chats[1]);
    shortcuts.eraseVoided(sql, path);
  });
  expect(files()).toEqual([]);
  expect(new Set(nearest(0.5).map(chatOf))).toEqual(new Set([chats[0]]));
});
