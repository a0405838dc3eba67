import type { Language } from "./language.js";

const UNFINISHED = String.raw`not[ _-]?(?:yet[ _])?implemented|unimplemented|\btodo\b|\bstub\b`;

export const typescript: Language = {
  name: "typescript",
  extensions: {
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "typescriptreact",
    ".js": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".jsx": "javascriptreact",
  },
  command: ["tsc", "--lsp", "--stdio"],
  packaged: { name: "typescript", script: "bin/tsc", minMajor: 7 },
  remedy: "It needs TypeScript 7 or later: `npm install --global typescript`.",
  maxOpenFiles: 500,
  // The server would otherwise run npm, to fetch types for what the repository depends on.
  settings: {
    "js/ts": { tsserver: { automaticTypeAcquisition: { enabled: false } } },
    typescript: { disableAutomaticTypeAcquisition: true },
  },
  projectFiles: ["tsconfig*.json", "jsconfig*.json", "package.json"],
  keywords: (
    "as async await case catch constructor do else export for function if import in of " +
    "return super switch throw typeof void while yield"
  ).split(" "),
  javascript: true,
  exported: /^\s*(?:export\b|(?:module\.)?exports\b)/g,
  hidden: /(?:\b(?:private|protected)\s[\w\s]{0,40}|#)[\w$]*$/g,
  functionValue: /^\s*(?::[^=;]{0,200})?=\s*(?:async\s*)?(?:function\b|[\w$]+\s*=>|[(<][^;]*?=>)/g,
  declaredResult: /^[ \t]*:[ \t]*\w[^{}\r\n]*(?<![<|&,(:?] ?)\{[ \t]*(?:\r|\n)/g,
  stub: new RegExp(
    String.raw`[{;]\s*throw\b(?=[^;{}]{0,200}?(?:${UNFINISHED}))[^;]{0,400}?(?:;\s*)?\}$`,
    "gi",
  ),
  emptyBody: /\{\s*(?:return\b[^;{}()]{0,12}(?:;\s*)?)?\}$/g,
};
