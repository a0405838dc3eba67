import { type Caller, fail, may, PERMISSIONS, type ReadSql } from "../../sdk/index.js";
import { type TokenRow, toToken } from "./tokens.js";

/** 0.1.0 looked at the token before it read the body, for which Node waits five minutes. */
const IN_FLIGHT_MS = 10 * 60_000;

/** What 0.1.0 queued names no token. These are the tokens that could have been shown. */
function possibleTokens(sql: ReadSql, caller: Caller, askedAt: number): TokenRow[] {
  return sql
    .all<TokenRow>(
      `SELECT * FROM tokens
       WHERE actor = :actor AND projects IS NULL AND created_at <= :askedAt
         AND ifnull(revoked_at, :askedAt) > :since AND ifnull(expires_at, :askedAt) > :since`,
      { actor: caller.actor, askedAt, since: askedAt - IN_FLIGHT_MS },
    )
    .filter((row) => PERMISSIONS.every((each) => may(row, each) || !may(caller, each)));
}

/** For work that is done after it was asked for: it needs the caller's token to be good still. */
export function demandLiveToken(sql: ReadSql, caller: Caller, askedAt: number, now: number): void {
  const { remote, tokenId } = caller;
  if (!remote && tokenId === undefined) return;

  const rows =
    tokenId === undefined
      ? possibleTokens(sql, caller, askedAt)
      : sql.all<TokenRow>("SELECT * FROM tokens WHERE id = ?", tokenId);
  const ended = rows.map((row) => toToken(row, now).status).find((status) => status !== "active");
  if (rows.length > 0 && !ended) return;

  fail("unauthorized", `The sender's token is ${ended ?? "not one that the store keeps"}.`, {
    remedy: "Send it again with a live token from `recall token create`.",
  });
}
