import * as z from "zod";
import { closedObject, fail, type Graph, labelSchema, nearest } from "../../sdk/index.js";

/** The record family of declared predicates. */
export const FAMILY = "predicate";

export type Value = string | number | boolean;

export function declarationSchema() {
  return closedObject({
    cardinality: z.enum(["single", "multi"]),
    value_type: z.enum(["string", "number", "boolean"]),
    description: labelSchema(500).optional(),
  });
}

export function predicateSchema() {
  return z.object({ name: z.string(), ...declarationSchema().shape, builtIn: z.boolean() });
}

export type Declaration = z.infer<ReturnType<typeof declarationSchema>>;
export type Predicate = z.infer<ReturnType<typeof predicateSchema>>;

const BUILT_IN: [name: string, cardinality: Predicate["cardinality"], description: string][] = [
  ["prefers_editor", "single", "The editor or IDE of choice"],
  ["prefers_language", "single", "The programming language of choice"],
  ["prefers_response_style", "single", "How answers should be written"],
  ["prefers_test_framework", "single", "The test framework of choice"],
  ["prefers_package_manager", "single", "The package manager of choice"],
  ["name", "single", "What to call the subject"],
  ["pronouns", "single", "The subject's pronouns"],
  ["timezone", "single", "The subject's time zone"],
  ["role", "single", "The subject's job or role"],
  ["project_name", "single", "What a project is called"],
  ["repository_url", "single", "Where a project's source is kept"],
  ["project_status", "single", "The stage that a project is at"],
  ["deployment_target", "single", "Where a project runs"],
  ["uses_technology", "multi", "A language, library or service in use"],
  ["project_constraint", "multi", "A rule that a project must keep"],
];

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const EXAMPLES = { string: "text, in quotes", number: "one such as 2.5", boolean: "true or false" };

/** The built-in predicates, then the declared ones. A declaration outranks a later built-in. */
export function listPredicates(graph: Graph): Predicate[] {
  const stored = predicateSchema().omit({ builtIn: true });
  const all = new Map<string, Predicate>();

  for (const [name, cardinality, description] of BUILT_IN) {
    all.set(name, { name, cardinality, value_type: "string", description, builtIn: true });
  }

  for (const { value } of graph.whole().records.list(FAMILY).reverse()) {
    const declared = stored.parse(value);
    all.set(declared.name, { ...declared, builtIn: false });
  }

  return [...all.values()];
}

/** Throws for an undeclared name, and says which was probably meant. */
export function findPredicate(graph: Graph, name: string): Predicate {
  const all = listPredicates(graph);
  const found = all.find((predicate) => predicate.name === name);
  if (found) return found;

  const names = all.map((predicate) => predicate.name);
  const meant = names.find((known) => known.split("_").includes(name)) ?? nearest(name, names);
  const hint = meant ? `Did you mean \`${meant}\`?` : `Declared: ${names.slice(0, 40).join(", ")}.`;

  return fail("invalid_input", `predicate: is not declared. ${hint}`, {
    field: "predicate",
    remedy: "Use a declared predicate, declare it with `recall fact declare`, or write a note.",
  });
}

/** A command line has only text, so text that spells a number or a boolean counts as one. */
function fromText(text: string, type: Predicate["value_type"]): Value {
  if (type === "boolean" && /^(?:true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (type !== "number" || !NUMBER.test(text)) return text;

  return Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : text;
}

export function typedValue({ name, value_type: type }: Predicate, sent: Value): Value {
  const value = typeof sent === "string" ? fromText(sent, type) : sent;
  if (typeof value === type) return value;

  return fail("invalid_input", `value: \`${name}\` holds a ${type}, not a ${typeof value}.`, {
    field: "value",
    remedy: `Send a ${type}: ${EXAMPLES[type]}.`,
  });
}

/** Equal for values that differ only in case. */
export function valueKey(value: Value): string {
  return String(value).normalize("NFC").toUpperCase().toLowerCase();
}
