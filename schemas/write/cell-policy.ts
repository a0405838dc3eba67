import type { Issue, Outcome, Proposal } from "../index.js";

const UNSUPPORTED_CAP = 0.7;
const REVIEW_CONCERN = 0.8;

/** Caps stated confidence unless the write is verified, sourced and cites evidence. */
export function attenuation(proposal: Proposal): Outcome["attenuations"][number] | undefined {
  const { confidence, provenance, evidence } = proposal;
  if (confidence.value <= UNSUPPORTED_CAP) return undefined;

  const { depends_on: _premises, ...cited } = evidence;
  const reasons = [
    provenance.verification === "unverified" && "it is unverified",
    confidence.source_quality === "unknown" && "its source quality is unknown",
    Object.values(cited).every((list) => list.length === 0) && "it cites no evidence",
  ].filter(Boolean);
  if (reasons.length === 0) return undefined;

  return {
    field: "confidence.value",
    from: confidence.value,
    to: UNSUPPORTED_CAP,
    reason: reasons.join("; "),
  };
}

/** Why a proposal waits for a reviewer whatever the hooks say. */
export function reviewReason({ policy, intent, confidence }: Proposal): Issue | undefined {
  if (policy.requires_review) {
    return {
      code: "held",
      message: "The writer asked for review.",
      field: "policy.requires_review",
    };
  }

  if (intent.kind === "belief_update" && confidence.concern >= REVIEW_CONCERN) {
    const message = `A belief update with concern of ${REVIEW_CONCERN} or more needs review.`;

    return { code: "held", message, field: "confidence.concern" };
  }

  return undefined;
}
