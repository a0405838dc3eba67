import * as z from "zod";

export const CSV_BYTES = 64 * 1024 * 1024;

/** How programs and spreadsheets write a value that is no finite number. */
export const NOT_FINITE = /^[+-]?(?:nan|inf(?:inity)?|∞|#?n\/?a|null|#div\/0!|#num!|#value!)$/i;

/** The inputs by which a user says how a CSV is to be read. */
export const csvFields = () => ({
  column: z
    .array(z.string().trim().min(1))
    .default([])
    .describe("A column of the CSV to read, by name or by number from 1"),
  header: z.boolean().default(false).describe("The CSV's first row names its columns"),
  decimal: z.enum(["point", "comma"]).optional().describe("The CSV's decimal mark"),
});

export interface Csv extends z.output<z.ZodObject<ReturnType<typeof csvFields>>> {
  text: string;
  /** Picks columns from the header's names, where the user named none. */
  choose?(names: string[]): string[];
}
