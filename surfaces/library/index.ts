export type { Operation, Plugin, PluginSettings } from "../../kernel/index.js";
export type { AdmitResult, Alert, Packet } from "../../plugins/sdk/index.js";
export type { Permission, Review, Role } from "../../schemas/index.js";
export {
  type Cell,
  type Edge,
  type EdgeInput,
  ERRORS,
  type ErrorCode,
  type Explanation,
  type Issue,
  LIMITS,
  type Program,
  type ProgramSpecInput,
  type ProposalInput,
  RecallError,
  type Run,
  VERSION,
} from "../../schemas/index.js";
export {
  type Identity,
  type InputOf,
  type OutputOf,
  openRecall,
  type Recall,
  type RecallOptions,
} from "./recall.js";
