import { fieldName, withoutEscapes } from "../../../schemas/index.js";
import { PATTERNS } from "./patterns.js";
import { type Finding, findVendorTokens } from "./vendor-rules.js";

/** Escapes that end in a letter or a digit, and so hide where the next word starts. */
const GLUE = /\[[\d;]{1,16}m|\\[nrt]|%[0-3][0-9A-F]/g;

function findCredentials(text: string): Finding[] {
  const unglued = text.replace(GLUE, (glue) => " ".repeat(glue.length));

  return unglued === text ? scan(text) : [...scan(text), ...scan(unglued)];
}

function scan(text: string): Finding[] {
  const findings = findVendorTokens(text);

  for (const { rule, pattern, accepts } of PATTERNS) {
    pattern.lastIndex = 0;

    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start, end] = match.indices?.groups?.secret ?? [match.index, pattern.lastIndex];

      if (!accepts || accepts(text.slice(start, end), match)) findings.push({ rule, start, end });
      // A harmless value must not hide an assignment that follows it without a space.
      else if (start > match.index) pattern.lastIndex = start;
    }
  }

  return findings;
}

interface Field {
  path: string[];
  text: string;
}

/** Keys are text too, and under a key such as `password` any value is a credential. */
function collect(value: unknown, path: string[], key: string, fields: Field[]): Field[] {
  if (typeof value === "string" || typeof value === "number") {
    // A packet drops colour codes, which would join a key that they had split.
    const plain = withoutEscapes(String(value));
    fields.push({ path, text: `${key}: "${value}${plain === String(value) ? "" : `\n${plain}`}` });
  } else if (typeof value === "object" && value !== null) {
    const inList = Array.isArray(value);
    if (!inList) fields.push({ path, text: Object.keys(value).join("\n") });

    for (const [name, child] of Object.entries(value)) {
      collect(child, [...path, name], inList ? key : name.slice(-32), fields);
    }
  }

  return fields;
}

/** Each field of a JSON value that holds a credential, with the rule that it broke. */
export function findCredentialFields(value: unknown): { field?: string; rule: string }[] {
  const fields = collect(value, [], "", []);

  // Nearly every write is clean, and one scan of it all is cheaper than one for each field.
  if (findCredentials(fields.map((field) => field.text).join("\n")).length === 0) return [];

  return fields.flatMap(({ path, text }) => {
    const rules = new Set(findCredentials(text).map((finding) => finding.rule));

    return Array.from(rules, (rule) => ({ field: fieldName(path), rule }));
  });
}

/** The text with each credential replaced by the name of its rule, and the rules that matched. */
export function redact(original: string): { text: string; rules: string[] } {
  const plain = withoutEscapes(original);
  const text = plain !== original && findCredentials(plain).length > 0 ? plain : original;
  const findings = findCredentials(text).sort((a, b) => a.start - b.start || b.end - a.end);
  const rules = new Set<string>();
  let [clean, copied] = ["", 0];

  for (const { rule, start, end } of findings) {
    if (start >= copied) {
      clean += `${text.slice(copied, start)}[redacted ${rule}]`;
      rules.add(rule);
    }

    copied = Math.max(copied, end);
  }

  return { text: clean + text.slice(copied), rules: [...rules] };
}
