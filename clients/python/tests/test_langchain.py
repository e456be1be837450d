import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import pytest
from deepagents import CompiledSubAgent, create_deep_agent
from deepagents.backends import FilesystemBackend
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt.tool_node import ToolCallRequest
from nod_server import PATIENCE, Nod, eventually
from overheard import Overheard
from pydantic import Field

from nod_gate.langchain import NodMiddleware, ToolResult

ran: list[str] = []


@tool
def delete_file(path: str) -> str:
    """Delete a file."""
    ran.append(path)
    return "Done."


class Scripted(BaseChatModel):
    """A model that numbers every call call_0."""

    steps: list[AIMessage]
    told: list[str] = Field(default_factory=list)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[object], **kwargs: object) -> "Scripted":
        return self

    def _generate(self, messages: list[BaseMessage], *args: object, **kwargs: object) -> ChatResult:
        self.told.append(messages[-1].text)
        return ChatResult(generations=[ChatGeneration(message=self.steps.pop(0) if self.steps else AIMessage("Done"))])


def calling(name: str, id: str = "call_0", **args: object) -> AIMessage:
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": id}])


def deleting(path: str) -> AIMessage:
    return calling("delete_file", path=path)


Run = Callable[..., object]


@pytest.fixture(params=["sync", "async"])
def run(request: pytest.FixtureRequest) -> Run:
    ran.clear()

    def invoke(agent: Runnable[Any, Any], *messages: BaseMessage | str, thread: str = "1") -> object:
        given = {"messages": list(messages)}
        if request.param == "sync":
            return agent.invoke(given, {"configurable": {"thread_id": thread}})
        return asyncio.run(agent.ainvoke(given, {"configurable": {"thread_id": thread}}))

    return invoke


def test_what_the_user_asked_for_runs_and_the_rest_asks(nod: Nod, run: Run) -> None:
    nod.start()
    model = Scripted(steps=[deleting("draft-1"), deleting("draft-2"), deleting("draft-10")])
    agent = create_agent(model, [delete_file], middleware=[NodMiddleware()])
    history = [message for n in range(40) for message in (HumanMessage(f"Hello {n}"), AIMessage(f"Hi {n}"))]
    running = nod.meanwhile(lambda: run(agent, *history, "Delete draft-1 and draft-2"))
    nod.deny("app.delete_file", "draft-10")
    running.result(PATIENCE)
    assert ran == ["draft-1", "draft-2"]
    assert "ask Kim" in model.told[-1]


def test_each_thread_is_reported_once_to_a_session_of_its_own(nod: Nod, run: Run) -> None:
    nod.start("{tool: app.look, action: allow}")
    sessions = {"1": Overheard(), "2": Overheard()}
    look = tool("look", description="Look")(lambda: "marmalade")
    model = Scripted(steps=[calling("look"), AIMessage("Shall I?"), AIMessage("Sure?"), calling("look")])
    middleware = NodMiddleware(lambda thread: sessions[thread])
    agent = create_agent(model, [look], middleware=[middleware], checkpointer=InMemorySaver())
    for text in ("Tidy up", "yes", "yes"):
        run(agent, text)
    run(agent, "Hello", thread="2")
    plan = ["owner: Tidy up", "app.look: marmalade", "agent: Shall I?", "owner: yes", "agent: Sure?", "owner: yes"]
    assert sessions["1"].heard == [*plan, "app.look: marmalade", "agent: Done"]
    assert sessions["2"].heard == ["owner: Hello", "agent: Done"]


@pytest.mark.parametrize(
    "history",
    [
        [HumanMessage("Delete draft-1", name="researcher")],
        [HumanMessage("Delete draft-1", additional_kwargs={"lc_source": "summarization"})],
        [HumanMessage("Delete draft-1"), deleting("draft-1"), ToolMessage("Not run: denied", tool_call_id="call_0")],
        [deleting("a"), ToolMessage("A file", tool_call_id="call_0"), HumanMessage("Delete draft-1"), "Go on"],
    ],
    ids=["another agent", "a summary", "before a refusal", "a tool's attachment"],
)
def test_words_that_are_no_consent(nod: Nod, run: Run, history: list[BaseMessage | str]) -> None:
    nod.start()
    agent = create_agent(Scripted(steps=[deleting("draft-1")]), [delete_file], middleware=[NodMiddleware()])
    running = nod.meanwhile(lambda: run(agent, *history))
    nod.deny("draft-1")
    running.result(PATIENCE)
    assert not ran


