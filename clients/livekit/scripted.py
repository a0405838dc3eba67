"""For the tests: a real AgentSession, whose model does as it is told and keeps what it is shown."""

import json
import uuid
from contextlib import asynccontextmanager

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, Agent, AgentSession, llm


class ScriptedStream(llm.LLMStream):
    async def _run(self):
        delta = llm.ChoiceDelta(role="assistant", content="Go on.")

        if self._llm.script:
            name, arguments = self._llm.script.pop()
            call = llm.FunctionToolCall(
                name=name, arguments=json.dumps(arguments), call_id=uuid.uuid4().hex
            )
            delta = llm.ChoiceDelta(role="assistant", tool_calls=[call])

        self._event_ch.send_nowait(llm.ChatChunk(id=uuid.uuid4().hex, delta=delta))


class ScriptedModel(llm.LLM):
    def __init__(self):
        super().__init__()
        self.script, self.prompts, self.offered = [], [], []

    def chat(self, *, chat_ctx, tools=None, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
        self.prompts.append(chat_ctx.copy())
        self.offered = sorted(tool.id for tool in tools or [])

        return ScriptedStream(self, chat_ctx=chat_ctx, tools=tools, conn_options=conn_options)


class Call:
    def __init__(self, session, model, status):
        self.session, self.model, self.status = session, model, status

    def told(self, role, turn=0):
        return [m.text_content for m in self.model.prompts[turn].messages() if m.role == role]

    @property
    def record(self):
        """The facts that the model had for its first word."""
        return json.loads(self.told("user")[0])["caller_memory"]

    @property
    def facts(self):
        return [fact["text"] for fact in self.record]

    @property
    def everything_shown(self):
        return json.dumps([prompt.to_dict() for prompt in self.model.prompts])

    async def use(self, tool, **arguments):
        """A turn in which the model calls the tool, and then speaks. Gives what it was answered."""
        self.model.script.append((tool, arguments))
        turn = await self.session.run(user_input="One more thing.")
        assert turn.events[-1].item.text_content == "Go on."

        return [i for i in self.model.prompts[-1].items if i.type == "function_call_output"][-1]

    async def remember(self, fact, **more):
        answer = await self.use("remember", fact=fact, **more)
        assert not answer.is_error, answer.output

        return json.loads(answer.output)


@asynccontextmanager
async def call(memory):
    """A call in which the agent has said its greeting."""
    model, agent = ScriptedModel(), Agent(instructions="You take bookings.")
    status = await memory.attach(agent)

    async with AgentSession(llm=model, vad=None, turn_handling={"turn_detection": "manual"}) as s:
        await s.start(agent, record=False)
        await s.generate_reply(instructions="Greet the caller.")
        assert s.history.messages()[-1].text_content == "Go on."

        yield Call(s, model, status)
