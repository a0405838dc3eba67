"""The tools that the model calls. None of them takes a caller or a project."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from livekit.agents import ToolError, function_tool
from livekit.agents.llm import Toolset

from .facts import Facts, NotDone
from .prompt import as_json, record, shown

MAX_FACT_LENGTH = 500
TOOLSET_ID = "recall"

logger = logging.getLogger("recall_livekit")


@contextmanager
def _reported(done: str) -> Iterator[None]:
    """Tells the model whether a change that failed was refused, or only went unconfirmed."""
    try:
        yield
    except NotDone as refusal:
        logger.warning("A fact was not %s: %s", done, refusal)
        raise ToolError(f"Not {done}. {refusal}") from refusal
    except Exception as error:
        logger.warning("A fact may not have been %s: %r", done, error)
        raise ToolError(
            f"Memory did not answer, so this may not have been {done}. Do not tell the caller "
            "that it was. Carry on with the call; it is safe to try again later."
        ) from error


class MemoryTools(Toolset):
    def __init__(self, facts: Facts) -> None:
        super().__init__(id=TOOLSET_ID)
        self._facts = facts

    @function_tool
    async def remember(self, fact: str, replaces: str | None = None) -> str:
        """Keep one fact about this caller for later calls, such as a name or a preference.

        Args:
            fact: One short sentence that makes sense by itself.
            replaces: The id of the fact that this one corrects or updates, if there is one.
        """
        with _reported("saved"):
            if not 0 < len(fact.strip()) <= MAX_FACT_LENGTH:
                raise NotDone(f"A fact takes 1 to {MAX_FACT_LENGTH} characters.")

            saved, related = await self._facts.add(fact, replaces)

        answer: dict[str, object] = {"saved": shown(saved)}
        if related:
            answer["related"] = [shown(each) for each in related]
            answer["next"] = "Forget each related fact that is no longer true."

        return as_json(answer)

    @function_tool
    async def forget(self, fact_id: str) -> str:
        """Stop remembering one fact, when the caller asks for that or it is no longer true.

        Args:
            fact_id: The id of the fact.
        """
        with _reported("forgotten"):
            await self._facts.withdraw(fact_id)

        return "Forgotten. Do not use it again."

    @function_tool
    async def list_facts(self) -> str:
        """Read what is remembered about this caller now, with each fact's id."""
        try:
            return record(await self._facts.load())
        except Exception as error:
            logger.warning("The caller's facts could not be read: %r", error)
            raise ToolError(
                "Memory did not answer. That does not mean that nothing is on record."
            ) from error
