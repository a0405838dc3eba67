import fc from "fast-check";
import { expect, test } from "vitest";
import { normalizeRemote } from "../plugins/sdk/text/git-remote.js";
import { anyText, forAll, word } from "../testing/properties.js";
import { clip, normalized, oneLine, printable } from "./text.js";

test("no text keeps a control code, and cleaning it again changes nothing", () =>
  forAll({ text: anyText }, ({ text }) => {
    expect(oneLine(text)).not.toMatch(/[\p{Cc}\u2028\u2029]/u);
    expect(printable(text)).not.toMatch(/(?![\n\t])\p{Cc}/u);

    for (const clean of [oneLine, printable]) expect(clean(clean(text))).toBe(clean(text));
  }));

test("a clipped text fits, and splits no character", () =>
  forAll({ text: anyText, length: fc.integer({ min: 1, max: 20 }) }, ({ text, length }) => {
    const clipped = clip(text, length);

    expect(clipped.length).toBeLessThanOrEqual(length);
    expect(clipped.isWellFormed()).toBe(true);
    expect(text.startsWith(clipped.replace(/…$/, ""))).toBe(true);
  }));

test("composed and decomposed text are one text", () =>
  forAll({ text: anyText }, ({ text }) => {
    expect(normalized(text.normalize("NFD"))).toBe(text.normalize("NFC"));
  }));

test("every way to write a git remote names one project, without its credentials", () =>
  forAll(
    {
      host: word,
      path: fc.array(word, { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/")),
      lead: fc.constantFrom(
        "https://HOST/",
        "https://ana:p@ss@HOST:8443/",
        "ssh://git@HOST:22/",
        "git+ssh://HOST/",
        "git@HOST:",
        "HOST:/",
      ),
      end: fc.constantFrom("", "/", ".git", ".git/", ".git\r\n"),
    },
    ({ host, path, lead, end }) => {
      const url = lead.replace("HOST", `${host.toUpperCase()}.test`) + path + end;

      expect(normalizeRemote(url)).toBe(`${host}.test/${path}`);
    },
  ));
