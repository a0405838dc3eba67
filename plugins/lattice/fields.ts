import * as z from "zod";
import { labelSchema, limitSchema } from "../sdk/index.js";
import { DIAGRAM_FORMATS } from "./diagram.js";

export const codebaseName = () => labelSchema(1024);

export const codebaseField = () =>
  codebaseName().optional().describe("Its name, or the end of it (default: the latest)");

export const diagramField = () =>
  z
    .enum(DIAGRAM_FORMATS)
    .optional()
    .describe("Also draw the result; as text, only that is printed");

export const targetField = () =>
  labelSchema(4096).describe("A symbol, Class.member, FILE, FILE#SYMBOL or FILE:LINE");

export const languagesField = () =>
  z.string().min(1).optional().describe("A file of languages (default: ~/.recall/languages.json)");

export const queryFields = (limit: number) => ({
  codebase: codebaseField(),
  limit: limitSchema(limit),
  diagram: diagramField(),
});
