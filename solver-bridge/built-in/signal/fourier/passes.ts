// The passes of Stockham's transform. Each splits `stride` interleaved transforms into `radix`
// times as many, from one buffer into the other. Real and imaginary parts alternate.

export type Pass = (
  from: Float64Array,
  to: Float64Array,
  roots: Float64Array,
  stride: number,
  radix: number,
) => void;

/** Writes a value, turned by a root of unity. */
function put(to: Float64Array, at: number, re: number, im: number, cos: number, sin: number): void {
  to[at] = re * cos - im * sin;
  to[at + 1] = re * sin + im * cos;
}

const two: Pass = (from, to, roots, stride) => {
  const gap = from.length / 2;
  const span = 2 * stride;

  for (let base = 0; base < gap; base += span) {
    const cos = roots[base] ?? 0;
    const sin = roots[base + 1] ?? 0;

    for (let i = base, out = 2 * base; i < base + span; i += 2, out += 2) {
      const aRe = from[i] ?? 0,
        aIm = from[i + 1] ?? 0;
      const bRe = from[i + gap] ?? 0,
        bIm = from[i + gap + 1] ?? 0;

      to[out] = aRe + bRe;
      to[out + 1] = aIm + bIm;
      put(to, out + span, aRe - bRe, aIm - bIm, cos, sin);
    }
  }
};

const four: Pass = (from, to, roots, stride) => {
  const gap = from.length >> 2;
  const span = 2 * stride;

  for (let base = 0; base < gap; base += span) {
    const cos1 = roots[base] ?? 0,
      sin1 = roots[base + 1] ?? 0;
    const cos2 = roots[2 * base] ?? 0,
      sin2 = roots[2 * base + 1] ?? 0;
    const cos3 = roots[3 * base] ?? 0,
      sin3 = roots[3 * base + 1] ?? 0;

    for (let i = base, out = 4 * base; i < base + span; i += 2, out += 2) {
      const aRe = from[i] ?? 0,
        aIm = from[i + 1] ?? 0;
      const bRe = from[i + gap] ?? 0,
        bIm = from[i + gap + 1] ?? 0;
      const cRe = from[i + 2 * gap] ?? 0,
        cIm = from[i + 2 * gap + 1] ?? 0;
      const dRe = from[i + 3 * gap] ?? 0,
        dIm = from[i + 3 * gap + 1] ?? 0;

      to[out] = aRe + cRe + (bRe + dRe);
      to[out + 1] = aIm + cIm + (bIm + dIm);
      put(to, out + span, aRe - cRe + (bIm - dIm), aIm - cIm - (bRe - dRe), cos1, sin1);
      put(to, out + 2 * span, aRe + cRe - (bRe + dRe), aIm + cIm - (bIm + dIm), cos2, sin2);
      put(to, out + 3 * span, aRe - cRe - (bIm - dIm), aIm - cIm + (bRe - dRe), cos3, sin3);
    }
  }
};

const five: Pass = (from, to, roots, stride) => {
  const gap = (from.length / 5) | 0;
  const span = 2 * stride;
  const cosA = Math.cos(0.4 * Math.PI),
    sinA = Math.sin(0.4 * Math.PI);
  const cosB = Math.cos(0.8 * Math.PI),
    sinB = Math.sin(0.8 * Math.PI);

  for (let base = 0; base < gap; base += span) {
    for (let i = base, out = 5 * base; i < base + span; i += 2, out += 2) {
      const re = from[i] ?? 0,
        im = from[i + 1] ?? 0;
      const outerRe = (from[i + gap] ?? 0) + (from[i + 4 * gap] ?? 0);
      const outerIm = (from[i + gap + 1] ?? 0) + (from[i + 4 * gap + 1] ?? 0);
      const innerRe = (from[i + 2 * gap] ?? 0) + (from[i + 3 * gap] ?? 0);
      const innerIm = (from[i + 2 * gap + 1] ?? 0) + (from[i + 3 * gap + 1] ?? 0);
      const farRe = (from[i + gap] ?? 0) - (from[i + 4 * gap] ?? 0);
      const farIm = (from[i + gap + 1] ?? 0) - (from[i + 4 * gap + 1] ?? 0);
      const nearRe = (from[i + 2 * gap] ?? 0) - (from[i + 3 * gap] ?? 0);
      const nearIm = (from[i + 2 * gap + 1] ?? 0) - (from[i + 3 * gap + 1] ?? 0);

      const aRe = re + cosA * outerRe + cosB * innerRe,
        aIm = im + cosA * outerIm + cosB * innerIm;
      const bRe = re + cosB * outerRe + cosA * innerRe,
        bIm = im + cosB * outerIm + cosA * innerIm;
      const cRe = sinA * farIm + sinB * nearIm,
        cIm = -sinA * farRe - sinB * nearRe;
      const dRe = sinB * farIm - sinA * nearIm,
        dIm = sinA * nearRe - sinB * farRe;

      to[out] = re + outerRe + innerRe;
      to[out + 1] = im + outerIm + innerIm;
      put(to, out + span, aRe + cRe, aIm + cIm, roots[base] ?? 0, roots[base + 1] ?? 0);
      put(to, out + 2 * span, bRe + dRe, bIm + dIm, roots[2 * base] ?? 0, roots[2 * base + 1] ?? 0);
      put(to, out + 3 * span, bRe - dRe, bIm - dIm, roots[3 * base] ?? 0, roots[3 * base + 1] ?? 0);
      put(to, out + 4 * span, aRe - cRe, aIm - cIm, roots[4 * base] ?? 0, roots[4 * base + 1] ?? 0);
    }
  }
};

const any: Pass = (from, to, roots, stride, radix) => {
  const gap = (from.length / radix) | 0;
  const span = 2 * stride;

  for (let base = 0; base < gap; base += span) {
    for (let i = base, out = radix * base; i < base + span; i += 2, out += 2) {
      for (let k = 0; k < radix; k++) {
        let re = 0;
        let im = 0;

        for (let at = i, root = 0; at < from.length; at += gap) {
          re += (from[at] ?? 0) * (roots[root] ?? 0) - (from[at + 1] ?? 0) * (roots[root + 1] ?? 0);
          im += (from[at] ?? 0) * (roots[root + 1] ?? 0) + (from[at + 1] ?? 0) * (roots[root] ?? 0);
          root += k * gap;
          if (root >= from.length) root -= from.length;
        }

        put(to, out + k * span, re, im, roots[k * base] ?? 0, roots[k * base + 1] ?? 0);
      }
    }
  }
};

const OWN_PASSES: Record<number, Pass> = { 2: two, 4: four, 5: five };

export const passFor = (radix: number): Pass => OWN_PASSES[radix] ?? any;
