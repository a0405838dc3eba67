import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";

export interface Finding {
  rule: string;
  start: number;
  end: number;
}

/**
 * secretlint's rules for the services that `patterns.ts` does not cover. They are called without
 * its core, whose profiler keeps an entry for every call, and without its comment filter, which
 * would let a `secretlint-disable` in the text switch the firewall off.
 */
const VENDORS = [
  "1password",
  "databricks",
  "docker",
  "figma",
  "gitlab",
  "grafana",
  "groq",
  "hashicorp-vault",
  "huggingface",
  "linear",
  "notion",
  "sendgrid",
  "shopify",
  "vercel",
];

let found: Finding[] = [];

function contextFor(vendor: string): SecretLintRuleContext {
  return {
    sharedOptions: {},
    // Their messages quote the secret, so none is ever built.
    createTranslator: () => () => ({ message: "", messageId: "", data: undefined }),
    report: ({ range: [start, end] }) => found.push({ rule: `${vendor}-token`, start, end }),
    ignore: () => undefined,
  };
}

const scanners = VENDORS.map((vendor) => {
  const rule = rules.find(({ meta }) => meta.id === `@secretlint/secretlint-rule-${vendor}`);
  if (!rule) throw new Error(`secretlint has no rule for ${vendor}`);

  return rule.create(contextFor(vendor), {});
});

function noPositions(): never {
  throw new Error("A secretlint rule asked for line positions.");
}

export function findVendorTokens(content: string): Finding[] {
  const source: SecretLintSourceCode = {
    content,
    contentType: "text",
    ext: "",
    hasBOM: false,
    filePath: undefined,
    physicalFilePath: undefined,
    getFilePath: () => undefined,
    getPhysicalFilePath: () => undefined,
    locationToRange: noPositions,
    rangeToLocation: noPositions,
    positionToIndex: noPositions,
    indexToPosition: noPositions,
  };

  found = [];
  for (const scanner of scanners) scanner.file?.(source);

  return found;
}
