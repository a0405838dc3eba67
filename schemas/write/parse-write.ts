import {
  checkBytes,
  checkDepth,
  clip,
  edgeInputSchema,
  fail,
  type Issue,
  isObject,
  LIMITS,
  type Proposal,
  parse,
  proposalSchema,
  unknownKeyWarnings,
  type Write,
  type WriteInput,
  withoutNulls,
  writeSchemas,
} from "../index.js";

const DERIVED_TITLE_LENGTH = 120;

function json(value: unknown): string {
  checkDepth(value);

  try {
    return JSON.stringify(value) ?? "";
  } catch {
    return fail("invalid_input", "The write holds a value that JSON cannot express.");
  }
}

/** Spells out what the short forms leave implicit, so that every hook sees one shape. */
function expand(proposal: Proposal): Proposal {
  const { intent, evidence, content } = proposal;
  const body = content.body ?? "";
  const firstLine = body.trim().split(/[\r\n]/, 1)[0] ?? "";

  content.title = content.title?.trim() || clip(firstLine.trim(), DERIVED_TITLE_LENGTH);
  content.body = body;

  const replaces = intent.operation !== "create" && intent.operation !== "link";

  if (replaces && evidence.supersedes.length === 0) {
    [evidence.supersedes, evidence.contradicts] = [evidence.contradicts, []];
  }

  if (replaces && evidence.supersedes.length === 0 && proposal.slot === undefined) {
    fail("invalid_input", `The operation \`${intent.operation}\` names no cell to act on.`, {
      field: "evidence.supersedes",
      remedy: "List the cell under evidence.supersedes.",
    });
  }

  return proposal;
}

/** `archive` is a withdrawal in a proposal's clothes. */
function archival({ evidence, content }: Proposal): Write {
  const [ref, another] = evidence.supersedes;

  if (ref === undefined || another !== undefined) {
    fail("invalid_input", "The operation `archive` takes exactly one cell.", {
      field: "evidence.supersedes",
      remedy: "Send one row for each cell.",
    });
  }

  return parse(writeSchemas().withdraw, { type: "withdraw", ref, reason: content.title });
}

function parseProposal(raw: unknown): Write {
  if (!isObject(raw)) fail("invalid_input", "A proposal must be a JSON object.");
  checkBytes(json(raw), LIMITS.cellBytes, "The cell");

  if (raw.content === undefined) {
    fail("invalid_input", "content: needs a title or a body", {
      field: "content",
      remedy: 'The least proposal is {"content": {"title": "…"}}.',
    });
  }

  const proposal = expand(parse(proposalSchema(), withoutNulls(raw, 2)));

  if (proposal.policy.sensitivity === "secret") {
    fail("secret_refused", "The graph does not keep secrets.", { field: "policy.sensitivity" });
  }

  return { type: "cell", proposal };
}

function parseEdge(raw: unknown, basedOn: string | undefined): Write {
  if (!isObject(raw)) fail("invalid_input", "A hyperedge must be a JSON object.");

  if (Array.isArray(raw.members) && raw.members.length > LIMITS.edgeMembers) {
    const limit = LIMITS.edgeMembers.toLocaleString("en");
    fail("limit_exceeded", `A hyperedge is limited to ${limit} members.`, { field: "members" });
  }

  checkBytes(json(raw), LIMITS.writeBytes, "The hyperedge");

  return { type: "edge", edge: parse(edgeInputSchema(), withoutNulls(raw, 1)), basedOn };
}

/** Limits first, then the schema. The result shares nothing with the input. */
export function parseWrite(input: WriteInput): Write {
  if (input.type === "cell") return parseProposal(input.proposal);
  if (input.type === "edge") return parseEdge(input.edge, input.basedOn);

  checkBytes(json(input), LIMITS.writeBytes, "The write");

  return parse(writeSchemas()[input.type], input);
}

export function parseWarnings(input: WriteInput): Issue[] {
  return input.type === "cell" ? unknownKeyWarnings(input.proposal) : [];
}

/** The write that a parsed one stands for. */
export function resolveOperation(write: Write): Write {
  const archives = write.type === "cell" && write.proposal.intent.operation === "archive";

  return archives ? archival(write.proposal) : write;
}
