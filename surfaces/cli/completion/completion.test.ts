import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { operationsOf } from "../../../kernel/index.js";
import { withParts } from "../../../schemas/index.js";
import { pathWithRecall, ROOT, testCli } from "../../../testing/cli.js";
import { SKIP_TERMINAL, startInTerminal } from "../../../testing/terminal.js";
import { defaultPlugins } from "../../library/default-plugins.js";
import { commandTree } from "../program.js";
import { answer, typedWords } from "./answer.js";
import { shellWords } from "./shell-words.js";

// Running `recall` only notes its arguments, and the prompt counts those runs.
const POSIX = `n=0; PS1='[0]> '; recall() { echo "$*" >> ran; PS1="[$((++n))]> "; }`;
const FISH = `set n 0; function fish_prompt; echo "[$n]> "; end
function recall; echo "$argv" >> ran; set -g n (math $n + 1); end`;

const SHELLS = {
  bash: { program: ["bash", "--norc"], setUp: POSIX },
  zsh: { program: [process.env.TEST_ZSH ?? "zsh", "-f"], setUp: POSIX },
  fish: { program: [process.env.TEST_FISH ?? "fish", "--no-config"], setUp: FISH },
};

/** What is typed before Tab, and the arguments that the shell then runs. */
const TABS = [
  ["hypere\twith", "hyperedge withdraw"],
  ["cell show decision:6eba1114 --as", "cell show decision:6eba1114 --as-of"],
  ['remember "two words" --format=j', "remember two words --format=json"],
  ["admit --json my", "admit --json my batch.jsonl"],
  ["status --db=my", "status --db=my batch.jsonl"],
  ["search my", "search my"],
  ["--db ~/other.db activ", "--db HOME/other.db activity"],
];

describe.skipIf(SKIP_TERMINAL)("in a real shell, Tab completes", () => {
  for (const [shell, { program, setUp }] of Object.entries(SHELLS)) {
    test.skipIf(program[0] === "" && !process.env.CI)(shell, async () => {
      const { recall, folder, env, db } = testCli();
      const plugin = join(ROOT, "examples", "plugins", "audit-log");
      const [script] = await Promise.all([
        recall(["completion", shell]),
        recall(["plugin", "add", plugin, "--trusted", "--db", "other.db"]),
      ]);

      writeFileSync(join(folder, "script"), `${script.stdout}${setUp}\n`);
      writeFileSync(join(folder, "my batch.jsonl"), "");

      const PATH = pathWithRecall(folder);
      const terminal = startInTerminal({ folder, env: { ...env, PATH } }, ["-i"], { program });

      // Each line waits for its prompt: a Tab that comes before the line editor is only a tab.
      await terminal.shows(/[#$%>] *$/m);
      terminal.press("source ./script\r");

      for (const [runs, [typed]] of TABS.entries()) {
        await terminal.shows(`[${runs}]>`);
        terminal.press(`recall ${typed}\t\r`);
      }

      await terminal.shows(`[${TABS.length}]>`);
      terminal.press("exit\r");
      await terminal.done;

      expect(readFileSync(join(folder, "ran"), "utf8").trimEnd().split("\n")).toEqual(
        TABS.map(([, completed]) => completed.replace("HOME", folder)),
      );
      expect(existsSync(db)).toBe(false);
    });
  }
});

test("completing creates no store, and says nothing on stderr", async () => {
  const { recall, folder } = testCli({ env: { RECALL_DB: "" } });

  expect(await recall(["__complete", "recall remember x --pi"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^word\t--pin\t.+\n$/),
    stderr: "",
  });
  expect(readdirSync(folder)).toEqual([]);
});

function offered(line, operations = operationsOf(withParts(defaultPlugins()))) {
  const words = typedWords(line);
  const current = words.pop();

  return answer(commandTree(operations, words).root, words, current);
}

test.each([
  ["recall projects s", ["show", "suggest", "search"]],
  ["recall help roll", ["rollback"]],
  ["recall help --al", ["--all"]],
  ["recall help rollback ", ["list", "show", "apply", "help"]],
  ["RECALL_DB=x recall --actor status doct", ["doctor"]],
  ["recall completion ", ["bash", "zsh", "fish"]],
  ["recall memory list --order ", ["recent", "oldest", "accessed", "important"]],
  ["recall lattice hunt --kind stub cyc", ["cycle", "cyclic-hotspot"]],
  ["recall lattice hunt --kind stub --lim", ["--limit"]],
  ["recall token create kim --role w", ["writer", "worker"]],
  ["recall serve --no", ["--no-worker", "--no-threads"]],
  ["recall remember -- --pi", []],
  ["recall remember 'not --format ", []],
  ["recall nonsense ", []],
  ["recall checker ingest unit ", ["files"]],
  ["recall checker ingest unit a.xml b.xml ", ["files"]],
  ["recall checker ingest ", []],
  ["recall lattice ingest ", ["files"]],
  ["recall audit export deploy --out ", ["files"]],
])("%j offers %j", (line, expected) => {
  const answers = offered(line).split("\n").slice(0, -1);

  expect(answers.map((each) => each.split("\t")[1] ?? each)).toEqual(expected);
});

test("a plugin's text is never a word that a shell acts on, nor a line of its own", () => {
  const odd = {
    name: "odd",
    summary: "One\nword\tforged\u001b[2J",
    input: () => z.object({ mode: z.enum(["$(id)", "a b", "a;b", "=ls", "x\nfiles", "größe"]) }),
  };

  expect(offered("recall o", [odd])).toBe("word\todd\tOne word forged\n");
  expect(offered("recall odd --mode ", [odd])).toBe("word\tgröße\t\n");
});

test("words come back from each way of quoting them", () => {
  const word = fc.string({ unit: fc.constantFrom(..."ab '\"\\$`\té"), minLength: 1 });
  const quote = fc.constantFrom(
    (text) => `'${text.replaceAll("'", "'\\''")}'`,
    (text) => `"${text.replace(/["\\$`]/g, "\\$&")}"`,
    (text) => text.replace(/./g, "\\$&"),
  );

  fc.assert(
    fc.property(fc.array(fc.tuple(word, quote)), (words) => {
      const line = words.map(([text, quoted]) => `${quoted(text)}  `).join("");

      expect(shellWords(line)).toEqual([...words.map(([text]) => text), ""]);
    }),
    { seed: 10 },
  );
});
