/**
 * The rules of docs/claims.md, worked out from a list of events with no index and no cache.
 * It shares no code with the kernel.
 */
export function modelOf(allEvents, time) {
  const events = allEvents.filter((event) => event.at <= time);
  const ofType = (type) => events.filter((event) => event.type === type);
  const cells = ofType("cell");
  const round = (value, scale) => Math.round(value * scale + 1e-9) / scale;

  const stands = (event) => !ofType("rollback").some((r) => r.target === event && stands(r));

  const replaced = (cell) =>
    cells.some((later) => later.supersedes.includes(cell) && (stands(later) || replaced(later)));

  const lasts = (cell) =>
    stands(cell) &&
    !replaced(cell) &&
    !ofType("forget").some((f) => f.target === cell && stands(f));

  const active = (cell) => lasts(cell) && !(cell.expiresAt <= time);

  function verdicts(cell) {
    const standing = new Map();
    const posted = ofType("verdict").filter((v) => v.target === cell && v.tracked && stands(v));

    for (const { check, verdict } of posted.sort((a, b) => a.committedAt - b.committedAt)) {
      if (verdict !== "error") standing.set(check, verdict);
      else if (standing.get(check) === "verified") standing.delete(check);
    }

    return [...standing.values()];
  }

  const refuted = (cell) => verdicts(cell).includes("refuted");

  function trust(actor) {
    const own = cells.filter((cell) => cell.actor === actor && stands(cell));
    const provesWrong = (cell) => (other) =>
      other.contradicts.includes(cell) &&
      other.actor !== actor &&
      other.stated >= 0.5 &&
      !other.expiresAt &&
      lasts(other) &&
      !refuted(other);

    const right = own.filter((cell) => !cells.some(provesWrong(cell))).length;
    const stated = own.reduce((sum, cell) => sum + cell.stated, 0);

    return round(Math.min(1, Math.max(0.5, (right + 1) / stated)), 100);
  }

  function side(cell, shareOf, verdict) {
    const heaviest = new Map();

    for (const source of cells.filter(
      (other) => shareOf(other) && active(other) && !refuted(other),
    )) {
      const weight = shareOf(source) * source.stated * trust(source.actor);
      heaviest.set(source.actor, Math.max(weight, heaviest.get(source.actor) ?? 0));
    }

    const checks = verdicts(cell).filter((standing) => standing === verdict).length;

    return [...heaviest.values()].reduce((a, b) => a + b, 1.25 * checks);
  }

  function effective(cell) {
    if (!active(cell)) return 0;

    const support = side(cell, (other) => Number(other.supports.includes(cell)), "verified");
    const challenge = side(
      cell,
      (other) => (other.contradicts.includes(cell) ? 1 : other.concerns.includes(cell) ? 0.5 : 0),
      "refuted",
    );
    const value =
      cell.stated * trust(cell.actor) + 0.15 * Math.tanh(support) - 0.6 * Math.tanh(challenge);

    return round(Math.min(1, Math.max(0, value)), 1000);
  }

  return { cells, stands, replaced, lasts, active, trust, effective };
}
