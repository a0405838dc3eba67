import * as z from "zod";

export const VALUE_BYTES = 64 * 1024;

/** Followed by a secret's id, it is what a cell cites. */
export const REF_PREFIX = "recall://secret/";

/** What is kept in clear beside a value. */
export function detailsSchema() {
  return z.object({
    id: z.string(),
    name: z.string(),
    description: z.string().optional(),
    createdAt: z.string(),
    updatedAt: z.string(),
  });
}

export type Details = z.infer<ReturnType<typeof detailsSchema>>;

export function secretSchema() {
  return detailsSchema().extend({ ref: z.string() });
}

export type Secret = z.infer<ReturnType<typeof secretSchema>>;

export function toSecret(details: Details): Secret {
  return { ...details, ref: REF_PREFIX + details.id };
}
