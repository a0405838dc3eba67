export type { Prepared } from "./admission/chain.js";
export { payloadOf } from "./admission/hook-call.js";
export { resolvePurge } from "./admission/plan-undo.js";
export { type Review, reviewSchema, reviews } from "./admission/review.js";
export type { CellFilter, Graph, View } from "./graph/graph.js";
export type { Effects } from "./graph/projection.js";
export { type StoredRecord, toEdge } from "./graph/records.js";
export { findByPrefix, type IdSource, MIN_PREFIX, parseRef } from "./graph/refs.js";
export type { CheckReports } from "./graph/verdicts.js";
export { type CallOptions, Kernel, type KernelOptions } from "./host/kernel.js";
export {
  barOf,
  defineOperation,
  type Operation,
  type RegisteredOperation,
  staysLocal,
  withCheckout,
} from "./host/operation.js";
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
  type OperationsOf,
  type Place,
  type Plugin,
  type PluginSettings,
  type ProjectLookup,
  type Transaction,
  type ValidateHook,
  type WritePath,
} from "./host/plugin.js";
export { operationsOf, withParts } from "./host/roster.js";
export type { Verification } from "./store/journal.js";
export { type Format, IN_MEMORY, type OwnDatabase, openDatabase } from "./store/store.js";
