"""One caller's facts on the server. Nothing here reads or changes a cell of another project."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from recall_client import Admission, Recall, RecallError

MAX_FACTS = 200
_PAGE = 1000


class NotDone(Exception):
    """The change was certainly not made. The message is for the model, and quotes no text."""


@dataclass(frozen=True)
class Fact:
    id: str
    text: str
    date: str
    disputed: bool = False


@dataclass(frozen=True)
class Listing:
    """Newest first."""

    facts: list[Fact]
    has_older: bool


class Facts:
    def __init__(self, client: Recall, project: str, timeout: float) -> None:
        self._client = client
        self._project = project
        self._timeout = timeout
        # The token reaches every caller's cells by id, so no id but these is ever sent.
        self._own: dict[str, Fact] = {}

    async def load(self) -> Listing:
        found = await asyncio.wait_for(self._read(), self._timeout)
        facts = found[:MAX_FACTS]
        self._own.update((fact.id, fact) for fact in facts)

        return Listing(facts, has_older=len(found) > MAX_FACTS)

    async def add(self, text: str, replaces: str | None) -> tuple[Fact, list[Fact]]:
        """The fact as it was stored, and the caller's others that seem to be on its subject."""
        old = [self._own_id(replaces)] if replaces else []
        result = await self._write(lambda: self._client.remember(text, supersedes=old))
        cell = result["node"]

        # A repeat of a global note is answered with that note, and writes nothing.
        if cell is None or cell["scope"]["project"] != self._project:
            raise NotDone("It cannot be kept for this caller.")

        for ended in old:
            self._own.pop(ended, None)

        fact = self._own[cell["id"]] = Fact(cell["id"], cell["body"], cell["createdAt"][:10])
        related = [each["id"] for each in result.get("related", [])]

        return fact, [self._own[each] for each in related if each in self._own]

    async def withdraw(self, fact_id: str) -> None:
        ref = self._own_id(fact_id)
        await self._write(lambda: self._client.forget(ref, reason="The caller asked for it"))
        self._own.pop(ref, None)

    def _own_id(self, fact_id: str) -> str:
        if fact_id.strip() not in self._own:
            raise NotDone("No current fact of this caller has that id. Use list_facts.")

        return fact_id.strip()

    async def _read(self) -> list[Fact]:
        found: dict[str, Fact] = {}
        offset, total = 0, 1

        # A project is also shown the global notes, which are the team's and not for callers.
        while offset < total and len(found) <= MAX_FACTS:
            page = await asyncio.to_thread(
                self._client.call, "memory.list", limit=_PAGE, offset=offset
            )
            offset, total = offset + _PAGE, page["total"]

            for each in page["memories"]:
                if each["project"] == self._project:
                    found[each["id"]] = Fact(
                        each["id"],
                        each["content"],
                        each["createdAt"][:10],
                        disputed=bool(each["challengedBy"]),
                    )

        return list(found.values())

    async def _write(self, send: Callable[[], Admission]) -> Admission:
        """Any failure but `NotDone` leaves it open whether the write landed."""
        try:
            result = await asyncio.wait_for(asyncio.to_thread(send), self._timeout)
        except RecallError as error:
            if error.retryable or error.code == "internal":
                raise

            # The server's own words may quote a cell.
            raise NotDone(f"The memory server refused it ({error.code}).") from error

        if not result["accepted"]:
            raise NotDone("It is waiting for a person to review it.")

        return result
