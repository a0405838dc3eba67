// Evidence that holds however often one looks. Each count is a bet, at several stakes, that events
// come more often than some chance. If they do not, the bettor's wealth is a supermartingale, and
// so is the product of two samples' wealth, which by Ville's inequality ever reaches 1/α with a
// probability of at most α.
import { ascending, countWhile } from "../../vectors.js";

/** The share of the wealth that is never staked. */
const KEPT = 0.02;

/** Each stake is a log odds ratio, from 2 down by halves. Those that suit 100 to 10,000 values get the most. */
const BETS = [0.04, 0.1, 0.2, 0.24, 0.18, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.005].map(
  (share, i) => ({
    stake: 2 ** (1 - i),
    growth: Math.expm1(2 ** (1 - i)),
    logShare: Math.log(share),
  }),
);

export const LEAST_EVIDENCE = Math.log(KEPT);

/** Above a candidate value, or below it. */
export type Side = 1 | -1;

/** The log of the wealth after `count` events in `size` trials, against a chance of at most `chance`. */
function logWealth(count: number, size: number, chance: number): number {
  let top = LEAST_EVIDENCE;
  let rest = 1;

  for (const { stake, growth, logShare } of BETS) {
    const term = logShare + stake * count - size * Math.log1p(chance * growth);

    rest = term > top ? rest * Math.exp(top - term) + 1 : rest + Math.exp(term - top);
    top = Math.max(top, term);
  }

  return top + Math.log(rest);
}

/** What one sample says of its own quantile or rate. */
export interface Arm {
  estimate: number;
  /** Against the truth being at this value, or further to that side. */
  evidence(value: number, side: Side): number;
  /** The farthest value to that side with less evidence against it than this, if there is one. */
  reach(evidence: number, side: Side): number | undefined;
}

/** For any distribution, with ties too: a value is below the true quantile q with a chance of at most q. */
export function quantileArms(values: number[], quantiles: number[]): Arm[] {
  const sorted = ascending(values);
  const { length } = sorted;
  const nth = (rank: number, side: Side): number =>
    sorted[side > 0 ? rank : length - 1 - rank] ?? side * Infinity;

  return quantiles.map((quantile) => {
    // The searches for neighbouring levels of evidence try nearly the same counts.
    const [above, below] = [new Map<number, number>(), new Map<number, number>()];

    function wealth(count: number, side: Side): number {
      const known = side > 0 ? above : below;
      const value =
        known.get(count) ?? logWealth(count, length, side > 0 ? quantile : 1 - quantile);
      known.set(count, value);

      return value;
    }

    return {
      estimate: nth(Math.ceil(quantile * length) - 1, 1),
      evidence: (value, side) =>
        wealth(
          countWhile(length, (rank) => side * nth(rank, side) < side * value),
          side,
        ),

      reach(evidence, side) {
        const allowed = countWhile(length + 1, (count) => wealth(count, side) < evidence);

        return allowed === 0 ? undefined : nth(allowed - 1, side);
      },
    };
  });
}

export function rateArm({ events, trials }: { events: number; trials: number }): Arm {
  function evidence(rate: number, side: Side): number {
    const chance = Math.min(1, Math.max(0, rate));
    if (side * (rate - chance) > 0) return Infinity;

    return side > 0
      ? logWealth(trials - events, trials, 1 - chance)
      : logWealth(events, trials, chance);
  }

  return {
    estimate: events / trials,
    evidence,

    reach(limit, side) {
      let [inside, outside] = side > 0 ? [0, 1] : [1, 0];
      if (evidence(inside, side) >= limit) return undefined;
      if (evidence(outside, side) < limit) return outside;

      while (Math.abs(outside - inside) > 1e-12 * Math.max(inside, outside)) {
        const middle = (inside + outside) / 2;

        if (evidence(middle, side) < limit) inside = middle;
        else outside = middle;
      }

      return outside;
    },
  };
}
