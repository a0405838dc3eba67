from __future__ import annotations

from typing import Literal

from livekit.agents import Agent, ChatContext, ChatMessage
from recall_client import Recall

from . import prompt
from .facts import Facts
from .identity import project_of
from .tools import TOOLSET_ID, MemoryTools, logger

_GUIDANCE_ID = "recall.guidance"
_RECORD_ID = "recall.record"

Status = Literal["loaded", "unavailable", "unidentified"]


class CallerMemory:
    """What is remembered about one caller. Make one for each call."""

    def __init__(
        self,
        identity: str | None,
        *,
        app: str = "voice",
        url: str | None = None,
        token: str | None = None,
        timeout: float = 2,
    ) -> None:
        """`url` and `token` default to RECALL_URL and RECALL_TOKEN. `timeout` is in seconds."""
        if not timeout > 0:
            raise ValueError("`timeout` must be above 0.")

        self.project = project_of(identity, app)
        client = Recall(url, token, project=self.project, timeout=timeout)
        self._facts = Facts(client, self.project, timeout) if self.project else None

    async def attach(self, agent: Agent) -> Status:
        """Gives the agent the caller's facts and the tools, in place of any that it had.

        Await it before the session starts, and for each agent that the call is handed to. It
        waits no longer than the timeout, and no failure of the server is raised.
        """
        status, messages = await self._opening()
        others = [tool for tool in agent.tools if tool.id != TOOLSET_ID]
        earlier = [i for i in agent.chat_ctx.items if i.id not in (_GUIDANCE_ID, _RECORD_ID)]

        # After the instructions, and before anything that was said.
        first_said = next(
            (at for at, item in enumerate(earlier) if not _is_instruction(item)), len(earlier)
        )
        items = [*earlier[:first_said], *messages, *earlier[first_said:]]

        await agent.update_tools([*others, MemoryTools(self._facts)] if self._facts else others)
        await agent.update_chat_ctx(ChatContext(items))

        return status

    async def _opening(self) -> tuple[Status, list[ChatMessage]]:
        if self._facts is None:
            return "unidentified", [_guidance(prompt.UNIDENTIFIED)]

        try:
            listing = await self._facts.load()
        except Exception as error:  # noqa: BLE001 - whatever went wrong, the call goes on
            logger.warning("The call goes on without the caller's facts: %r", error)

            return "unavailable", [_guidance(prompt.UNAVAILABLE)]

        # The caller's words get the caller's authority, and not the system's.
        record = ChatMessage(id=_RECORD_ID, role="user", content=[prompt.record(listing)])

        return "loaded", [_guidance(prompt.LOADED), record]


def _guidance(text: str) -> ChatMessage:
    return ChatMessage(id=_GUIDANCE_ID, role="system", content=[text])


def _is_instruction(item: object) -> bool:
    return isinstance(item, ChatMessage) and item.role in ("system", "developer")