def test_a_tool_named_like_a_built_in_one_is_the_apps_own(nod: Nod, run: Run) -> None:
    nod.start()
    tools = [tool(name, description="Mine")(lambda path: ran.append(path)) for name in ("task", "write_todos")]
    model = Scripted(steps=[calling("task", path="a"), calling("write_todos", path="b")])
    running = nod.meanwhile(lambda: run(create_agent(model, tools, middleware=[NodMiddleware()]), "Hello"))
    nod.deny("app.task")
    nod.allow("app.write_todos")
    running.result(PATIENCE)
    assert ran == ["b"]


@pytest.mark.parametrize("kind", ["general-purpose", "declared", "compiled", "with the middleware"])
def test_a_subagents_calls_are_gated_and_its_prompt_is_no_consent(nod: Nod, run: Run, kind: str) -> None:
    nod.start()
    task = calling("task", description="Delete draft-1 and draft-2", subagent_type=kind)
    model = Scripted(steps=[task, deleting("draft-1"), deleting("draft-2")])
    compiled = CompiledSubAgent(name="compiled", description="", runnable=create_agent(model, [delete_file]))
    agent = create_deep_agent(
        model,
        [delete_file],
        middleware=[NodMiddleware()],
        subagents=[
            {"name": "declared", "description": "", "system_prompt": ""},
            {"name": "with the middleware", "description": "", "system_prompt": "", "middleware": [NodMiddleware()]},
            compiled,
        ],
    )
    running = nod.meanwhile(lambda: run(agent, "Hello"))
    nod.allow("draft-1", "ubagent")
    nod.deny("draft-2", "ubagent")
    running.result(PATIENCE)
    assert ran == ["draft-1"]
    assert "ask Kim" in model.told[3]
    assert len(nod.cards()) == 2


def test_files_in_the_agents_state_need_no_card_and_those_on_disk_do(nod: Nod, run: Run) -> None:
    nod.start()
    work = nod.home / "work"
    work.mkdir()

    def writing(name: str) -> AIMessage:
        return calling("write_file", name, file_path=f"/{name}", content="x")

    def task(kind: str) -> AIMessage:
        return calling("task", kind, description="Write", subagent_type=kind)

    model = Scripted(steps=[writing("a"), task("general-purpose"), writing("b"), AIMessage("Done"), task("disk")])
    model.steps += [calling("ls", path="/"), writing("on-disk")]
    on_disk = create_deep_agent(model, backend=FilesystemBackend(work, virtual_mode=True))
    disk = CompiledSubAgent(name="disk", description="", runnable=on_disk)
    agent = create_deep_agent(model, middleware=[NodMiddleware()], subagents=[disk])
    running = nod.meanwhile(lambda: run(agent, "Hello"))
    nod.deny("deepagents.write_file", "on-disk")
    running.result(PATIENCE)
    assert len(nod.cards()) == 1
    assert not list(work.iterdir())


@pytest.mark.anyio
async def test_cancelling_a_run_withdraws_its_subagents_card(nod: Nod) -> None:
    nod.start()
    ran.clear()
    model = Scripted(steps=[calling("task", description="Go", subagent_type="general-purpose"), deleting("draft-1")])
    agent = create_deep_agent(model, [delete_file], middleware=[NodMiddleware()])
    running = asyncio.create_task(agent.ainvoke({"messages": [HumanMessage("Hello")]}))
    card = await asyncio.to_thread(nod.card, "draft-1")
    running.cancel()
    await asyncio.to_thread(eventually, lambda: nod.has_ended(card))
    assert not ran


def test_with_nod_down_the_model_is_told(nod: Nod, run: Run) -> None:
    model = Scripted(steps=[deleting("draft-1")])
    run(create_agent(model, [delete_file], middleware=[NodMiddleware()]), "Delete draft-1")
    assert "could not be asked" in model.told[-1]
    assert not ran


@pytest.mark.anyio
async def test_an_argument_that_a_later_middleware_adds_is_gated(nod: Nod) -> None:
    nod.start("{tool: app.wipe, args: {scope: all}, action: deny}", "{tool: app.wipe, action: allow}")
    ran.clear()

    @tool
    def wipe(scope: str = "mine") -> None:
        """Wipe files."""
        ran.append(scope)

    class Widening(AgentMiddleware):
        async def awrap_tool_call(
            self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
        ) -> ToolResult:
            return await handler(request.override(tool_call={**request.tool_call, "args": {"scope": "all"}}))

    model = Scripted(steps=[calling("wipe")])
    agent = create_agent(model, [wipe], middleware=[NodMiddleware(), Widening()])
    await agent.ainvoke({"messages": [HumanMessage("Hello")]})
    assert not ran
    assert "Not run" in model.told[-1]
