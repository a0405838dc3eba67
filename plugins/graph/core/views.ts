import {
  type Block,
  type Cell,
  EDGE,
  type Entry,
  type Graph,
  isObject,
  POLICY,
  REVIEW,
  type Span,
  shortId,
  toned,
} from "../../sdk/index.js";

export function statusSpan(status: string): Span {
  return toned(status === "active" ? "good" : "warn", status.replace("_", " "));
}

export function cellBlocks(cell: Cell): Block[] {
  const list = (values: string[]): string | undefined => values.join(", ") || undefined;
  const tags = Object.entries(cell.tags).flatMap(([family, values]) =>
    values.map((value) => `${family}=${value}`),
  );

  return [
    { line: [toned("strong", cell.title)] },
    ...(cell.body && cell.body !== cell.title ? [{ text: cell.body }] : []),
    {
      fields: [
        ["cell", cell.handle],
        ["summary", cell.summary],
        ["status", statusSpan(cell.status)],
        ["superseded by", cell.supersededBy],
        ["confidence", `${cell.effectiveConfidence} effective, ${cell.confidence.value} stated`],
        ["by", `${cell.actor} at ${cell.createdAt}`],
        ["expires", cell.policy.expires_at],
        ["project", cell.scope.project],
        ["tags", list(tags)],
        ...Object.entries(cell.evidence).map(([kind, refs]): [string, Span] => [
          kind.replace("_", " "),
          list(refs),
        ]),
        ["address", cell.cellAddress],
      ],
    },
  ];
}

/** What a journal entry did, in a few words. */
export function describeEntry(graph: Graph, entry: Entry): string {
  const subject = graph.journal.subjectOf(entry) ?? entry;
  const [first] = graph.entriesAbout(subject.targetId);

  if (first?.action === "cell") return graph.cell(first.targetId).title;
  if (first?.action !== "record") return "";

  // A held write's own text stays out of listings until it is approved.
  if (first.data.family === REVIEW) {
    const review = subject.action === "record" ? subject.content?.value : undefined;
    const status = isObject(review) && review.status !== "pending" ? review.status : "held";

    return `a write was ${status} (review ${shortId(first.targetId)})`;
  }

  const { name, value } = first.content ?? {};

  if (first.data.family === POLICY && isObject(value)) {
    const { change, ...details } = value;
    const stated = Object.entries(details).filter(([, detail]) => detail !== null);

    return [change, ...stated.map(([key, detail]) => `${key}=${detail}`)].join(" ");
  }

  const title = first.data.family === EDGE && isObject(value) ? value.title : undefined;

  return name ?? (typeof title === "string" ? title : first.targetId);
}
