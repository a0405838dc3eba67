import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { VERSION } from "../schemas/index.js";
import { ROOT } from "../testing/cli.js";
import { captures } from "../testing/mentions.js";
import { openTestStore, temporaryFolder } from "../testing/store.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const codeIn = (path, language) => read(path).split(`\`\`\`${language}\n`)[1].split("```")[0];
const pages = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));

function anchorsOf(path) {
  return captures(read(path), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("the README lists every page, and every link leads somewhere", () => {
  for (const page of pages) expect(read("README.md")).toContain(`(docs/${page})`);

  const others = readdirSync(ROOT).filter((name) => name.endsWith(".md"));

  for (const file of [...others, ...pages.map((page) => `docs/${page}`)]) {
    for (const [link, path, anchor] of read(file).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)/g)) {
      const target = path ? join(dirname(file), path) : file;

      expect(existsSync(join(ROOT, target)), `${file}: ${link}`).toBe(true);
      if (anchor) expect(anchorsOf(target), `${file}: ${link}`).toContain(anchor);
    }
  }
});

test("the proposal and the custom program in the docs work", async () => {
  const s = await openTestStore();
  const { node, warnings, attenuations } = await s.call("admit", {
    proposal: JSON.parse(codeIn("docs/claims.md", "json")),
  });
  const { id } = await s.program([node], {
    operation: "custom",
    source: codeIn("docs/programs.md", "js"),
    params: { floor: 0.8 },
  });

  expect([warnings, attenuations]).toEqual([[], []]);
  expect(await s.call("gate", { program: id })).toMatchObject({ passed: true, current: 0 });
});

test("the trusted plugin in the docs works", async () => {
  const file = join(temporaryFolder(), "plugin.mjs");
  const urlOf = (path) => JSON.stringify(pathToFileURL(join(ROOT, path)).href);
  const source = codeIn("docs/plugins.md", "js")
    .replace('"recall-graph/plugin"', urlOf("dist/plugin.js"))
    .replace('"zod"', urlOf("node_modules/zod/index.js"));
  writeFileSync(file, source);

  const s = await openTestStore({ plugins: [(await import(pathToFileURL(file).href)).default] });
  await s.cell({ title: "The cache is slow" });
  await s.cell({ title: "Drop the cache", kind: "decision" });
  await s.call("worker", { once: true });

  expect(await s.call("decided", { query: "cache" })).toEqual({ titles: ["Drop the cache"] });
});

test("the version is the package's", () => {
  expect(VERSION).toBe(JSON.parse(read("package.json")).version);
});
