export interface Pattern {
  rule: string;
  /** Global. If it has a group `secret`, that group is the credential. */
  pattern: RegExp;
  accepts?(secret: string, match: RegExpExecArray): boolean;
}

// Every repeat is bounded or anchored to the start of a run, so that a scan stays linear.

/** What stands where a value would: none of these gives a secret away. */
const PLACEHOLDERS = [
  // Variables and templates.
  /^\$(?:[{(]|\d$|[A-Z_][A-Z0-9_]*(?![a-z\d])|[a-z_][A-Za-z_]*(?:$|[.:,)]))/,
  /^%(?:\w+%|s|\(\w+\)s)$|^[{<[(]/,
  // Masks, and words for nothing in particular.
  /^[*xX.•…#_-]+$|^your[_-]/i,
  /^(?:null|none|nil|undefined|true|false|yes|no|on|off|redacted|required|string|str)$/i,
  // Code: a call, an index, a property of a usual holder, or a name with the word itself in it.
  /^[A-Za-z_]{1,64}(?:\.[A-Za-z_]\w{0,64}){0,8}(?:\($|\(\)|\([a-z_]+[,)]|\[$)/,
  /^(?:process|os|env|req|request|self|this|args|opts|options|config|settings|secrets|user|var)\.[\w.]+$/,
  /^(?:(?:[a-z]{1,16}[_.])*(?:password|passwd|pass|pwd|secret|token)|get[A-Z_][A-Za-z_]{1,64})$/,
  // Where the secret is kept.
  /^(?:~|\.{0,2})\/(?:[\w.-]{1,24}(?:\/|$))+$|^arn:|^[a-z]{2,12}:\/\//,
];

/** Commit hashes, UUIDs and ticket numbers. */
const IDENTIFIER =
  /^(?:[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[A-Z]{2,10}-\d{1,7})$/;
const HASH_NAME = /^(?:argon2|pbkdf2|sha-?\d|md5|scram-)/i;

function isPlaceholder(value: string): boolean {
  return PLACEHOLDERS.some((placeholder) => placeholder.test(value));
}

function isRandomLooking(value: string, minLength: number): boolean {
  if (value.length < minLength || isPlaceholder(value)) return false;

  return /[A-Za-z0-9]{24}/.test(value) || (/\d/.test(value) && /[A-Za-z0-9]{8}/.test(value));
}

/** A word that nobody would write in a sentence. */
function isUnlikeProse(value: string): boolean {
  const mixed = value.length >= 6 && /[\d!@#$%^&*]/.test(value) && /[a-z]/i.test(value);

  return mixed && !isPlaceholder(value) && !IDENTIFIER.test(value) && !HASH_NAME.test(value);
}

function trimmed(value: string): string {
  return value.replace(/[.,;:)\\]{1,8}$/, "");
}

function isPassword(value: string, { groups }: RegExpExecArray): boolean {
  if (trimmed(value) === "" || isPlaceholder(value) || isPlaceholder(trimmed(value))) return false;

  // After a colon or a spaced equals sign, a plain word is more likely prose than a password.
  return (
    groups?.operator === "=" || /["']/.test(groups?.quote ?? "") || isUnlikeProse(trimmed(value))
  );
}

/** The rest of an assignment, in shell, JSON, escaped JSON, YAML or Markdown. */
const ASSIGNED = [
  /(?:_(?:prod|production|staging|dev|test|base|value))?[\\"'`*]{0,3}/,
  /(?<operator>[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:))(?:\*\*(?= ))?[ \t]{0,8})/,
  /(?<quote>(?:\\?["'`])?)(?<secret>[^\s"'`]{1,512})/,
]
  .map((part) => part.source)
  .join("");

function assignedTo(names: string): RegExp {
  return new RegExp(`(?:${names})${ASSIGNED}`, "dgi");
}

export const PATTERNS: Pattern[] = [
  { rule: "github-token", pattern: /gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{22,255}/g },
  { rule: "anthropic-key", pattern: /sk-ant-[\w-]{20,512}/g, accepts: hasKeyBody },
  { rule: "openai-key", pattern: /(?<![A-Za-z0-9])sk-(?!ant-)[\w-]{20,512}/g, accepts: hasKeyBody },
  { rule: "google-api-key", pattern: /AIza[\w-]{30,64}/g },
  {
    rule: "aws-access-key",
    pattern: /(?<![A-Z0-9])(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Z0-9])/g,
  },
  { rule: "stripe-key", pattern: /(?<![A-Za-z0-9])[sr]k_(?:live|test)_[A-Za-z0-9]{16,255}/g },
  { rule: "webhook-signing-key", pattern: /whsec_[A-Za-z0-9+/=]{24,255}/g },
  { rule: "slack-token", pattern: /(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{8,255}/g },
  {
    rule: "slack-webhook",
    pattern:
      /hooks\.slack\.com\/(?:services|workflows|triggers)\/\w{1,32}\/\w{1,32}\/[\w/]{8,128}/g,
  },
  { rule: "recall-token", pattern: /rcl_[0-9a-f]{64}/g },
  { rule: "npm-token", pattern: /npm_[A-Za-z0-9]{36,255}/g },
  { rule: "jwt", pattern: /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g },
  {
    rule: "private-key",
    pattern:
      /-----BEGIN [A-Z0-9 ]{0,32}PRIVATE KEY(?: BLOCK)?-----[^-]*(?:-(?!----)[^-]*){0,16}(?:-----END [A-Z0-9 ]{0,48}-----)?/g,
  },
  {
    rule: "authorization-header",
    pattern:
      /(?:\bbearer|authorization["']?[:=] ?["']?(?:basic|token))[ \t]{1,8}(?<secret>[\w.~+/=-]{12,4096})/dgi,
    accepts: (secret) =>
      !isPlaceholder(secret) &&
      (isRandomLooking(secret, 12) || /[a-z][A-Z].*[a-z][A-Z]/.test(secret.slice(0, 64))),
  },
  {
    rule: "url-password",
    pattern: /:\/\/[^\s:/@]{0,256}:(?!\d{1,5}[/?#])(?<secret>[^\s@]{1,256})@[\w[]/dg,
    accepts: (secret) => !isPlaceholder(secret),
  },
  { rule: "password", pattern: assignedTo("password|passwd|passphrase|pwd"), accepts: isPassword },
  {
    // Here `pass` may be a test's result, and the next word may be prose, so more is asked of it.
    rule: "password",
    pattern: assignedTo("[_-]pass"),
    accepts: (secret) => isUnlikeProse(trimmed(secret)),
  },
  {
    rule: "password",
    pattern:
      /(?:--password |<password>|\s(?:-u|--user) [\w.-]{1,64}:)["']?(?<secret>[^\s"'<]{1,512})/dgi,
    accepts: (secret) => isUnlikeProse(secret),
  },
  {
    rule: "secret-assignment",
    pattern: assignedTo("secret|(?:api|access|secret|private|account)[_-]?key"),
    accepts: (secret) => isRandomLooking(secret, 16),
  },
  {
    rule: "secret-assignment",
    pattern: assignedTo("token"),
    accepts: (secret) => isRandomLooking(secret, 16) && !IDENTIFIER.test(trimmed(secret)),
  },
];

/** `sk-1234-Fix-login-redirect` has the prefix of a key, but is only words and numbers. */
function hasKeyBody(key: string): boolean {
  return key
    .split(/[-_]/)
    .some((part) => part.length >= 18 || !/^(?:\d*|[A-Za-z][a-z]*\d{0,2}|[A-Z]+)$/.test(part));
}
