// Nothing that this imports may need a database, a native module or a package at run time.
export { BUNDLE_FORMAT, type BundleHeader, type Claim, RULES, RULES_BY_NUMBER } from "./claim.js";
export { entryLine, type Line, type ReadLine, readSealed, writeSealed } from "./sealed-file.js";
export { type Audit, verifyBundle } from "./verify.js";
