const CHARACTERS_PER_WORD = 10;
const ASCII_PER_TOKEN = 3;

export const DEFAULT_WORDS = 900;
/** What `{"text":…}` adds, as which a model may be handed a text. */
const WRAPPER_TOKENS = 3;

export interface Size {
  words: number;
  characters: number;
  tokens: number;
}

/**
 * The size of some lines, with their line breaks. No tokenizer runs here, so tokens are an
 * estimate on the high side: one for three ASCII characters, and one for two bytes of the rest.
 * They are counted on a line as JSON writes it, since that is how some clients show it to a model.
 */
export function sizeOf(lines: readonly string[]): Size {
  const size = { words: 0, characters: 0, tokens: 0 };

  for (const line of lines) {
    const json = JSON.stringify(line);
    const bytes = Buffer.byteLength(json);
    const ascii = bytes === json.length ? bytes : json.replace(/[\u0080-\uffff]/g, "").length;

    size.words += line.match(/\S+/g)?.length ?? 0;
    size.characters += line.length + 1;
    size.tokens += Math.ceil(ascii / ASCII_PER_TOKEN + (bytes - ascii) / 2);
  }

  return size;
}

export class Budget {
  readonly #left: Size;

  private constructor(size: Size) {
    this.#left = { ...size };
  }

  static of({ words, tokens }: { words?: number; tokens?: number }): Budget {
    const limit = words ?? (tokens === undefined ? DEFAULT_WORDS : Infinity);

    return new Budget({
      words: limit,
      characters: limit * CHARACTERS_PER_WORD,
      tokens: (tokens ?? Infinity) - WRAPPER_TOKENS,
    });
  }

  get tokens(): number {
    return this.#left.tokens;
  }

  /** A separate budget, of this share of what is left. */
  share(fraction: number): Budget {
    const { words, characters, tokens } = this.#left;

    return new Budget({
      words: words * fraction,
      characters: characters * fraction,
      tokens: tokens * fraction,
    });
  }

  fits(lines: readonly string[]): boolean {
    return this.#holds(sizeOf(lines));
  }

  /** Spends the room for all of the lines, or for none. */
  take(lines: readonly string[]): boolean {
    const size = sizeOf(lines);
    if (!this.#holds(size)) return false;

    this.#left.words -= size.words;
    this.#left.characters -= size.characters;
    this.#left.tokens -= size.tokens;

    return true;
  }

  #holds({ words, characters, tokens }: Size): boolean {
    const left = this.#left;

    return words <= left.words && characters <= left.characters && tokens <= left.tokens;
  }
}

/** A result's other fields repeat its text at several times the size, so they go if they do not fit. */
export function textIfOver(
  result: { text: string },
  limits: { words?: unknown; tokens?: unknown },
): { text: string } | undefined {
  const [words, tokens] = [limits.words, limits.tokens].map((limit) =>
    typeof limit === "number" ? limit : undefined,
  );

  return Budget.of({ words, tokens }).take([JSON.stringify(result)])
    ? undefined
    : { text: result.text };
}
