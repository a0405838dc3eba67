import { mean } from "../../schemas/gates/score.js";
import type {
  Bundle,
  ProgramInput,
  ProgramProposal,
  ProgramResult,
} from "../../schemas/program.js";
import { round } from "../../schemas/rounding.js";

const MAX_MOVERS = 100;

export type Aggregate = "mean" | "min";
export type Direction = "up" | "down" | "flat";

interface WatchParams {
  delta: number;
  aggregate: Aggregate;
  concernTarget?: string;
}

interface WatchState {
  previous: number;
  /** The extremes since it last tripped. */
  high: number;
  low: number;
  /** The level that it fell from, until it has recovered. */
  fellFrom?: number;
}

interface WatchOutput {
  current: number;
  previous: number;
  baseline: number;
  change: number;
  direction: Direction;
  tripped: boolean;
}

export function bundleValue({ members }: Bundle, aggregate: Aggregate): number {
  const values = members.map((member) => member.effective);

  return aggregate === "min" && values.length > 0
    ? values.reduce((a, b) => Math.min(a, b))
    : mean(values);
}

export function directionOf(change: number): Direction {
  return change === 0 ? "flat" : change > 0 ? "up" : "down";
}

export function watch({
  bundle,
  params,
  state,
}: ProgramInput<WatchParams, WatchState>): ProgramResult<WatchOutput, WatchState> & {
  state: WatchState;
} {
  const current = bundleValue(bundle, params.aggregate);
  const { previous, high, low, fellFrom } = state ?? {
    previous: current,
    high: current,
    low: current,
  };

  // Measured from the extremes and not from the last run, so that a slow slide trips too.
  const baseline = round(high - current) >= round(current - low) ? high : low;
  const change = round(current - baseline);
  const tripped = Math.abs(change) >= params.delta;

  const fell = tripped && change < 0;
  const recovered =
    !fell && fellFrom !== undefined && round(fellFrom - current) <= params.delta / 2;
  const title = `the value ${fell ? "fell" : "rose"} from ${baseline} to ${current}`;
  const concerns = params.concernTarget === undefined ? [] : [params.concernTarget];

  const proposals: ProgramProposal[] = [];
  if (tripped)
    proposals.push(fell ? { slot: "concern", title, concerns } : { slot: "witness", title });
  if (recovered)
    proposals.push({ slot: "concern", withdraw: true, title: `recovered to ${current}` });

  return {
    output: { current, previous, baseline, change, direction: directionOf(change), tripped },
    state: {
      previous: current,
      high: tripped ? current : Math.max(high, current),
      low: tripped ? current : Math.min(low, current),
      fellFrom: fell ? Math.max(fellFrom ?? 0, baseline) : recovered ? undefined : fellFrom,
    },
    proposals,
    alert: fell ? "firing" : recovered ? "resolved" : undefined,
  };
}

interface Mover {
  nodeId: string;
  title: string;
  previous: number;
  current: number;
  change: number;
}

type DriftState = WatchState & { members: Record<string, number> };

export function drift(
  input: ProgramInput<WatchParams, DriftState>,
): ProgramResult<WatchOutput & { movers: Mover[]; topMover: Mover | null }, DriftState> {
  const { members } = input.bundle;
  const result = watch(input);

  const movers = members
    .map(({ nodeId, title, effective: current }) => {
      const previous = input.state?.members[nodeId] ?? current;

      return { nodeId, title, previous, current, change: round(current - previous) };
    })
    .filter((mover) => mover.change !== 0)
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change))
    .slice(0, MAX_MOVERS);

  return {
    ...result,
    output: { ...result.output, movers, topMover: movers[0] ?? null },
    state: {
      ...result.state,
      members: Object.fromEntries(members.map((member) => [member.nodeId, member.effective])),
    },
  };
}
