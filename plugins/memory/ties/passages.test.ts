import { expect, test } from "vitest";
import { findLines, findSymbol, fingerprintOf } from "./passages.js";

test.each([
  [
    "total",
    "import { total } from 'x';\n// total\nexport function total(\n  a,\n) {\n  return a;\n}\n\ntotal(1);",
    [3, 7],
  ],
  ["total", "function f() {\n  const total = 1;\n}\nconst total = () => {\n  go();\n};", [4, 6]],
  ["Cart", "const cart = new Cart();\nclass Cart {\n}", [2, 3]],
  [
    "Cart.total",
    "class Bag {\n  total() {}\n}\nclass Cart {\n  async total(): number {\n    go();\n  }\n}",
    [5, 7],
  ],
  [
    "Cart.total",
    "class Cart:\n    def total(self):\n        a = 1\n\n        return a\n\n    def b(self): pass",
    [2, 5],
  ],
  ["Cart.Total", "type Cart struct {\n}\nfunc (c *Cart) Total() int {\n\treturn 1\n}", [3, 5]],
  ["Cart::total", "int Cart::total()\n{\n  return 1;\n}\nint x;", [1, 4]],
  ["Cart#total", "class Cart\n  def total\n    1\n  end\nend", [2, 4]],
  ["total", "pub async fn total<T>(a: T) -> T\nwhere\n    T: Copy,\n{\n    a\n}", [1, 6]],
  ["total", "class A {\n  public static int total(int a) {\n    return a;\n  }\n}", [2, 4]],
  ["pool.size", "size: 1\npool:\n  size: 20\nother: 2", [3, 3]],
  ["total", "int total()\n{\n#if A\n  a();\n#endif\nout:\n  b();\n}\nint x;", [1, 8]],
  ["total", "const total = () => `\nSELECT 1\n`;\nconst b = `x`;", [1, 3]],
  ["total", 'def total():\n  a = """\n` text\n"""\n# old `\n  return a\n# b\nb = 1', [1, 6]],
  ["total", "x = 1\n@cache(ttl=60)\n@log\ndef total():\n  pass\n@log\ndef b(): pass", [2, 5]],
  ["total", "class A {\n  @Input() size;\n  total() {}\n  #own() {}\n}", [3, 3]],
  ["total", "def total\n  a\nrescue Error\n  b\nend", [1, 5]],
  ["total", "function total() {\n  return /[ `]/;\n}\nlet b;", [1, 3]],
  ["total", "def total():\n  return a.split('```')\nb = 1", [1, 2]],
  ["$http", "const $http = 1;", [1, 1]],
  ["total", "subtotal(1);\nreturn total(2);\ntotal(3);", undefined],
])("%s is found in %j", (symbol, text, span) => {
  expect(findSymbol(text.split("\n"), symbol)[0]).toEqual(span);
});

test("lines are found again after other indentation and blank lines, and not after a change", () => {
  const fingerprint = fingerprintOf(["a();", "b(1);"], [1, 2]);

  expect(findLines(["x", "", "\ta();", "", "\tb(1);", "y"], fingerprint)).toEqual([[3, 5]]);
  expect(findLines(["a();", "b(2);"], fingerprint)).toEqual([]);
});

test("a line that leaves its block is a change, and wider indentation is none", () => {
  const of = (text) => fingerprintOf(text.split("\n"), [1, 3]);

  expect(of("\tif a:\n\t\tb()\n\t\tc()")).toBe(of("if a:\n  b()\n  c()"));
  expect(of("if a:\n  b()\nc()")).not.toBe(of("if a:\n  b()\n  c()"));
});
