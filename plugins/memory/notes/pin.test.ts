import { expect, test } from "vitest";
import { HOUR, openTestStore } from "../../../testing/store.js";

const WRITER = { actor: "bo", role: "writer" };

const packet = async (s, input) =>
  (await s.call("compile", { task: "rename a flag", ...input })).text;

test("a pin puts another's note in every packet, and leaves its evidence and its gate alone", async () => {
  const s = await openTestStore();
  const note = await s.cell({ title: "Orders are never deleted" });
  await s.cell({ title: "Confirmed in the schema", actor: "cy", supports: note });
  await s.program([note], { name: "deploy" });
  const before = await s.call("cell.show", { ref: note.id });
  const earlier = new Date(s.clock.now).toISOString();
  s.clock.now += HOUR;

  expect(await packet(s)).not.toContain("Orders");
  await s.call("memory.pin", { id: note.handle }, WRITER);

  expect(await packet(s)).toMatch(/Orders are never deleted.*pinned/);
  expect(await packet(s, { asOf: earlier })).not.toContain("Orders");
  expect(await s.call("cell.show", { ref: note.id })).toEqual(before);
  expect((await s.call("gate", { program: "deploy" })).passed).toBe(true);
  expect((await s.call("memory.export")).memories[0].pinned).toBe(true);

  const [entry] = (await s.call("rollback.list", { kind: "pin" })).rollback;
  expect(entry).toMatchObject({ summary: "pinned: Orders are never deleted", cellId: note.id });
  await s.call("rollback.apply", { id: entry.id }, WRITER);
  expect(await packet(s)).not.toContain("Orders");
});

test("a note that was written pinned can be unpinned, and is pinned again by writing it so", async () => {
  const s = await openTestStore();
  const write = () => s.call("remember", { text: "Orders are never deleted", pin: true });
  const { node } = await write();

  await s.call("memory.pin", { id: node.id, off: true }, WRITER);
  const { position } = await s.call("changes");
  await s.call("memory.pin", { id: node.id, off: true }, WRITER);

  expect((await s.call("changes")).position).toBe(position);
  expect(await packet(s)).not.toContain("Orders");

  await write();
  expect(await packet(s)).toContain("Orders");
});

test("a pin reaches no other project's packet, and an ended note takes none", async () => {
  const s = await openTestStore();
  const note = await s.cell({ title: "Orders are never deleted", scope: { project: "shop" } });
  await s.call("memory.pin", { id: note.id });
  const bank = s.recall.asCaller({ actor: "x", role: "writer", project: "bank", scoped: true });

  expect((await bank.call("compile", { task: "rename a flag" })).text).not.toContain("Orders");

  await s.call("forget", { ref: note.id });
  expect(await packet(s)).not.toContain("Orders");
  await expect(s.call("memory.pin", { id: note.id })).rejects.toMatchObject({ code: "conflict" });
});

test("a withheld note stays so when it is written again with a pin", async () => {
  const s = await openTestStore();
  await s.call("remember", { text: "The audit is in May", withheld: true });
  const { node } = await s.call("remember", { text: "The audit is in May", pin: true });

  expect(node.policy).toMatchObject({ pinned: true, allow_background_use: false });
});
