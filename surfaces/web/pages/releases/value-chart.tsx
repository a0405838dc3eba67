import type { VNode } from "preact";
import { plural } from "../../../../schemas/text.js";
import { ago, exactly, figure, percent } from "../../parts.js";
import { STATUSES, type Tile } from "./status.js";

/** A value holds from one run to the next, so it is drawn in steps, up to the present one. */
export function ValueChart({ tile, now }: { tile: Tile; now: string }): VNode {
  const present = { at: now, value: tile.value, status: tile.status, tripped: false };
  const points = [...tile.series, present];
  const values = points.flatMap(({ value }) => value ?? []);
  const first = tile.series[0]?.at ?? now;
  const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
  const spanMs = Date.parse(now) - Date.parse(first);

  const x = (at: string): number =>
    spanMs > 0 ? (Date.parse(at) - Date.parse(first)) / spanMs : 1;
  const y = (value: number): number => (high - value) / (high - low);

  // The status has changed since the last run, at a time that nothing recorded.
  const last = tile.series.at(-1);
  const overtaken = last?.status && last.status !== tile.status ? last : undefined;

  const steps = points.map((point, index) => ({
    ...point,
    tone: point === overtaken ? "muted" : STATUSES[point.status ?? "watching"].tone,
    left: x(point.at),
    right: x(points[index + 1]?.at ?? now),
    before: points[index - 1]?.value,
  }));
  const trips = steps.filter((step) => step.tripped);
  const runs = plural(tile.series.length, "run");

  return (
    <figure class="chart">
      <span>{figure(high)}</span>
      <svg role="img" aria-label={`${runs} with ${plural(trips.length, "trip")}`}>
        {[0, 0.5, 1].map((level) => (
          <line key={level} class="grid" x2="100%" y1={percent(level)} y2={percent(level)} />
        ))}
        {steps.map(({ at, value, tone, left, right, before }) => {
          // A run with no value, such as one that failed, still colours its stretch of time.
          const top = value === undefined ? 0 : y(value);
          const [x1, x2, level] = [percent(left), percent(right), percent(top)];

          return (
            <g class={tone}>
              <title>{`${figure(value)} at ${exactly(at)}`}</title>
              <rect
                x={x1}
                y={level}
                width={percent(Math.max(0, right - left))}
                height={percent(1 - top)}
              />
              {value !== undefined && (
                <>
                  {before !== value && (
                    <line x1={x1} x2={x1} y1={percent(y(before ?? value))} y2={level} />
                  )}
                  <line x1={x1} x2={x2} y1={level} y2={level} />
                </>
              )}
            </g>
          );
        })}
        {trips.map(({ at, value, status, tone, left }) => (
          <g class={`trip ${status ? tone : "warn"}`}>
            <title>{`Tripped at ${exactly(at)}`}</title>
            <line x1={percent(left)} x2={percent(left)} y2="100%" />
            <circle cx={percent(left)} cy={percent(y(value ?? high))} r="4.5" />
          </g>
        ))}
        {tile.value !== undefined && (
          <circle
            class={`present ${STATUSES[tile.status].tone}`}
            cx="100%"
            cy={percent(y(tile.value))}
            r="3"
          />
        )}
      </svg>
      <span>{figure(low)}</span>
      <figcaption>
        <span>{tile.series.length > 0 ? ago(first) : "No runs yet"}</span>
        {trips.length > 0 && (
          <span>
            ○ {plural(trips.length, "trip")} in {runs}
          </span>
        )}
        <span>now</span>
      </figcaption>
    </figure>
  );
}
