import { hash } from "node:crypto";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";

/** Choices that depend on the labels alone, so that one stream's pace cannot shift another's. */
export function dice(...labels) {
  const generator = mersenne(hash("sha256", JSON.stringify(labels), "buffer").readInt32BE());
  const between = (low, high) => uniformInt(generator, low, high);
  const hex = (digits) =>
    Array.from({ length: digits }, () => between(0, 15).toString(16)).join("");

  return {
    between,
    hex,
    pick: (list) => list[between(0, list.length - 1)],
    uuid: () => `${hex(8)}-${hex(4)}-4${hex(3)}-8${hex(3)}-${hex(12)}`,

    shuffle: (list) =>
      list
        .map((item) => ({ item, place: between(0, 2 ** 30) }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
