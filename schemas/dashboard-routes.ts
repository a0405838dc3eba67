// Where the dashboard shows a thing. Alerts link there, so these outlive a release of the page.

interface Told {
  program: { id: string; operation: string };
  commit?: string;
  checks?: { verdict?: string; commit?: string }[];
  member?: { id: string };
}

export function cellRoute(ref: string): string {
  return `#/cell/${encodeURIComponent(ref)}`;
}

export function gateRoute(program: string): string {
  return `#/gate/${encodeURIComponent(program)}`;
}

/** With `gate`, the page leads with that gate's answer. */
export function commitRoute(commit: string, gate?: string): string {
  return `#/commit/${encodeURIComponent(commit)}${gate ? `?gate=${encodeURIComponent(gate)}` : ""}`;
}

/** The page on which to deal with an alert. A failure may be on an earlier commit than the latest. */
export function alertRoute({ program, commit, checks = [], member }: Told): string {
  if (program.operation !== "gate") return member ? cellRoute(member.id) : "#/";

  const about =
    checks.find(({ verdict }) => verdict === "refuted")?.commit ??
    commit ??
    checks.find((check) => check.commit)?.commit;

  return about ? commitRoute(about, program.id) : gateRoute(program.id);
}
