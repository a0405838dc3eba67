export type { Sql, SqlValue } from "../schemas/index.js";
export type { Prepared } from "./admission.js";
export {
  type Caller,
  demand,
  demandProject,
  may,
  narrowed,
  outsideActor,
  PERMISSIONS,
  type Permission,
  type Rights,
  ROLES,
  type Role,
  reaches,
} from "./caller.js";
export type { ChainLink } from "./chain.js";
export { effectiveOf, gatedEffective, SERIOUS_STATED } from "./confidence.js";
export { digestOf, pluginSlot } from "./digest.js";
export {
  EDGE,
  type Entry,
  type EntryOf,
  type Link,
  REVIEW,
  reportOf,
  VERDICT,
  type VerdictData,
} from "./entry.js";
export type { CellFilter, Graph, View } from "./graph.js";
export { payloadOf } from "./hook-call.js";
export type { Verification } from "./journal.js";
export { type CallOptions, Kernel, type KernelOptions } from "./kernel.js";
export {
  barOf,
  defineOperation,
  type Operation,
  type RegisteredOperation,
  staysLocal,
  withCheckout,
} from "./operation.js";
export { resolvePurge } from "./plan-undo.js";
export {
  type AdmitOptions,
  type AppliedChange,
  type Context,
  contribute,
  type Decision,
  definePlugin,
  type Hook,
  type HookContext,
  type HostedHook,
  type LogRecord,
  type MutateHook,
  namesOf,
  type Place,
  type Plugin,
  type PluginSettings,
  type ProjectLookup,
  type Transaction,
  type ValidateHook,
  type WritePath,
} from "./plugin.js";
export { readPrivateFile, writePrivateFile } from "./private-file.js";
export { killTree, OWN_GROUP } from "./process-tree.js";
export type { Effects } from "./projection.js";
export { type StoredRecord, toEdge } from "./records.js";
export { findByPrefix, type IdSource, MIN_PREFIX, parseRef } from "./refs.js";
export {
  type AdmitResult,
  admitResult,
  admitResultSchema,
  type Held,
  heldBlocks,
  type Standing,
  standingOf,
  standingSchema,
} from "./results.js";
export { type Review, reviewSchema, reviews } from "./review.js";
export { type Format, IN_MEMORY, type OwnDatabase, openDatabase } from "./store.js";
export type { CheckReports } from "./verdicts.js";
