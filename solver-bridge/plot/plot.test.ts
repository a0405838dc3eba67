import sax from "sax";
import { expect, test } from "vitest";
import { times } from "../../testing/solver.js";
import { solvers } from "../built-in/index.js";
import { directSteps } from "../steps.js";
import { toSvg } from "./svg.js";

/** Throws unless it is well-formed. */
function parsed(svg) {
  const [parser, tags, texts] = [sax.parser(true), [], []];

  parser.onopentag = (tag) => tags.push(tag);
  parser.ontext = (text) => texts.push(text);
  parser.write(svg).close();

  const curves = tags
    .filter(({ attributes }) => attributes["stroke-linecap"])
    .map(({ attributes }) => attributes.d);

  return { names: [...new Set(tags.map(({ name }) => name))].sort(), texts, curves };
}

const plotOf = (series, words = "x") => ({
  title: words,
  panels: [{ x: { label: words }, y: { label: words }, series, rules: [{ x: 0, label: words }] }],
});

test.each(solvers.filter(({ plot }) => plot))("$name draws its example", async (solver) => {
  const steps = directSteps(solver, new AbortController().signal);
  const posed = await steps.pose({ input: solver.example });
  const svg = await steps.draw(posed, (await steps.solve(posed, 1)).result);

  expect(svg).not.toMatch(/NaN|Infinity|undefined/);
  expect(parsed(svg).curves).not.toContain("");
  expect(parsed(svg).curves).not.toEqual([]);
});

test("words stay text, whatever they hold", () => {
  const words = `</text><script>alert("&")</script>\u0000\ud800`;
  const series = times(2, () => ({ name: words, x: [0, 1], y: [0, 1] }));
  const svg = toSvg(plotOf(series, words));
  const { names, texts } = parsed(svg);

  expect(names).toEqual(["g", "path", "rect", "svg", "text", "title", "tspan"]);
  expect(texts.filter((text) => text.includes('<script>alert("&")</script>'))).toHaveLength(7);
  expect(svg.isWellFormed() && !svg.includes("\u0000")).toBe(true);
});

test("a long series makes a small file that still shows one spike", () => {
  const x = times(200_000, (n) => n);
  const svg = toSvg(plotOf([{ name: "y", x, y: x.map((n) => Number(n === 123_457)) }]));
  const heights = parsed(svg).curves[0].match(/(?<= )[\d.]+/g);

  expect(svg.length).toBeLessThan(50_000);
  expect(new Set(heights).size).toBe(2);
});
