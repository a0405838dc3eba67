// A pooled sample in order is a path from (0, 0) to (n, m), with a step along i for each value of
// a. With no difference between the samples, every path is as likely.

/** Below this a chance is dropped, since arithmetic on smaller numbers is very slow. */
const NEGLIGIBLE = 1e-280;

/** The points with `-below < i·m − j·n < above`. */
export interface Band {
  n: number;
  m: number;
  above: number;
  below: number;
}

const firstIn = ({ n, m, above }: Band, i: number) =>
  Math.max(0, Math.floor((i * m - above) / n) + 1);
const lastIn = ({ n, m, below }: Band, i: number) =>
  Math.min(m, Math.ceil((i * m + below) / n) - 1);

/** The chance of leaving the band, as the share of the paths to each point that have left it. */
export function shareOfPaths(band: Band): number {
  const shares = new Float64Array(band.m + 1).fill(1).fill(0, 0, lastIn(band, 0) + 1);

  for (let i = 1; i <= band.n; i++) {
    const [first, last] = [firstIn(band, i), lastIn(band, i)];
    let share = 1;

    shares.fill(1, firstIn(band, i - 1), first);

    for (let j = first; j <= last; j++) {
      share = (i * (shares[j] ?? 1) + j * share) / (i + j);
      if (share < NEGLIGIBLE) share = 0;
      shares[j] = share;
    }
  }

  return shares[band.m] ?? 1;
}

/** The same chance, as the mass that a random walk loses at the band's edges. */
export function massLost(band: Band): number {
  const { n, m } = band;
  const arriving = new Float64Array(m + 1).fill(1, 0, 1);
  let lost = 0;

  for (let i = 0; i <= n; i++) {
    const [first, last] = [firstIn(band, i), lastIn(band, i)];
    let along = 0;

    for (let j = i === 0 ? 0 : firstIn(band, i - 1); j < first; j++) lost += arriving[j] ?? 0;

    for (let j = first; j <= last; j++) {
      const mass = along + (arriving[j] ?? 0);
      const each = mass < NEGLIGIBLE ? 0 : mass * (1 / (n - i + m - j || 1));

      arriving[j] = each * (n - i);
      along = each * (m - j);
    }

    lost += along;
  }

  return lost;
}
