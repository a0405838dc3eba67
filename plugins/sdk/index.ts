// `recall-graph/plugin`: all that a plugin may import, ours or anyone's.

export {
  type AdmitOptions,
  type Adoption,
  type AppliedChange,
  type Backup,
  type Context,
  type Contribution,
  type Effects,
  findByPrefix,
  type Graph,
  type Hook,
  type HookContext,
  type HostedHook,
  IN_MEMORY,
  type LogRecord,
  MIN_PREFIX,
  type MutateHook,
  type Operation,
  type OwnDatabase,
  openDatabase,
  type Place,
  type Plugin,
  type PluginSettings,
  type Prepared,
  type ProjectLookup,
  REPLAY,
  type ReadContext,
  type RegisteredOperation,
  resolvePurge,
  reviews,
  type Screened,
  type Transaction,
  type ValidateHook,
  type View,
  type WritePath,
} from "../../kernel/index.js";
export { barOf, staysLocal } from "../../schemas/audience.js";
export {
  type Caller,
  demand,
  demandProject,
  may,
  outsideActor,
  PERMISSIONS,
  type Permission,
  ROLES,
  type Role,
  reaches,
} from "../../schemas/caller.js";
export { type Cell, cellSchema, cellStatusSchema, shortId } from "../../schemas/cell.js";
export type { CellFilter } from "../../schemas/cell-filter.js";
export { alertRoute, commitRoute } from "../../schemas/dashboard-routes.js";
export {
  type Check,
  type CheckRules,
  checkName,
  checkOf,
  checkRulesSchema,
  DECLARATION,
  type Declaration,
  declarationSchema,
  type GateRules,
  policyIn,
  requiredBy,
  rulesOf,
  SARIF_LEVELS,
} from "../../schemas/declaration.js";
export {
  branchName,
  type Edge,
  edgeInputSchema,
  edgeSchema,
  isTracked,
  MAX_COMMIT_LEAD_MS,
  VERDICTS,
  type Verdict,
  verdictsOfKind,
} from "../../schemas/edge.js";
export { ERRORS, fail, failIfAny, issue, messageOf, RecallError } from "../../schemas/errors.js";
export {
  type Assessment,
  type Calibration,
  calibrationSchema,
  type Explanation,
  explanationSchema,
  type Voice,
  voiceSchema,
} from "../../schemas/explanation.js";
export { defineExtensionPoint, type ExtensionPoint } from "../../schemas/extension.js";
export {
  actorNameSchema,
  asOfSchema,
  commitSchema,
  GLOBAL_PROJECT,
  isoTimeSchema,
  labelSchema,
  limitSchema,
  nameSchema,
  projectSchema,
  refSchema,
  SEVERAL_PROJECTS,
  unitSchema,
  uuidSchema,
  wordSchema,
} from "../../schemas/fields.js";
export { checkDoubts, checkStates, judgedIn } from "../../schemas/gates/completeness.js";
export { FIRST_GATE } from "../../schemas/gates/first-gate.js";
export { GATE_DEFAULTS } from "../../schemas/gates/gate.js";
export { checksOfMembers } from "../../schemas/gates/member-checks.js";
export { QUORUM_DEFAULTS } from "../../schemas/gates/quorum.js";
export { bounded } from "../../schemas/gates/reasons.js";
export {
  actKey,
  actOf,
  isAbout,
  RELEASE,
  releaseFacts,
} from "../../schemas/gates/release-facts.js";
export {
  type ReleaseParams,
  type Requirement,
  releaseOf,
} from "../../schemas/gates/release-params.js";
export {
  isReportedSince,
  isRestoreNote,
  RESTORES,
  restoreDoubts,
} from "../../schemas/gates/restore.js";
export { scoreOf } from "../../schemas/gates/score.js";
export { type Issue, issueSchema } from "../../schemas/issue.js";
export { type ChainLink, verifyChain } from "../../schemas/journal/chain.js";
export { effectiveOf, gatedEffective, VERDICT_WEIGHT } from "../../schemas/journal/confidence.js";
export { digestOf, pluginSlot } from "../../schemas/journal/digest.js";
export {
  EDGE,
  type Entry,
  type EntryOf,
  POLICY,
  REVIEW,
  reportOf,
  VERDICT,
} from "../../schemas/journal/entry.js";
export { type StoredRecord, toEdge } from "../../schemas/journal/record-view.js";
export { beganAfter, stillEarned } from "../../schemas/journal/standing-rules.js";
export {
  answers,
  type Conclusion,
  commitKey,
  conclude,
  digestsIn,
  inLanes,
  isBefore,
  lacksOf,
  laneOf,
  mayRepeat,
  type Report,
  restsOn,
  sameCommit,
  worst,
} from "../../schemas/journal/verdict-rules.js";
export { schemaProblem } from "../../schemas/json-schema.js";
export { lazy } from "../../schemas/lazy.js";
export { checkBytes, checkDepth, formatBytes, LIMITS } from "../../schemas/limits.js";
export { type Manifest, manifestSchema, PLUGIN_API_VERSION } from "../../schemas/manifest.js";
export {
  closedObject,
  fieldName,
  isObject,
  type Json,
  parse,
  showKey,
  withoutNulls,
} from "../../schemas/parse.js";
export {
  type Act,
  type Bundle,
  type BundleMember,
  type CheckState,
  channelNameSchema,
  durationSchema,
  type MemberCheck,
  type MemberVoice,
  type Program,
  type ProgramInput,
  type ProgramProposal,
  type ProgramResult,
  type ProgramSpec,
  programSchema,
  programSpecSchema,
  type Run,
  runOutputSchema,
  runSchema,
} from "../../schemas/program.js";
export {
  isChallenge,
  type Proposal,
  type ProposalInput,
  proposalBlocks,
  proposalSchema,
  RELATION_KINDS,
  type RelationKind,
  tagsSchema,
} from "../../schemas/proposal.js";
export { parseRef } from "../../schemas/ref.js";
export {
  MAX_ANCESTORS,
  MAX_SHARDS,
  metricNameSchema,
  metricsSchema,
  type ReportDetail,
  reportDetailSchema,
} from "../../schemas/report.js";
export { round } from "../../schemas/rounding.js";
export type { ReadSql, Sql, SqlValue } from "../../schemas/sql.js";
export type { Format } from "../../schemas/store-format.js";
export {
  clip,
  didYouMean,
  nearest,
  normalized,
  oneLine,
  plural,
  printable,
  withoutEscapes,
} from "../../schemas/text.js";
export {
  findTimes,
  parseDuration,
  parseIsoTime,
  parseTime,
  parseTimes,
  toIso,
} from "../../schemas/time.js";
export { VERSION } from "../../schemas/version.js";
export { type Block, issueBlocks, type Span, type Tone, toned } from "../../schemas/view.js";
export { whenFree } from "../../schemas/when-free.js";
export type { Decision } from "../../schemas/write/decision.js";
export { payloadOf } from "../../schemas/write/fields.js";
export { type Review, reviewSchema } from "../../schemas/write/review.js";
export {
  type Outcome,
  outcomeSchema,
  type Write,
  type WriteInput,
  type WriteType,
  writeSchemas,
} from "../../schemas/write.js";
export { loadCredentialFinder, loadRedactor } from "./credentials/load.js";
export { CSV_BYTES, type Csv, csvFields, NOT_FINITE } from "./csv/format.js";
export { loadCsvReader } from "./csv/load.js";
export { contribute, defineBuiltIn, defineOperation, definePlugin, READ, WRITE } from "./define.js";
export { writeAtomically } from "./files/atomic-write.js";
export { configBytes, parseConfig } from "./files/config-file.js";
export { parseDeclaration, readDeclaration } from "./files/declaration.js";
export { privateNames, readPrivateFile, writePrivateFile } from "./files/private-file.js";
export { readText, readTextSync, streamText, type TextOptions } from "./files/user-file.js";
export {
  ALERT_SINKS,
  type Alert,
  type AlertSink,
  CHANNEL_KINDS,
  type ChannelKind,
  type ChannelRequest,
  type ChannelResult,
} from "./points/alerts.js";
export { SCRATCH_CHATS, type ScratchChat, type ScratchIndex } from "./points/chats.js";
export {
  CHECKED_CELLS,
  CHECKOUT,
  CHECKS,
  type Checkout,
  type CheckResult,
  type RunningCheck,
  type WorkingTree,
  withCheckout,
} from "./points/checks.js";
export {
  EMBEDDER,
  type Embedder,
  type QueryVector,
  VECTOR_SOURCES,
  type Vector,
  type VectorSource,
} from "./points/embedding.js";
export type { Plot, PlotAxis, PlotPanel, PlotSeries } from "./points/plots.js";
export { provider } from "./points/provider.js";
export {
  RELATED,
  type Related,
  type RelatedCell,
  relatedBlocks,
  relatedCellSchema,
  relatedForReading,
  relatedSchema,
  withRelated,
} from "./points/related.js";
export { compactStore, REPLICAS, type Replica } from "./points/replicas.js";
export {
  BACKGROUND_TASKS,
  type BackgroundTask,
  JOURNAL_CONSUMERS,
  type JournalConsumer,
  OPERATING_STEPS,
  SCHEDULER,
  type Schedule,
  type SchedulerPort,
  type Step,
  stepSchema,
  WORKER_LOOP,
  type WorkerLoop,
} from "./points/scheduling.js";
export {
  DUPLICATE_FINDERS,
  type Facet,
  type Matched,
  type Neighbour,
  type Neighbours,
  SEARCH,
  type Search,
  type SearchRequest,
} from "./points/search.js";
export {
  ARCHIVED_TABLES,
  type ArchivedTable,
  CALLER_CHECKS,
  COPY_FINDERS,
  checkBlocks,
  ERASERS,
  HEALTH_CHECKS,
  type HealthCheck,
  healthCheckSchema,
  type Judgement,
  METRICS,
  type Metric,
  PACKET_SECTIONS,
  type PacketSection,
  PROGRAM_OPERATIONS,
  PROGRAMS,
  type ProgramDraft,
  type ProgramOperation,
  type ProgramsService,
  SANDBOX,
  type SandboxJob,
  type SandboxResult,
  type SandboxService,
  STATUS_COUNTS,
  STATUS_WARNINGS,
  STORE_FOLDERS,
  type StandingProgram,
  type StoreFolder,
} from "./points/services.js";
export {
  type ExtractedNote,
  SESSION_EXTRACTORS,
  type SessionExtractor,
  type SessionMessage,
} from "./points/session.js";
export {
  CONTRACT_KINDS,
  type Contract,
  type CsvTarget,
  contractSchema,
  csvTargetSchema,
  defineSolver,
  type ExternalSolver,
  externalSolverSchema,
  MAX_SOLVE_MS,
  NO_SOLUTION,
  SOLVE_PROTOCOL,
  SOLVERS,
  type SolveOptions,
  type Solver,
  type SolverAnswer,
  type SolverCheck,
  solverAnswerSchema,
  solverCheckSchema,
  solverNameSchema,
} from "./points/solvers.js";
export {
  type Bearing,
  bearingOf,
  type CheckoutReport,
  cellsAbout,
  type Finding,
  isOffered,
  readsInCheckout,
  TIES,
  type TieReader,
  type Ties,
  tiedProposal,
} from "./points/ties.js";
export {
  type Child,
  type ProcessOutcome,
  type RunOptions,
  runProcess,
  startProcess,
} from "./processes/child.js";
export { checkoutRoot, Repository, sideBranch, USUAL_DEFAULT_BRANCHES } from "./processes/git.js";
export { periodicTask } from "./processes/periodic-task.js";
export { progressNotices } from "./processes/progress.js";
export { aloneAmong } from "./reading/alone.js";
export { Budget, DEFAULT_WORDS, sizeOf, textIfOver } from "./reading/budget.js";
export { type Candidate, candidatesFor } from "./reading/candidates.js";
export { type Change, changes } from "./reading/changes.js";
export { completedCommit } from "./reading/commit.js";
export {
  Corrections,
  type NewerOf,
  type Ranked,
  type Scored,
  withCorrections,
} from "./reading/corrections.js";
export { findCell, isWithheld } from "./reading/find-cell.js";
export { firstOf } from "./reading/first-of.js";
export {
  declaredAnswerSchema,
  type GateAnswer,
  gateAnswerSchema,
  gateBlocks,
  outputBlocks,
  requirementBlocks,
  scalar,
  statusSpan,
} from "./reading/gate-answer.js";
export { type Hit, hit, hitSchema, hitTable, searchOutput } from "./reading/hit.js";
export { claimText, inert, newerNote, programLine, trustTag } from "./reading/lines.js";
export { type Packet, packetSchema, SECTIONS } from "./reading/packet.js";
export { isPinned, PIN, pinnedCells } from "./reading/pins.js";
export {
  type AppliedCheck,
  type AppliedGate,
  type AppliedPolicy,
  appliedPolicies,
  gateLink,
  ownPolicy,
  policyName,
  RELEASE_POLICY,
  resolveProgram,
  tellDrift,
} from "./reading/policy.js";
export { fallenPremises } from "./reading/premises.js";
export { restoresIn } from "./reading/restore.js";
export { staleness } from "./reading/staleness.js";
export { written } from "./reading/written.js";
export {
  defineSandboxedPlugin,
  type LinkedCell,
  MANIFEST_FILE,
  PLUGIN_PERMISSIONS,
  type PluginManifest,
  type PluginPermission,
  pluginManifestSchema,
  type SandboxedHookInput,
  type SandboxedPlugin,
} from "./sandboxed-plugin.js";
export { floorOf, fuse } from "./text/fusion.js";
export { normalizeRemote } from "./text/git-remote.js";
export { correctsAgent } from "./text/instructions.js";
export { apiKeyIn, apiUrl, postToModel } from "./text/model-api.js";
export { nearness } from "./text/period.js";
export { literalQuery, parseQuery, type Query } from "./text/query.js";
export { retryAfterMs } from "./text/retry-after.js";
export { safeUrl } from "./text/safe-url.js";
export { contentTerms, indexTerms, isStopWord, queryTerms } from "./text/terms.js";
export { wildcard } from "./text/wildcard.js";
export { Shortcuts } from "./vectors/shortcuts.js";
export { VectorIndex } from "./vectors/vector-index.js";
export { indexActor, isIndexActor, NOT_INDEX_CELL } from "./writes/index-actor.js";
export {
  type AdmitResult,
  admitBlocks,
  admitResult,
  admitResultSchema,
  findingBlocks,
  heldBlocks,
  landed,
  refusalsIn,
  type Standing,
  standingOf,
  standingSchema,
} from "./writes/results.js";
export { derivedBlocks, fileWitness, type Witness } from "./writes/witness.js";
