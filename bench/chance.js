import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

export function chance(seed) {
  const generator = xoroshiro128plus(seed);
  // Close seeds start with close numbers.
  generator.jump();

  const uniform = () => uniformFloat64(generator);
  const normal = () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());

  return { uniform, normal, below: (count) => Math.floor(uniform() * count) };
}
