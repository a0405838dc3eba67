import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { testCli } from "../../../testing/cli.js";
import { fakeCredentials } from "../../../testing/credentials.js";
import { openImportStore } from "../../../testing/imports.js";
import { bytesOnDisk } from "../../../testing/store.js";

const CREATED = "2025-03-04T09:00:00.000Z";
const memory = (id, text, more) => ({ id, memory: text, created_at: CREATED, ...more });
const lines = (rows, end = "\n") => rows.map((row) => JSON.stringify(row)).join(end);

const states = (cells) =>
  Object.fromEntries(
    cells.map(({ title, status, supersededBy }) => [
      title,
      cells.find(({ id }) => id === supersededBy)?.title ?? status,
    ]),
  );

describe("mem0", () => {
  const moves = [
    memory("m3", "Lives in Oslo"),
    memory("m1", "Lives in Rome", { replaced_by: "m2", updated_at: "2025-06-01T00:00:00Z" }),
    memory("m2", "Lives in Bern", { replacedBy: "m3" }),
    { id: "m4", memory: "Lives in Kyiv", replaced_by: "m3" },
  ];

  test("a replaced memory is superseded by its successor, or expired if the file lacks that", async () => {
    const { load, cells } = await openImportStore("mem0");
    const file = [
      ...moves,
      memory("m5", "Likes tea", { replaced_by: "gone", categories: [null, "food"] }),
      memory("m6", "Hen", { replaced_by: "m7" }),
      memory("m7", "Egg", { replaced_by: "m6" }),
    ];

    expect(await load(file)).toMatchObject({
      counts: { added: 7, skipped: 0 },
      warnings: [{ row: "row 5" }, { row: "row 6" }],
    });
    expect(states(await cells())).toEqual({
      "Lives in Rome": "Lives in Bern",
      "Lives in Bern": "Lives in Oslo",
      "Lives in Kyiv": "Lives in Oslo",
      "Lives in Oslo": "active",
      "Likes tea": "expired",
      Hen: "expired",
      Egg: "Hen",
    });
    expect((await load(file)).counts).toMatchObject({ added: 0, updated: 0, unchanged: 7 });
  });

  const before = [memory("m2", "Lives in Bern"), { id: "m4", memory: "Lives in Kyiv" }];

  test.each([
    ["an older export first", [before, moves]],
    ["an older export last", [moves, before]],
    ["both in one file", [[...moves, ...before]]],
    ["a page for each", moves.map((row) => [row])],
  ])("only the last memory is believed, with %s", async (_, files) => {
    const { load, cells } = await openImportStore("mem0");
    for (const file of files) await load(file);

    expect((await cells()).filter(({ status }) => status === "active")).toMatchObject([
      { title: "Lives in Oslo" },
    ]);
  });

  test("an export that lacks a page says so, and its pages may be joined", async () => {
    const { load } = await openImportStore("mem0");
    const first = { count: 2, next: "?page=2", previous: null, results: [memory("m1", "One")] };
    const second = { count: 2, next: null, previous: "?page=1", results: [memory("m2", "Two")] };

    for (const [page, held] of [
      [first, "1 of 2 rows"],
      [second, "1 of 2 rows"],
      [{ ...first, count: undefined }, "1 row"],
    ]) {
      expect(await load(page, false)).toMatchObject({
        counts: { added: 1 },
        warnings: [{ reason: expect.stringContaining(`only ${held}: the export has more pages`) }],
      });
    }

    for (const file of [lines([first, second], ""), [second, first]]) {
      expect(await load(file, false)).toMatchObject({ counts: { added: 2 }, warnings: [] });
    }
  });

  test.each(["Pacific/Auckland", "America/Los_Angeles"])(
    "in %s too, a memory lasts to the end of its last day in UTC",
    async (zone) => {
      vi.stubEnv("TZ", zone);
      onTestFinished(() => vi.unstubAllEnvs());
      const { load, cells } = await openImportStore("mem0");
      const dates = ["2031-01-31", "2031/1/31", "January 31, 2031", "2031-01-31T08:00:00Z"];
      await load(dates.map((date) => memory(date, `Until ${date}`, { expiration_date: date })));

      expect((await cells()).map(({ policy }) => policy.expires_at)).toEqual([
        ...Array(3).fill("2031-01-31T23:59:59.999Z"),
        "2031-01-31T08:00:00.000Z",
      ]);
    },
  );

  test("a dry run foretells the import, which keeps dates and repeats as a no-op", async () => {
    const { s, load, cells } = await openImportStore("mem0");
    const file = { results: [memory("m1", "Likes tea", { categories: ["food"], user_id: "ana" })] };

    const dry = await load(file, false);
    expect((await s.stats()).journal).toBe(0);
    expect(await load(file)).toEqual({ ...dry, applied: true });
    expect(await cells()).toMatchObject([
      {
        title: "Likes tea",
        actor: "import:mem0",
        createdAt: CREATED,
        tags: { topics: ["food"], identities: ["ana"] },
      },
    ]);

    expect((await load(file)).counts).toMatchObject({ added: 0, unchanged: 1 });
    expect((await s.stats()).journal).toBe(1);
  });

  test("a changed memory supersedes its cell, and an older file brings nothing back", async () => {
    const { s, load, cells } = await openImportStore("mem0");
    const version = (text, day) => [memory("m1", text, { updated_at: `2025-04-0${day}T00:00Z` })];

    await load([...version("Likes tea", 1), memory("m2", "Forgotten"), memory("m3", "Purged")]);
    const [forgotten, purged] = await cells();
    await s.call("forget", { ref: forgotten.id });
    await s.call("purge", { refs: [purged.id], apply: true });

    expect((await load(version("Likes coffee", 3))).counts.updated).toBe(1);
    expect(
      await load([...version("Likes cocoa", 2), memory("m2", "Forgotten"), memory("m3", "Purged")]),
    ).toMatchObject({ counts: { added: 0, updated: 0, unchanged: 1, skipped: 2 } });
    expect((await cells()).map(({ title, status }) => `${title} ${status}`)).toEqual([
      "Forgotten withdrawn",
      "(purged) purged",
      "Likes tea superseded",
      "Likes coffee active",
    ]);
  });

  test("each bad row is skipped with its reason, and a credential is kept nowhere", async () => {
    const { s, load } = await openImportStore("mem0");
    const [{ text, secret }] = Object.values(fakeCredentials());
    const rows = [
      "text",
      memory("m2", " "),
      memory("m3", "Ambiguous", { created_at: "01/02/2025" }),
      memory("m4", "Relative", { created_at: "friday" }),
      memory(text, "Leaky"),
      memory("m6", "x".repeat(300_000)),
      memory("m7", "Sound"),
    ];

    const dry = await load(rows, false);
    const report = await load(rows);

    expect(report).toEqual({ ...dry, applied: true });
    expect(report.counts.added).toBe(1);
    expect(report.skipped.map(({ row, reason }) => `${row}: ${reason}`)).toEqual(
      [
        /^row 1: .*not a JSON object/,
        /^row 2: .*no `memory`/,
        /^row 3: created_at could be day or month first/,
        /^row 4: created_at is not a date/,
        /^row 5: .*credential/,
        /^row 6: .*over the limit/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(JSON.stringify(report) + bytesOnDisk(s.db)).not.toContain(secret);
  });

  test("a row that only the commit refuses, or finds to be a repeat, costs no other row", async () => {
    const { s, load, cells } = await openImportStore("mem0");
    const again = memory("m1", "Twice", { updated_at: "2025-04-01T00:00Z" });

    expect((await load([memory("m1", "Twice"), again, memory("m2", "Once")])).counts).toMatchObject(
      { added: 2, unchanged: 1, skipped: 0 },
    );

    const rivals = [
      memory("m3", "Replaced by two", { replaced_by: "m4" }),
      memory("m3", "Replaced by two", { replaced_by: "m5" }),
      ...["m4", "m5", "m6"].map((id) => memory(id, `Only ${id}`)),
    ];
    const { counts, skipped } = await load(rivals);

    expect(counts).toMatchObject({ added: 3, unchanged: 1, skipped: 1 });
    expect(skipped).toEqual([
      { row: "row 4", reason: expect.stringMatching(/already superseded/) },
    ]);
    expect(states(await cells())).toEqual({
      Twice: "active",
      Once: "active",
      "Replaced by two": "Only m4",
      "Only m4": "active",
      "Only m6": "active",
    });
    expect((await s.call("search", { query: "m6" })).results).toHaveLength(1);
  });

  test("a file as people save it is the same import as a clean one", async () => {
    const { load } = await openImportStore("mem0");
    const rows = [memory("1", "Größe\nzwei"), memory("2", "Second")];
    const dated = (created_at) => rows.map((row) => ({ ...row, created_at }));
    await load(rows);

    for (const file of [
      `\ufeff${JSON.stringify({ memories: rows }, null, 2).replaceAll("\n", "\r\n")}\r\n\r\n`,
      `\n${lines(rows, "\r\n\r\n")}`,
      { count: 2, data: rows.map(({ memory: content, ...rest }) => ({ ...rest, content })) },
      [{ id: 1, text: " Größe\r\nzwei ".normalize("NFD"), createdAt: CREATED }, rows[1]],
    ]) {
      expect((await load(file)).counts).toMatchObject({ unchanged: 2, skipped: 0 });
    }

    for (const date of [
      "2025-03-04T01:00:00.000000-08:00",
      "2025-03-04 09:00:00 UTC",
      "2025/3/4 09:00Z",
      "Tue, 04 Mar 2025 09:00:00 GMT",
      1741078800,
      "1741078800000",
    ]) {
      const fresh = await openImportStore("mem0");
      await fresh.load(dated(date));

      expect((await fresh.cells())[0]?.createdAt, String(date)).toBe(CREATED);
    }
  });

  test("a file that is broken anywhere changes nothing, and says where", async () => {
    const { s, load } = await openImportStore("mem0");
    const rows = Array.from({ length: 2500 }, (_, at) => memory(`m${at}`, `Note ${at}`));

    for (const [file, message] of [
      [JSON.stringify(rows).slice(0, -30), /cut off .* line 1, after row 2499/],
      [`${lines(rows)}\n{oops}\n`, /not valid JSON at line 2501/],
      [Buffer.from("\ufeff[]", "utf16le"), /not UTF-8/],
      [" \n", /is empty/],
      ["[".repeat(100), /depth/],
    ]) {
      await expect(load(file)).rejects.toThrow(message);
    }

    expect((await s.stats()).journal).toBe(0);
  });
});

describe("Zep", () => {
  const fact = (uuid, name, target, from, until) => ({
    uuid,
    name,
    fact: `Ana ${name} ${target}`,
    source_node: "Ana",
    target_node: target,
    valid_at: `${from}-01-01T00:00:00Z`,
    invalid_at: until ? `${until}-01-01T00:00:00Z` : null,
  });

  test("an ended fact is superseded by what took its place, or else expired", async () => {
    const { load, cells } = await openImportStore("zep");
    const edges = [
      fact("e3", "WORKS_AT", "Initech", 2024),
      fact("e1", "WORKS_AT", "Acme", 2019, 2021),
      { ...fact("e2", "WORKS_AT", "Globex", 2021, 2023), name: " works_at " },
      fact("e4", "LIKES", "tea", 2018, 2022),
      fact("e5", "LIKES", "chess", 2020),
      fact("e6", "LIKES", "jazz", 2025),
      fact("e7", "LOVES", "Paris", 2010, 2015),
      fact("e8", "HATES", "Paris", 2015),
    ];
    await load({ edges });

    expect(states(await cells())).toEqual({
      "Ana WORKS_AT Acme": "Ana WORKS_AT Globex",
      "Ana WORKS_AT Globex": "Ana WORKS_AT Initech",
      "Ana WORKS_AT Initech": "active",
      "Ana LIKES tea": "expired",
      "Ana LIKES chess": "active",
      "Ana LIKES jazz": "active",
      "Ana LOVES Paris": "Ana HATES Paris",
      "Ana HATES Paris": "active",
    });
    expect((await cells())[0].createdAt).toBe("2010-01-01T00:00:00.000Z");
    expect((await load(edges.reverse())).counts.unchanged).toBe(8);
  });

  test.each(["forwards", "backwards"])(
    "two exports taken %s leave one live fact",
    async (order) => {
      const { load, cells } = await openImportStore("zep");
      const files = [
        [fact("e1", "WORKS_AT", "Acme", 2019)],
        [fact("e1", "WORKS_AT", "Acme", 2019, 2021), fact("e2", "WORKS_AT", "Globex", 2021)],
      ];
      for (const file of order === "forwards" ? files : files.reverse()) await load(file);

      expect((await cells()).filter(({ status }) => status === "active")).toMatchObject([
        { title: "Ana WORKS_AT Globex", tags: { entities: ["Ana", "Globex"] } },
      ]);
    },
  );
});

test("the MCP memory server's observations and relations each become a cell", async () => {
  const { load, cells } = await openImportStore("mcp-memory");
  const entities = [
    { name: "Ana", entityType: "person", observations: ["Speaks Dutch", "Runs", "Runs"] },
    { name: "Acme", entityType: "company", observations: [] },
  ];
  const relations = [{ from: "Ana", to: "Acme", relationType: "works_at" }];

  const report = await load(
    lines([
      ...entities.map((entity) => ({ type: "entity", ...entity })),
      ...relations.map((relation) => ({ type: "relation", ...relation })),
      { type: "other" },
    ]),
  );

  expect(report).toMatchObject({ counts: { added: 4, unchanged: 1 }, skipped: [{ row: "row 4" }] });
  expect((await cells()).map(({ title }) => title)).toEqual([
    "Ana: Speaks Dutch",
    "Ana: Runs",
    "Acme (company)",
    "Ana works at Acme",
  ]);
  expect((await load({ entities, relations })).counts).toMatchObject({ added: 0, unchanged: 5 });
});

test("a bad observation or a torn line of the MCP memory server costs only itself", async () => {
  const { load, cells } = await openImportStore("mcp-memory");
  const entity = (name, ...observations) => JSON.stringify({ type: "entity", name, observations });
  const file = Buffer.concat([
    Buffer.from(`${entity("Torn", "界")}`).subarray(0, -4),
    Buffer.from(`\n${entity("Ana", null, "Runs", {})}${entity("Bo", "Sings")}\r\n\n`),
    Buffer.from(`${entity("Zoë", "Swims")}\n`, "latin1"),
    Buffer.from(`${entity("Cy", "Rows")}\n${entity("Last", "Cut").slice(0, -3)}`),
  ]);

  expect((await load(file)).skipped.map(({ row, reason }) => `${row}: ${reason}`)).toEqual([
    "line 1: It is cut off, or is not JSON.",
    "row 1, observation 1: It is not text.",
    "row 1, observation 3: It is not text.",
    "line 4: It is not UTF-8 text.",
    "line 6: It is cut off, or is not JSON.",
  ]);
  expect((await cells()).map(({ title }) => title)).toEqual(["Ana: Runs", "Bo: Sings", "Cy: Rows"]);

  const graph = JSON.stringify({ entities: [{ name: "Ana", observations: ["Runs"] }] }, null, 2);
  expect((await load(graph)).counts).toMatchObject({ unchanged: 1, skipped: 0 });
  await expect(load(graph.slice(0, -3))).rejects.toThrow(/cut off/);
  await expect(load(Buffer.from(`\ufeff${entity("Ana")}`, "utf16le"))).rejects.toThrow(/not UTF-8/);
});

test("from the CLI, a dry run creates no store, and the wrong kind of file exits 1", async () => {
  const { recall, folder, db } = testCli();
  const rows = [memory("m1", "Likes tea")];
  writeFileSync(join(folder, "memories.json"), JSON.stringify(rows));

  expect(await recall(["import", "mem0", "memories.json"])).toMatchObject({
    code: 0,
    json: { applied: false, counts: { added: 1 } },
  });
  expect(existsSync(db)).toBe(false);
  expect((await recall(["import", "mem0", "--json", "memories.json"])).json.counts.added).toBe(1);
  expect((await recall(["import", "mem0", "memories.json", "--json", "b"])).code).toBe(2);
  expect((await recall(["import", "zep", "memories.json"])).code).toBe(1);
  expect((await recall(["import", "mem0", "-", "--apply"], { input: rows })).json.applied).toBe(
    true,
  );
});
