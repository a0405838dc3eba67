"""Which project holds a caller's facts."""

from __future__ import annotations

import re
from hashlib import sha256

#: What a carrier sends for a withheld number, or a program for a missing value.
_PLACEHOLDERS = (
    *("anonymous", "blocked", "private", "restricted", "unavailable", "unknown", "withheld"),
    *("none", "null", "undefined"),
    # The same words on a keypad, as Twilio sends them.
    *("266696687", "2562533", "7378742833", "17378742833", "86282452253", "8656696"),
)
_NOBODY = re.compile(
    rf"(?:sips?[_:]|tel:)?\+?(?:{'|'.join(_PLACEHOLDERS)}|0*)(?:@anonymous\.invalid)?",
    re.IGNORECASE,
)

#: A LiveKit dispatch rule that hides numbers puts a digest in their place, a placeholder's too.
_HIDDEN_NOBODY = frozenset(
    f"sip_{sha256(spelling.encode()).hexdigest()[:16]}"
    for word in ("", *_PLACEHOLDERS, *("0" * length for length in range(1, 16)))
    for spelling in (word, word.title(), word.upper(), f"+{word}")
)


def project_of(identity: str | None, app: str = "voice") -> str | None:
    """The caller's project, or None if the identity is missing or one that many callers share."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,63}", app):
        raise ValueError("`app` takes up to 64 lower-case letters, digits, dots and dashes.")
    if identity is None:
        return None
    if not isinstance(identity, str):
        raise TypeError("The identity must be a string, such as `participant.identity`, or None.")
    if _NOBODY.fullmatch(identity.strip()) or identity in _HIDDEN_NOBODY:
        return None

    # The server trims and normalises a project's name, which would join two identities.
    return f"{app}/{sha256(identity.encode(errors='surrogatepass')).hexdigest()[:32]}"
