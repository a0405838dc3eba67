// A posting says that one cell holds one term, with all that ranking needs to know of the cell.
// A list of them is in the journal's order. Stores hold this layout, so a change needs a migration.

/** The cell's position in the journal, the length of its terms, the term's count, and its standing. */
const AT = { seq: 0, length: 4, count: 6, standing: 7 };
export const POSTING_BYTES = 8;

const MAX_LENGTH = 0xffff;
const MAX_COUNT = 0xff;
const TITLE_WEIGHT = 2;
const IMPORTANCE_STEPS = 20;
const STATED_STEPS = 10;
const SPACE = 0x20;

/** A row of `search_text`. Each of its terms has a space on both sides. */
export interface IndexedCell {
  seq: number;
  standing: number;
  title: string;
  body: string;
  project: string;
}

/** What all the cells of a project hold. No text has a term with a space. */
export const projectTerm = (project: string): string => `in ${project}`;

/** A cell's importance and stated confidence, in one byte. */
export function standingOf({ importance, stated }: { importance: number; stated: number }): number {
  return (
    Math.round(importance * IMPORTANCE_STEPS) * (STATED_STEPS + 1) +
    Math.round(stated * STATED_STEPS)
  );
}

export function fromStanding(standing: number): { importance: number; stated: number } {
  return {
    importance: Math.floor(standing / (STATED_STEPS + 1)) / IMPORTANCE_STEPS,
    stated: (standing % (STATED_STEPS + 1)) / STATED_STEPS,
  };
}

export function lengthOf({ title, body }: IndexedCell): number {
  return title.length + body.length;
}

function occurrences(column: string, term: string): number {
  let count = 0;

  // The spaces are checked afterwards, since a search that starts with one stops at every word.
  for (let at = column.indexOf(term); at >= 0; at = column.indexOf(term, at + term.length)) {
    if (column.charCodeAt(at - 1) === SPACE && column.charCodeAt(at + term.length) === SPACE)
      count += 1;
  }

  return count;
}

export function countIn({ title, body, project }: IndexedCell, term: string): number {
  if (term === "" || term.includes(" ")) return Number(term === projectTerm(project));

  return TITLE_WEIGHT * occurrences(title, term) + occurrences(body, term);
}

/** Visits every mention of a term, with what it adds to the term's count. */
export function eachMention(cell: IndexedCell, visit: (term: string, count: number) => void): void {
  for (const term of cell.title.split(" ")) if (term) visit(term, TITLE_WEIGHT);
  for (const term of cell.body.split(" ")) if (term) visit(term, 1);
  visit(projectTerm(cell.project), 1);
}

/** Gathers one term's postings from cells in the journal's order. */
export class Mentions {
  /** Two words for each posting: its cell's position, and the rest. */
  readonly #words: number[] = [];
  #seq = 0;
  #count = 0;

  get size(): number {
    return this.#words.length / 2;
  }

  add(cell: IndexedCell, count: number): void {
    if (cell.seq !== this.#seq) {
      this.#words.push(cell.seq, 0);
      this.#seq = cell.seq;
      this.#count = 0;
    }

    this.#count = Math.min(MAX_COUNT, this.#count + count);
    this.#words[this.#words.length - 1] =
      Math.min(MAX_LENGTH, lengthOf(cell)) | (this.#count << 16) | (cell.standing << 24);
  }

  toBytes(): Buffer {
    const bytes = Buffer.allocUnsafe(this.size * POSTING_BYTES);
    let at = 0;

    for (const word of this.#words) at = bytes.writeInt32LE(word | 0, at);

    return bytes;
  }
}

/** Reads a list of postings by their places in it. */
export class Postings {
  readonly size: number;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.size = bytes.length / POSTING_BYTES;
  }

  seq(place: number): number {
    return this.#view.getUint32(place * POSTING_BYTES + AT.seq, true);
  }

  length(place: number): number {
    return this.#view.getUint16(place * POSTING_BYTES + AT.length, true);
  }

  count(place: number): number {
    return this.#view.getUint8(place * POSTING_BYTES + AT.count);
  }

  standing(place: number): number {
    return this.#view.getUint8(place * POSTING_BYTES + AT.standing);
  }

  /** The first place between `from` and `to` whose cell is not before `seq`, or else `to`. */
  seek(seq: number, from = 0, to = this.size): number {
    let [low, high] = [from, to];

    while (low < high) {
      const middle = (low + high) >>> 1;

      if (this.seq(middle) < seq) low = middle + 1;
      else high = middle;
    }

    return low;
  }

  /** Those of the cells after one position in the journal, and up to another. */
  within({ after, upTo }: { after: number; upTo: number }): Postings {
    const [from, to] = [this.seek(after + 1), this.seek(upTo + 1)];

    return new Postings(this.#bytes.subarray(from * POSTING_BYTES, to * POSTING_BYTES));
  }

  only(seqs: Pick<ReadonlySet<number>, "has">): Postings {
    const kept = new Uint8Array(this.#bytes);
    let end = 0;

    for (let place = 0; place < this.size; place += 1) {
      if (!seqs.has(this.seq(place))) continue;

      kept.copyWithin(end, place * POSTING_BYTES, (place + 1) * POSTING_BYTES);
      end += POSTING_BYTES;
    }

    return new Postings(kept.subarray(0, end));
  }

  has(seq: number): boolean {
    const place = this.seek(seq);

    return place < this.size && this.seq(place) === seq;
  }
}
