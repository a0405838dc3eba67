import type { VNode } from "preact";
import { oneLine, plural } from "../../../../schemas/text.js";
import type { OutputOf } from "../../../library/recall.js";
import { percent, shortCommit, Text } from "../../parts.js";
import { commitRoute } from "../../route.js";

type Metric = OutputOf<"checker.show">["checks"][number]["metrics"][number];

/** Of the range of values, left free above and below. */
const MARGIN = 0.12;

/** Enough digits that a value just past its limit does not look equal to it. */
function number(value: number): string {
  return String(Number(value.toPrecision(9)));
}

function limitsOf({ limits = {}, earlier }: Metric): { words: string; level?: number }[] {
  const { min, max, maxDrop } = limits;
  const before = earlier.at(-1)?.value;

  return [
    min !== undefined && { words: `at least ${min}`, level: min },
    max !== undefined && { words: `at most ${max}`, level: max },
    maxDrop !== undefined && {
      words: `may drop by ${maxDrop}${before === undefined ? "" : ` from ${number(before)}`}`,
    },
  ].filter((limit) => limit !== false);
}

/** A metric against its limits, over the commits that lead up to this one. */
export function MetricChart({ metric }: { metric: Metric }): VNode {
  const { name, own, earlier } = metric;
  const points = own ? [...earlier, own] : earlier;
  const limits = limitsOf(metric);
  const levels = limits.flatMap(({ level }) => level ?? []);
  const values = [...points.map(({ value }) => value), ...levels];
  const [low, high] = [Math.min(...values), Math.max(...values)];

  const x = (at: number): string => percent(earlier.length > 0 ? at / earlier.length : 1);
  const y = (value: number): string =>
    percent(high > low ? MARGIN + ((1 - 2 * MARGIN) * (high - value)) / (high - low) : 0.5);
  const told = points.map(({ commit, value }) => `${shortCommit(commit)} ${number(value)}`);

  return (
    <div class="metric">
      <p>
        <Text>{name}</Text>{" "}
        <strong class={own ? (own.broken ? "bad" : "") : "warn"}>
          {own ? number(own.value) : "not measured"}
        </strong>{" "}
        <span class="quiet">
          {own?.broken && "breaks its limit: "}
          {limits.map(({ words }) => words).join(", ")}
        </span>
      </p>
      {points.length > 0 && (
        <figure class="chart">
          <span>{number(high)}</span>
          <svg role="img" aria-label={`${oneLine(name)} by commit: ${told.join(", ")}`}>
            {levels.map((level) => (
              <line key={level} class="limit" x2="100%" y1={y(level)} y2={y(level)} />
            ))}
            {points.slice(1).map(({ commit, value }, at) => (
              <line
                key={commit}
                class="info"
                x1={x(at)}
                x2={x(at + 1)}
                y1={y(points[at]?.value ?? value)}
                y2={y(value)}
              />
            ))}
            {points.map((point, at) => (
              <circle
                key={point.commit}
                class={point.broken ? "bad" : "info"}
                cx={x(at)}
                cy={y(point.value)}
                r={point === own ? 5 : point.broken ? 4 : 2.5}
              >
                <title>{told[at]}</title>
              </circle>
            ))}
          </svg>
          <span>{high > low && number(low)}</span>
          <figcaption>
            {earlier[0] ? (
              <a href={commitRoute(earlier[0].commit)}>
                {plural(earlier.length, "commit")} earlier
              </a>
            ) : (
              <span>No earlier commit has it</span>
            )}
            <span>this commit</span>
          </figcaption>
        </figure>
      )}
    </div>
  );
}
