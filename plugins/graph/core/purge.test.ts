import { join } from "node:path";
import { expect, test } from "vitest";
import { gatedClaim, NEW } from "../../../testing/checks.js";
import { CLI, start, testCli } from "../../../testing/cli.js";
import { bytesOnDisk, openTestStore, temporaryFolder } from "../../../testing/store.js";

const purge = (s, ...refs) => s.call("purge", { refs, apply: true });

test("a bundle loses its title, name and metadata in every version, and keeps its members", async () => {
  const s = await gatedClaim();
  const ref = s.deploy.hyperedgeId;
  await s.call("hyperedge.update", {
    ref,
    changes: { title: "Zebulon 1", metadata: { a: "Zebulon" } },
  });
  await s.call("hyperedge.update", { ref, changes: { title: "Zebulon 2", name: "Zebulon" } });
  await s.cell({ actor: "bo", contradicts: s.claim });
  await s.call("program.run", { program: "deploy", derive: true });

  expect(await s.call("purge", { refs: ["Zebulon"] })).toMatchObject({ cells: [{ id: ref }] });
  await purge(s, "Zebulon");

  expect(bytesOnDisk(s.db)).not.toContain("Zebulon");
  expect(await s.status()).toBe("fail");
  expect(await s.call("hyperedge.show", { ref })).toMatchObject({
    members: [{ nodeId: s.claim.id }],
  });
  expect((await s.call("audit.verify")).ok).toBe(true);
  expect((await s.call("hyperedge.update", { ref, changes: { title: "Main" } })).title).toBe(
    "Main",
  );
});

test("a verdict on no cell loses its excerpt, and still refutes its commit", async () => {
  const s = await gatedClaim();
  await s.report("verified", { commit: NEW, cell: [] });
  const { id } = await s.report("refuted", { commit: NEW, cell: [], excerpt: "Zebulon" });
  await purge(s, id);

  expect(bytesOnDisk(s.db)).not.toContain("Zebulon");
  expect(await s.call("checker.standing", { commit: NEW })).toMatchObject([{ verdict: "refuted" }]);
});

test("a purge of an edge travels in an archive, both ways", async () => {
  const [a, b] = [await gatedClaim(), await openTestStore()];
  const { id } = await a.report("refuted", { excerpt: "Zebulon" });
  const [early, late] = ["early", "late"].map((name) => join(temporaryFolder(), name));

  await a.call("export", { file: early });
  await b.call("import", { file: early });
  await purge(a, id);
  await a.call("export", { file: late });
  await a.call("import", { file: early });
  await b.call("import", { file: late });

  expect(bytesOnDisk(a.db) + bytesOnDisk(b.db)).not.toContain("Zebulon");
});

test("a program's contradiction that quotes a purged note loses the quote, and stands", async () => {
  const s = await gatedClaim();
  const note = await s.cell({ title: "Zebulon's card was charged twice" });
  const source = `({ members }, { target }) => ({
    output: {},
    proposals: [{ slot: "concern", title: members[0].title, contradicts: [target] }],
  })`;
  const spec = {
    operation: "custom",
    source,
    targets: [s.claim.id],
    params: { target: s.claim.id },
  };
  await s.call("program.run", { program: (await s.program([note], spec)).id, derive: true });
  expect(await s.status()).toBe("fail");

  await purge(s, note.id);

  expect(bytesOnDisk(s.db)).not.toContain("Zebulon");
  expect(await s.status()).toBe("fail");

  const { run } = await s.call("program.run", { program: "deploy" });
  const audit = await s.call("audit.export", { run: run.id, out: join(temporaryFolder(), "a") });
  expect(audit.result.status).toBe("fail");
});

test.skipIf(process.platform !== "linux")(
  "on a full disk it says that the text is still there, and finishes when it is run again",
  async () => {
    const cli = testCli();
    const s = await openTestStore({ db: cli.db });
    const { id } = await s.cell({ title: "Zebulon" });
    await s.cell({ body: "filler ".repeat(30_000) });
    await s.recall.close();

    // A limit on the size of files, in blocks of 512 bytes, stands for the room that is left.
    const withRoom = (kib) =>
      start(
        "sh",
        [
          "-c",
          `trap "" XFSZ; ulimit -f ${2 * kib}; exec "$@"`,
          "sh",
          process.execPath,
          CLI,
          "purge",
          id,
          "--apply",
        ],
        {
          env: cli.env,
        },
      ).done;

    expect(await withRoom(33)).toMatchObject({
      code: 2,
      error: {
        message: expect.stringContaining("Nothing was purged, and the text is still there"),
      },
    });
    expect(await withRoom(300)).toMatchObject({
      code: 2,
      json: { erasedFromDisk: false, problem: { message: expect.stringContaining("still in") } },
    });
    expect(bytesOnDisk(cli.db)).toContain("Zebulon");

    expect(await cli.recall(["purge", id, "--apply"])).toMatchObject({ code: 0 });
    expect(bytesOnDisk(cli.db)).not.toContain("Zebulon");
  },
);
