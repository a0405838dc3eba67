import { parseArgs } from "node:util";
import { inertText } from "../schemas/ci-commands.js";
import { exitCodeOf, fail, RecallError } from "../schemas/errors.js";
import { oneLine } from "../schemas/text.js";
import { verifyBundle } from "./verify.js";

const USAGE = "Usage: node recall-verify.mjs BUNDLE [--head HASH]";

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { head: { type: "string" } },
  });
  const [path = fail("usage", USAGE), ...others] = positionals;
  if (others.length > 0) fail("usage", USAGE);

  const { account, entries, head } = verifyBundle(path, values);
  console.log(
    inertText(
      [...account, `Verified against ${entries} entries, with the head ${head}`].join("\n"),
    ),
  );
} catch (thrown) {
  const error = RecallError.from(thrown);

  console.error(inertText(`Not verified. ${oneLine(error.message)}`));
  process.exitCode = exitCodeOf(error);
}
