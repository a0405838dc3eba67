// What the two formats share. HiGHS's readers misread some valid files and pass over many mistakes
// in silence, so a file is screened first, and HiGHS gets a copy with plain names and one spelling.
import { clip, fail } from "../../../../../plugins/sdk/index.js";

export interface Screened {
  format: "mps" | "lp";
  data: string;
  /** What each stand-in in `data` stands for. */
  names: Names;
}

export function refuse(cause: string, line?: number): never {
  const place = line === undefined ? "The file" : `Line ${line} of the file`;

  return fail("invalid_input", `${place} ${cause}.`, {
    field: "file",
    remedy: "Send a linear or quadratic program as MPS or CPLEX LP.",
  });
}

export const quoted = (word: string): string => `\`${clip(word, 40)}\``;

export class Names {
  readonly #indexes = new Map<string, number>();
  readonly #names: string[] = [];

  standIn(name: string): string {
    const index = this.#indexes.get(name) ?? this.#names.push(name) - 1;
    this.#indexes.set(name, index);

    return `_${index}`;
  }

  restore(text: string): string {
    return text.replace(/\b_(\d+)\b/g, (word, index) => this.#names[Number(index)] ?? word);
  }
}
