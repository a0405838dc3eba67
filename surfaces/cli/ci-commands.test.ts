import fc from "fast-check";
import { expect, test } from "vitest";
import { inertJson, inertText } from "../../schemas/index.js";
import { testCli } from "../../testing/cli.js";
import { openTestStore } from "../../testing/store.js";

const HOSTILE = [
  "::error::one",
  " \t\u00a0::add-mask::two",
  "\u200b:\u200b:warning::three",
  "four\r::stop-commands::five",
  "\u001b[0m::notice::six",
  "see ##[error]seven and #\u00ad#[group]eight",
  "see ##vso[task.setvariable variable=a]nine ##teamcity[buildStop]",
  "\u001b[0Ksection_start:1:ten[collapsed=true]\r\u001b[0K",
].join("\n");

/** The lines that a runner would act on, by their rules and not by ours. */
function commandsIn(output) {
  const lines = output.replace(/\u00ad|\u200b|\ufe0f/gu, "").split(/\r\n|\r|\n/);

  return [
    ...lines.filter((line) => line.trimStart().startsWith("::")),
    ...lines.filter((line) => ["##[", "##vso[", "##teamcity["].some((mark) => line.includes(mark))),
    ...(output.match(/section_(start|end):\d+:\S+\r/g) ?? []),
  ];
}

test("no command prints stored text as an order to a CI runner, and JSON keeps its value", async () => {
  const { recall, db } = testCli();
  const s = await openTestStore({ db, clock: Date.now });
  const cell = await s.cell({
    title: "::error::cache ##[error]",
    body: HOSTILE,
    actor: "::debug::",
  });
  const { id: gate } = await s.program([cell], { name: "::error::##[group]" });
  await s.cell({ title: "##vso[task.complete] cache", contradicts: cell, actor: "bo" });

  expect(commandsIn(HOSTILE)).toHaveLength(7);

  for (const args of [
    ["cell", "show", cell.id],
    ["cell", "show", `${cell.id}#content.body`],
    ["search", "cache"],
    ["compile", "cache"],
    ["gate", gate],
    ["calibration"],
    ["tui"],
    ["admit", "--json", "##[error]no such file"],
    ["status", "--db", "##[error]absent"],
  ]) {
    const outputs = await Promise.all(
      ["text", "json"].map((format) => recall([...args, "--format", format])),
    );

    for (const { stdout, stderr } of outputs) {
      expect(stdout + stderr, args.join(" ")).toMatch(/error[:\]]|:debug:/);
      expect(commandsIn(`${stdout}\n${stderr}`), args.join(" ")).toEqual([]);
    }
  }

  expect((await recall(["cell", "show", cell.id])).json).toEqual(
    JSON.parse(JSON.stringify(await s.call("cell.show", { ref: cell.id }))),
  );
});

test("a secret reaches a pipe exactly", async () => {
  const { recall, db } = testCli();
  const s = await openTestStore({ db });
  const [password, value] = ["correct horse", `${HOSTILE}\r\nend`];
  await s.call("secrets.save", { name: "key", confirmSecretSave: true, password, value });

  expect(await recall(["secrets", "get", "key"], { input: password })).toMatchObject({
    stdout: `${value}\n`,
    stderr: "",
  });
});

test("no arrangement of the markers' parts survives, and only spaces are added", () => {
  const part = fc.constantFrom(":", "#", "[", "vso", " ", "\n", "\u200b", "\ufe0f", "\\", '"');

  fc.assert(
    fc.property(fc.string({ unit: part, maxLength: 12 }), (text) => {
      const json = inertJson(JSON.stringify({ [text]: text }, null, 2));

      expect(commandsIn(`${inertText(text)}\n${json}`)).toEqual([]);
      expect(JSON.parse(json)).toEqual({ [text]: text });
      expect(inertText(text).replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
    }),
    { numRuns: 5000 },
  );
});

test("ordinary text is left as it is", () => {
  const text = "## Heading [link]\nUse std::map, and ping ::1\n  #[derive(Debug)]";

  expect(inertText(text)).toBe(text);
});
