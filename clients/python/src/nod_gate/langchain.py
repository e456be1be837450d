"""Middleware for LangChain's create_agent and for deepagents."""

import contextlib
import functools
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.tracers.context import register_configure_hook
from langgraph.config import get_config
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolInvocationError
from langgraph.runtime import Runtime
from langgraph.types import Command

from . import _deepagents
from ._call import Call, Refused, text_of
from ._conversation import Conversation, Turn, inside_tool, spoken
from ._session import Session

__all__ = ["NodMiddleware"]

MAX_THREADS = 4096

ToolResult = ToolMessage | Command[Any]


class NodMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Reports the conversation to nod and gates every tool, those of subagents too. Put it last.

    session is one for all threads, or a function that makes one for a thread_id. By default each
    thread gets its own. read_only names the tools that change nothing. With subagent, no message is
    the owner's: set it where another agent writes this one's input.
    """

    def __init__(
        self,
        session: Session | Callable[[str], Session] | None = None,
        *,
        read_only: Sequence[str] = (),
        subagent: bool = False,
    ) -> None:
        super().__init__()
        self._read_only = frozenset(read_only)
        self._subagent = subagent
        self._lock = threading.Lock()
        self._shared = Conversation(session) if isinstance(session, Session) else None
        make = session if callable(session) else lambda _: Session()
        self._of_thread = functools.lru_cache(MAX_THREADS)(lambda thread: Conversation(make(thread)))

    def _conversation(self) -> Conversation:
        thread = str(get_config().get("configurable", {}).get("thread_id", ""))
        with self._lock:
            return inside_tool.get() or self._shared or self._of_thread(thread)

    def _is_subagent(self) -> bool:
        return self._subagent or inside_tool.get() is not None

    def before_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        if not self._is_subagent():
            self._conversation().begin(_turns(state["messages"]))

    async def abefore_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        self.before_agent(state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return self._answered(request, handler(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        return self._answered(request, await handler(request))

    def _answered(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> ModelResponse[Any]:
        if self._is_subagent():
            return response
        conversation = self._conversation()
        conversation.go_on(_turns(request.state["messages"]))
        for answer in response.result:
            if isinstance(answer, AIMessage):
                conversation.report(Turn("agent", spoken(answer.content)), new=True)
        return response

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]) -> ToolResult:
        run = self._run(request)
        try:
            run.allowed_as = run.conversation.session.check(run.call)
        except Refused as refusal:
            return _refused(request, refusal)
        with run.started():
            return run.returned(handler(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        run = self._run(request)
        try:
            run.allowed_as = await run.conversation.session.acheck(run.call)
        except Refused as refusal:
            return _refused(request, refusal)
        with run.started():
            return run.returned(await handler(request))

    def _run(self, request: ToolCallRequest) -> "_Run":
        return _Run(self._conversation(), self._read_only, request, self._is_subagent())


@dataclass
class _Run:
    """One tool call, and the calls that are made inside it."""

    conversation: Conversation
    read_only: frozenset[str]
    request: ToolCallRequest
    subagent: bool
    allowed_as: str = ""
    began: bool = False
    ended: threading.Event = field(default_factory=threading.Event)
    inner: dict[UUID, tuple[Call, str]] = field(default_factory=dict)

    @functools.cached_property
    def call(self) -> Call:
        asked, tool = self.request.tool_call, self.request.tool
        call = self.read(asked["name"], asked["args"], tool.description if tool else "", tool)
        return replace(call, subagent=self.subagent)

    def read(self, name: str, args: Mapping[str, object] | str, description: str, tool: BaseTool | None) -> Call:
        call = Call(self.conversation.own_tool(name), args, description, read_only=name in self.read_only)
        return _deepagents.built_in(tool, call) or call

    @contextlib.contextmanager
    def started(self) -> Iterator[None]:
        tokens = _current.set(self), _watcher.set(_WATCHER)
        try:
            with self.conversation.running(self.call, self.allowed_as):
                yield
        finally:
            self.ended.set()
            _current.reset(tokens[0])
            _watcher.reset(tokens[1])

    def returned(self, result: ToolResult) -> ToolResult:
        self.conversation.returned(self.call, _output(result), self.allowed_as, failed=_failed(result))
        return result

    def is_own_start(self, name: str, args: Mapping[str, object] | str) -> bool:
        """Report whether a tool's start is the one that was allowed. A retry or a changed call is not."""
        asked = self.request.tool_call
        if self.began or name != asked["name"]:
            return False
        self.began = True
        if isinstance(args, str) or isinstance(asked["args"], str):
            return bool(Call(name, args).arguments() == Call(name, asked["args"]).arguments())
        # The rest is what the framework injects.
        compared = {*asked["args"], *(self.request.tool.args if self.request.tool else ())}
        return all(args.get(key) == asked["args"].get(key) for key in compared)


