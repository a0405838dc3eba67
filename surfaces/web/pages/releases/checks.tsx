import type { VNode } from "preact";
import { oneLine, plural, printable } from "../../../../schemas/text.js";
import type { OutputOf } from "../../../library/recall.js";
import { Actor } from "../../actor.js";
import { Also, CellLink, CommitLink, RunLink, Text, Time } from "../../parts.js";
import { MetricChart } from "./metric-chart.js";
import { Sentence } from "./requirements.js";
import { type Look, Mark, Status, VERDICTS } from "./status.js";

type Check = OutputOf<"checker.show">["checks"][number];
type Report = Check["reports"][number];

const CLEARED: Look = { tone: "muted", word: "Failed, and passed since", mark: "↻" };

function partOf({ part, shard }: Report): string {
  return [part, shard && `shard ${shard}`].filter(Boolean).join(", ");
}

function tallyOf({ tests, metrics, reason }: Report): string {
  const counts = Object.entries(tests ?? {}).filter(([, count]) => count > 0);

  if (counts.length > 0) return counts.map(([outcome, count]) => `${count} ${outcome}`).join(", ");

  return (
    reason ??
    Object.entries(metrics ?? {})
      .map(([name, value]) => `${name} is ${value}`)
      .join(", ")
  );
}

function Tests({ name, tests, count }: { name: string; tests: string[]; count: number }): VNode {
  return (
    <ul class="tests" aria-label={name}>
      {tests.map((test) => (
        <li key={test}>
          <Text>{test}</Text>
        </li>
      ))}
      {count > tests.length && <li class="quiet">and {count - tests.length} more</li>}
    </ul>
  );
}

function Part({ report }: { report: Report }): VNode {
  const {
    verdict,
    cleared,
    failing,
    failingCount,
    flaky = [],
    excerpt,
    runUrl,
    reusedFrom,
  } = report;
  const look = cleared ? CLEARED : VERDICTS[verdict];
  const tally = tallyOf(report);

  // Beside its counts, a report that is neither a pass nor a failure has to say why.
  const why = !cleared && !["verified", "refuted"].includes(verdict) && report.reason;

  return (
    <li class={look.tone}>
      <Mark {...look} />
      <div>
        <p>
          {partOf(report) && (
            <strong>
              <Text>{partOf(report)}</Text>{" "}
            </strong>
          )}
          <Text>{tally || look.word}</Text>
          {cleared && <Also>made good by a later run</Also>}
          <span class="quiet">
            {reusedFrom && (
              <Also>
                carried over from <CommitLink commit={reusedFrom} />
              </Also>
            )}
            <Also>
              <Actor name={report.actor} />, <Time at={report.createdAt} />
            </Also>
            {runUrl && (
              <Also>
                <RunLink url={runUrl} />
              </Also>
            )}
          </span>
        </p>
        {report.about.map(({ id, title }) => (
          <small key={id}>
            On <CellLink id={id}>{title}</CellLink>
          </small>
        ))}
        {why && why !== tally && <Sentence>{why}</Sentence>}
        {failing.length > 0 && failing.join("; ") !== tally && (
          <Tests name="Failing tests" tests={failing} count={failingCount} />
        )}
        {flaky.length > 0 && (
          <small>
            Flaky: <Text>{flaky.join(", ")}</Text>
          </small>
        )}
        {excerpt && (
          <details open={!cleared}>
            <summary>Log</summary>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
            <pre class="log" tabIndex={0}>
              {printable(excerpt)}
            </pre>
          </details>
        )}
      </div>
    </li>
  );
}

export function CheckCard({ check }: { check: Check }): VNode {
  const { verdict, reason, lacks, reports, reportCount, metrics } = check;

  // The reports may each have passed, while the whole still falls short.
  const shortfall =
    lacks ?? (verdict === "partial" && !reports.some((each) => each.reason === reason) && reason);

  return (
    <article class="card panel" aria-label={`Check ${oneLine(check.check)}`}>
      <header>
        <h2>
          <Text>{check.check}</Text>
        </h2>
        <Status {...VERDICTS[verdict]} />
      </header>
      <ul class="parts">
        {reports.map((report) => (
          <Part key={report.id} report={report} />
        ))}
        {shortfall && (
          <li>
            <Mark {...VERDICTS.partial} />
            <Sentence>{shortfall}</Sentence>
          </li>
        )}
      </ul>
      {reportCount > reports.length && (
        <small>
          {plural(reportCount - reports.length, "more report")}: see{" "}
          <code>recall checker ledger</code>.
        </small>
      )}
      {metrics.map((metric) => (
        <MetricChart key={metric.name} metric={metric} />
      ))}
    </article>
  );
}
