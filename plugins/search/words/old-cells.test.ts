import { expect, test } from "vitest";
import { agentHome } from "../../../testing/agent-home.js";
import { openTestStore } from "../../../testing/store.js";

const OLD = "Never restart the billing worker during invoicing";

const many = (count, titleOf) => Array.from({ length: count }, (_, n) => titleOf(`item${n}`, n));

/** The cells are written in this order, so the first is the oldest. */
async function storeOf(...titles) {
  const s = await openTestStore({ db: ":memory:" });
  await s.call("admit", { proposal: titles.flat().map((title) => ({ content: { title } })) });

  const best = async (query) => (await s.call("search", { query })).results[0].title;

  return { ...s, best };
}

test("every way of reading finds an old note whose words 4,000 newer ones all hold", async () => {
  agentHome();
  const s = await storeOf(
    OLD,
    many(
      4000,
      (item) => `Invoicing for ${item} never needs a worker restart, the billing team said`,
    ),
  );

  expect(await s.best(OLD)).toBe(OLD);
  expect(await s.best("invoicing")).toBe(OLD);
  expect((await s.call("semantic", { query: OLD })).results[0].title).toBe(OLD);
  expect((await s.call("memory.search", { query: OLD })).results[0].content).toBe(OLD);
  expect((await s.call("memory.recall", { query: OLD })).memories[0].content).toBe(OLD);
  expect((await s.call("compile", { task: OLD })).text).toContain(OLD);
  expect((await s.call("context", { agent: "claude", prompt: OLD })).text).toContain(OLD);
});

test("a note wins by holding a rare word and a common one, though it leads on neither", async () => {
  const wanted = "invoicing worker rule here";
  const s = await storeOf(
    wanted,
    many(1000, (item) => `invoicing ${item}`),
    many(3100, (item) => `worker ${item}`),
  );

  expect(await s.best("invoicing worker")).toBe(wanted);
});

test("a note is found without the rarest of the common words", async () => {
  const wanted = "billing worker rule";
  const words = ["friday", "billing", "worker"];
  const s = await storeOf(
    wanted,
    many(9300, (item, n) => `${words[n % 3]} ${item}`),
  );

  expect(await s.best("friday billing worker")).toBe(wanted);
});

test("a word that only the latest notes are full of still counts as rare", async () => {
  const s = await storeOf(
    "invoicing",
    many(4000, (item, n) => (n % 2 === 0 ? `worker ${item}` : item)),
    many(1000, (item) => `invoicing ${item} is a longer matter`),
  );

  expect(await s.best("invoicing worker")).toBe("invoicing");
});
