"""The server's JSON, under its own field names. `/openapi.json` lists the further fields."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypedDict


class Issue(TypedDict):
    code: str
    message: str


class Scope(TypedDict):
    project: str


class Cell(TypedDict):
    id: str
    handle: str
    kind: str
    title: str
    body: str
    actor: str
    status: str
    effectiveConfidence: float
    scope: Scope
    createdAt: str


class Related(TypedDict):
    id: str
    title: str


class _Admitted(TypedDict):
    accepted: bool
    node: Cell | None
    journalId: str | None
    warnings: list[Issue]


class Admission(_Admitted, total=False):
    """`accepted` is false, and `node` is None, for a write that is held for review."""

    related: list[Related]


class Memory(TypedDict):
    id: str
    handle: str
    type: str
    content: str
    tags: list[str]
    project: str
    actor: str
    status: str
    effectiveConfidence: float
    challengedBy: list[str]


class Recalled(TypedDict):
    text: str
    memories: list[Memory]
    leftOut: int


class History(TypedDict):
    id: str
    current: str | None
    lineage: list[Cell]
    events: list[dict[str, str]]


class Packet(TypedDict):
    text: str
    words: int
    leftOut: int


@dataclass(frozen=True)
class Gate:
    """True only when it passes, so that `if client.gate(...)` fails closed."""

    status: Literal["pass", "fail", "inconclusive"]
    reasons: list[str]
    output: dict[str, Any]

    def __bool__(self) -> bool:
        return self.status == "pass"
