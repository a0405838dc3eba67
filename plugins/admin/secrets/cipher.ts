import { createCipheriv, createDecipheriv, randomBytes, scrypt } from "node:crypto";
import * as z from "zod";
import { normalized } from "../../sdk/index.js";

export const CIPHER = "aes-256-gcm";

const KEY_BYTES = 32;
const SALT_BYTES = 16;
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** OWASP's recommendation, which takes 128 MiB. */
const COST = { N: 2 ** 17, r: 8, p: 1 };
const MAX_N = 2 ** 20;

/** Bounded, so that a damaged file cannot ask for all of the machine's memory. */
export const kdfSchema = z.object({
  name: z.literal("scrypt"),
  N: z
    .int()
    .min(COST.N)
    .max(MAX_N)
    .refine((cost) => Number.isInteger(Math.log2(cost))),
  r: z.literal(COST.r),
  p: z.literal(COST.p),
  salt: z.base64(),
});

export const sealedSchema = z.object({ iv: z.base64(), tag: z.base64(), data: z.base64() });

export type Kdf = z.infer<typeof kdfSchema>;
export type Sealed = z.infer<typeof sealedSchema>;

const bytes = (base64: string): Buffer => Buffer.from(base64, "base64");

export function newKdf(): Kdf {
  return { name: "scrypt", ...COST, salt: randomBytes(SALT_BYTES).toString("base64") };
}

export function deriveKey(password: string, { N, r, p, salt }: Kdf): Promise<Buffer> {
  const options = { N, r, p, maxmem: 2 * 128 * N * r };

  // Keyboards differ in how they compose an accented letter.
  return new Promise((resolve, reject) =>
    scrypt(normalized(password), bytes(salt), KEY_BYTES, options, (error, key) =>
      error ? reject(error) : resolve(key),
    ),
  );
}

/** `bound` is not hidden, but the text opens only beside the same. */
export function seal(key: Buffer, text: string, bound: string): Sealed {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, key, iv, { authTagLength: TAG_BYTES });

  cipher.setAAD(Buffer.from(bound));
  const data = Buffer.concat([cipher.update(text, "utf8"), cipher.final()]);

  return {
    iv: iv.toString("base64"),
    tag: cipher.getAuthTag().toString("base64"),
    data: data.toString("base64"),
  };
}

/** Undefined if the key is wrong or anything was altered. */
export function unseal(key: Buffer, { iv, tag, data }: Sealed, bound: string): string | undefined {
  try {
    const cipher = createDecipheriv(CIPHER, key, bytes(iv), { authTagLength: TAG_BYTES });
    cipher.setAAD(Buffer.from(bound)).setAuthTag(bytes(tag));

    return Buffer.concat([cipher.update(bytes(data)), cipher.final()]).toString("utf8");
  } catch {
    return undefined;
  }
}