class _Watcher(BaseCallbackHandler):
    """Gates the tools that start inside a tool: deepagents gives its subagents none of the middleware.

    It is not async, since LangChain drops an async handler's exception where a tool runs synchronously.
    """

    raise_error = True

    def on_tool_start(
        self,
        serialized: dict[str, Any],
        input_str: str,
        *,
        run_id: UUID,
        metadata: dict[str, Any] | None = None,
        inputs: dict[str, Any] | None = None,
        **kwargs: object,
    ) -> None:
        run, name, args = _current.get(), serialized["name"], input_str if inputs is None else inputs
        try:
            if run is None:
                raise Refused("it was started in a thread that lacks its caller's context variables")
            if run.is_own_start(name, args):
                return
            tool = _deepagents.subagents_tool(run.request, name, metadata or {})
            call = replace(run.read(name, args, serialized.get("description", ""), tool), subagent=True)
            run.inner[run_id] = call, run.conversation.session.check(call, cancel=run.ended)
        except Refused as refusal:
            raise _RefusedInside(refusal) from refusal

    def on_tool_end(self, output: object, *, run_id: UUID, **kwargs: object) -> None:
        if (run := _current.get()) and run_id in run.inner:
            call, allowed_as = run.inner.pop(run_id)
            run.conversation.returned(call, _output(output), allowed_as, failed=_failed(output))

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **kwargs: object) -> None:
        self.on_tool_end(error, run_id=run_id)


class _RefusedInside(ToolInvocationError):
    """The one kind of error that every tool node hands to its model as the result."""

    def __init__(self, refusal: Refused) -> None:
        self.message = str(refusal)
        Exception.__init__(self, self.message)


_WATCHER = _Watcher()
_current: ContextVar[_Run | None] = ContextVar("nod_run", default=None)
_watcher: ContextVar[_Watcher | None] = ContextVar("nod_watcher", default=None)
register_configure_hook(_watcher, inheritable=True)


def _turns(messages: Sequence[BaseMessage]) -> list[Turn]:
    return [turn for turn in map(_turn, messages) if turn]


def _turn(message: BaseMessage) -> Turn | None:
    if isinstance(message, HumanMessage):
        # Summaries and skills carry their source, and other agents and people their name.
        relayed = message.name or "lc_source" in message.additional_kwargs
        return Turn("other" if relayed else "user", spoken(message.content))
    if isinstance(message, AIMessage):
        return Turn("agent", spoken(message.content))
    if isinstance(message, ToolMessage):
        return Turn("result", text_of(message.content))
    return None


def _output(result: object) -> object:
    if isinstance(result, Command) and isinstance(result.update, dict):
        return "\n".join(text_of(_output(message)) for message in result.update.get("messages", []))
    return result.content if isinstance(result, BaseMessage) else result


def _failed(result: object) -> bool:
    return isinstance(result, BaseException) or (isinstance(result, ToolMessage) and result.status == "error")


def _refused(request: ToolCallRequest, refusal: Refused) -> ToolMessage:
    asked = request.tool_call
    return ToolMessage(str(refusal), tool_call_id=asked["id"], name=asked["name"], status="error")
