// The small pieces that every page is made of.
import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { round } from "../../schemas/rounding.js";
import { oneLine } from "../../schemas/text.js";
import { cellRoute, commitRoute } from "./route.js";

export type Tone = "good" | "bad" | "warn" | "info" | "muted" | "forced";

type Parent = { children: ComponentChildren };

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

const relative = new Intl.RelativeTimeFormat("en", { style: "short" });

export function ago(at: string | number): string {
  const gap = new Date(at).getTime() - Date.now();
  const [unit, ms] = UNITS.find(([, size]) => Math.abs(gap) >= size) ?? [];

  if (unit) return relative.format(Math.trunc(gap / ms), unit);

  return gap > 5000 ? "within a minute" : "just now";
}

export function exactly(at: string | number): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

/** For a sentence of the server's that says until when something lasts. */
export function inLocalTime(sentence: string): string {
  return sentence.replace(/(?<= until )\d{4}-[\d-]+T[\d:.]+Z/, exactly);
}

export function figure(value: number | null | undefined): string {
  return typeof value === "number" ? String(round(value)) : "–";
}

export function percent(share: number): string {
  return `${round(100 * share)}%`;
}

export function capitalised(text: string): string {
  return text.replace(/^\p{Ll}/u, (first) => first.toUpperCase());
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${oneLine(title)} · Recall`;
  }, [title]);
}

/** Users' text, which must not reorder what stands around it. */
export function Text({ children }: { children: string }): VNode {
  return <bdi>{oneLine(children)}</bdi>;
}

/** Without an id, as for a check, it is the text alone. */
export function CellLink({ id, children }: { id?: string; children: string }): VNode {
  const text = <Text>{children}</Text>;

  return id ? <a href={cellRoute(id)}>{text}</a> : text;
}

export function shortCommit(commit: string): string {
  return /^[\da-f]+$/.test(commit) ? commit.slice(0, 7) : commit;
}

export function CommitLink({ commit, gate }: { commit: string; gate?: string }): VNode {
  return (
    <a class="commit" href={commitRoute(commit, gate)}>
      {shortCommit(commit)}
    </a>
  );
}

/** A poster chooses the address, so anything but a web page's is shown and not linked. */
export function RunLink({ url }: { url: string }): VNode {
  return /^https?:\/\//i.test(url) ? (
    <a href={url} rel="noreferrer" title={oneLine(url)}>
      CI run
    </a>
  ) : (
    <Text>{url}</Text>
  );
}

/** One more remark on the same line. */
export function Also({ children }: Parent): VNode {
  return <> · {children}</>;
}

export function Time({ at, exact }: { at: string | number; exact?: boolean }): VNode {
  return (
    <time dateTime={new Date(at).toISOString()} title={exactly(at)}>
      {exact ? exactly(at) : ago(at)}
    </time>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: string }): VNode {
  return <span class={`badge ${tone}`}>{children.replace("_", " ")}</span>;
}

export function Banner({ tone, children }: Parent & { tone: Tone }): VNode {
  return (
    <div class={`banner ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

/** A stretch of the scale from 0 to 1. */
export function Bar({ from = 0, to, tone }: { from?: number; to: number; tone: Tone }): VNode {
  const [low = 0, high = 0] = [from, to]
    .map((end) => Math.min(1, Math.max(0, end)))
    .sort((a, b) => a - b);

  return (
    <svg class={`bar ${tone}`} aria-hidden="true">
      <rect x={percent(low)} width={percent(high - low)} height="100%" />
    </svg>
  );
}

export function Heading(props: Partial<Parent> & { title: string; tone?: Tone }): VNode {
  useTitle(props.title);

  return (
    <header class="heading">
      <h1 class={props.tone} aria-live="polite">
        <Text>{props.title}</Text>
      </h1>
      {props.children && <div>{props.children}</div>}
    </header>
  );
}

/** `aside` stands beside its title. */
export function Panel(props: Parent & { title: string; aside?: ComponentChildren }): VNode {
  return (
    <section class="card panel" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

export function Empty({ children }: Parent): VNode {
  return <p class="empty">{children}</p>;
}
