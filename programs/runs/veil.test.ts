import { expect, test } from "vitest";
import { openTestStore } from "../../testing/store.js";

const PARROT = `(bundle, _, state) => ({
  output: { passed: false, current: 0.5, reasons: [state], said: state },
  state: state ?? bundle.members[0].challengers[0]?.title,
  proposals: [{ slot: "witness", title: "heard " + state + Math.random() }],
})`;

test("text in a custom program's state reaches no caller of another project", async () => {
  const s = await openTestStore();
  const ours = await s.cell({ scope: { project: "shop" } });
  const scope = { project: "bank" };
  const theirs = await s.cell({ title: "hidden words", actor: "bo", scope, contradicts: ours });
  const { id: program } = await s.program([ours], { operation: "custom", source: PARROT });

  // From here on the words are in the state alone.
  await s.rollback(await s.call("cell.show", { ref: theirs.id }));
  await s.call("program.run", { program, derive: true });

  const limited = s.recall.asCaller({ actor: "cy", role: "writer", projects: ["shop"] });
  const seen = [
    await limited.call("gate", { program }),
    await limited.call("program.run", { program }),
    await limited.call("program.run", { program, derive: true }),
    await limited.call("program.runs", { program }),
    await limited.call("program.board"),
    await limited.call("search", { query: "heard" }),
  ];

  expect(JSON.stringify(seen)).not.toContain("hidden words");
  expect(seen[0]).toMatchObject({ status: "fail", current: 0.5, hidden: true });
  await expect(limited.call("program.replay", { run: seen[1].run.id })).rejects.toThrow("No run");
  expect((await s.call("gate", { program })).said).toBe("hidden words");
  expect((await s.call("search", { query: "heard" })).results[0].title).toContain("hidden words");
});

test("a program that saw only the caller's project shows all that it says", async () => {
  const s = await openTestStore();
  const scope = { project: "shop" };
  const ours = await s.cell({ scope });
  await s.cell({ title: "our words", actor: "bo", scope, contradicts: ours });
  const { id: program } = await s.program([ours], { operation: "custom", source: PARROT });
  const limited = s.recall.asCaller({ actor: "cy", role: "reader", projects: ["shop"] });

  expect((await limited.call("gate", { program })).said).toBe("our words");
});
