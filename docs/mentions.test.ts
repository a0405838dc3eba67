import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import auditLog from "../examples/plugins/audit-log/index.js";
import { ROOT } from "../testing/cli.js";
import { blocksIn, captures, faultOf, invocationsIn, spansIn } from "../testing/mentions.js";
import { offered } from "../testing/offered.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

describe("whatever is mentioned exists", async () => {
  const { root, commands, tools, routes } = await offered([auditLog]);

  const files = globSync("**", { cwd: ROOT, ignore: ["**/node_modules", "dist", "**/fixtures"] });
  const texts = (pattern) =>
    files.filter((file) => pattern.test(file)).map((file) => [file, read(file)]);
  const pages = texts(/\.md$/);
  const examples = texts(/^examples\/.*\.(?:js|json|service|yml)$/);
  const sources = texts(/^(?!testing|bench|scripts).*(?<!\.test)\.(?:tsx?|py)$/);

  /** Each thing that `find` finds in the files, for which `isWrong` holds. */
  function wrongIn(texts, find, isWrong) {
    const found = texts.flatMap(([file, text]) => find(text).map((each) => [file, each]));
    expect(found.length).toBeGreaterThan(0);

    return found.filter(([, each]) => isWrong(each)).map((pair) => pair.join(": "));
  }

  const isFaulty = (line) => faultOf(root, line) !== undefined;

  test.each([
    ["serch cache", /"serch" is no command/],
    ["cell shwo REF", /"shwo" is no command/],
    ["checker gate [--reff REF]…", /no --reff/],
    ["status --format yaml", /--format does not take/],
  ])("a wrong line is noticed: recall %s", (line, fault) => {
    const [found] = invocationsIn(`$ echo x |\n  recall ${line} && ./deploy.sh`);

    expect(faultOf(root, found)).toMatch(fault);
  });

  test("the commands and flags in pages and examples", () => {
    const groups = root.commands
      .filter((each) => each.commands.length > 0)
      .map((each) => each.name());
    const short = new RegExp(
      `^(?:${groups.join("|")}) [a-z]|^(?:${root.commands.map((each) => each.name()).join("|")}) .*--`,
    );
    const linesIn = (page) => [
      ...[...blocksIn(page), ...spansIn(page)].flatMap(invocationsIn),
      ...spansIn(page).filter((span) => short.test(span)),
    ];

    expect(wrongIn(pages, linesIn, isFaulty)).toEqual([]);
    expect(wrongIn(examples, invocationsIn, isFaulty)).toEqual([]);
  });

  test("those in help and in messages", () => {
    const helps = commands.map(({ name, command }) => {
      let help = "";
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();

      return [`recall ${name} --help`, help.split("Examples:")[1] ?? ""];
    });
    const quotedIn = (source) => captures(source, /`recall ([a-z][^`$\\\n]*)\\?`/g);

    expect(wrongIn(helps, invocationsIn, isFaulty)).toEqual([]);
    expect(wrongIn(sources, quotedIn, isFaulty)).toEqual([]);
  });

  test("the flags that a page names on their own", () => {
    const known = new Set(
      commands.flatMap(({ command }) => command.options.map(({ long }) => long)),
    );
    const flagsIn = (page) => spansIn(page).flatMap((span) => /^--[a-z][a-z-]*/.exec(span) ?? []);
    const others = ["--help", "--allow-scripts"];

    expect(wrongIn(pages, flagsIn, (flag) => !known.has(flag) && !others.includes(flag))).toEqual(
      [],
    );
  });

  test("the tools, and the other names in snake case", () => {
    const known = new Set([
      ...tools.map(({ name }) => name),
      ...sources.flatMap(([, source]) => source.match(/\w+/g) ?? []),
    ]);
    const namesIn = (page) =>
      spansIn(page).flatMap((span) => /^[a-z]+(?:_[a-z]+)+(?= |$)/.exec(span) ?? []);

    expect(wrongIn(pages, namesIn, (name) => !known.has(name))).toEqual([]);
  });

  test("the routes", () => {
    const routesIn = (text) => [
      ...captures(text, /\b((?:GET|POST) \/[a-z.]*)`/g),
      ...captures(text, /(?:`|RECALL_URL)(\/v1\/[a-z][a-z/-]*)/g).map((path) => `POST ${path}`),
    ];

    const isKnown = (route) =>
      routes.all.includes(route.replace(/(?<=\/v1\/checks\/).*/, "{check}"));

    expect(wrongIn(pages, routesIn, (route) => !isKnown(route))).toEqual([]);
  });

  test("the pages that sources and examples name", () => {
    const pagesIn = (text) => text.match(/\bdocs\/[a-z-]+\.md/g) ?? [];

    expect(wrongIn([...sources, ...examples], pagesIn, (page) => !files.includes(page))).toEqual(
      [],
    );
  });

  test("the npm scripts", () => {
    const { scripts } = JSON.parse(read("package.json"));
    const scriptsIn = (text) => captures(text, /npm run ([\w:-]+)/g);

    expect(wrongIn([...pages, ...examples], scriptsIn, (name) => !(name in scripts))).toEqual([]);
  });
});
