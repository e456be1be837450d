"""A gate for an agent of the OpenAI Agents SDK."""

import copy
import inspect
import weakref
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from agents import (
    Agent,
    AgentHookContext,
    AgentHooks,
    CustomTool,
    FunctionTool,
    Handoff,
    ModelResponse,
    RunContextWrapper,
    ShellCommandRequest,
    ShellResult,
    ShellTool,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    TResponseInputItem,
    UserError,
    handoff,
)
from agents.tool_context import ToolContext

from ._call import Call, Refused, text_of
from ._conversation import Conversation, Turn, inside_tool, spoken
from ._session import Session

__all__ = ["gate"]

C = TypeVar("C")
R = TypeVar("R")

Context = RunContextWrapper[Any]
AnyHandoff = Agent[Any] | Handoff[Any, Any]


def gate(
    agent: Agent[C], session: Session | None = None, *, read_only: Sequence[str] = (), ungated: Sequence[str] = ()
) -> Agent[C]:
    """Return a copy of the agent, for one conversation, that reports to nod and has every tool gated.

    So do the agents that it hands off to or uses as tools. read_only names the tools that change
    nothing. A tool that nod cannot gate, as one that OpenAI hosts, is an error unless ungated names it.
    """
    return _Gate(Conversation(session or Session()), frozenset(read_only), frozenset(ungated)).around(agent)


@dataclass(frozen=True)
class _Gate:
    conversation: Conversation
    read_only: frozenset[str]
    ungated: frozenset[str]
    # Each is kept with its original, whose id must stay in use.
    stand_ins: dict[tuple[int, bool], tuple[Agent[Any], Agent[Any]]] = field(default_factory=dict, compare=False)

    def around(self, agent: Agent[C]) -> Agent[C]:
        gated = self.reporting(agent)
        self.install(gated, always=True)
        return gated

    def reporting(self, agent: Agent[C]) -> Agent[C]:
        hooks = agent.hooks.inner if isinstance(agent.hooks, _Hooks) else agent.hooks
        return agent.clone(hooks=_Hooks(self.conversation, hooks or AgentHooks()))

    def stand_in(self, agent: Agent[Any], always: bool) -> Agent[Any]:
        """Return the gated copy in which a saved run resumes, since that makes no handoff again."""
        key = id(agent), always
        if key not in self.stand_ins:
            gated = self.reporting(agent) if always else agent.clone()
            self.stand_ins[key] = gated, agent  # First, since handoffs may lead back here.
            self.install(gated, always=always)
        return self.stand_ins[key][0]

    def install(self, agent: Agent[Any], *, always: bool) -> None:
        """Gate an agent in place: always, or only while it runs inside a gated tool.

        The gate goes into a class of the agent's own, since that is all that a clone is sure to keep.
        """
        plain = getattr(agent, "nod_plain_class", type(agent))

        async def get_all_tools(this: Agent[Any], run_context: Context) -> list[Tool]:
            self.gate_handoffs(this, always)  # Each turn starts here, and the app may have added some.
            tools: list[Tool] = await plain.get_all_tools(this, run_context)
            outer = inside_tool.get()
            if not (outer or always):
                return tools
            gate = replace(self, conversation=outer or self.conversation)
            return [gate.tool(tool) for tool in tools]

        agent.__class__ = type(plain.__name__, (plain,), {"get_all_tools": get_all_tools, "nod_plain_class": plain})
        self.gate_handoffs(agent, always)
        for tool in agent.tools:
            self.subagent_of(tool)  # A saved run looks for its agents before it asks for any tools.

    def subagent_of(self, tool: Tool) -> Agent[Any] | None:
        """Return the agent that a tool runs, gated in place: the tool runs this very object."""
        subagent: Agent[Any] | None = getattr(tool, "_agent_instance", None)
        if subagent is not None and not hasattr(subagent, "nod_plain_class"):
            self.install(subagent, always=False)
        return subagent

    def gate_handoffs(self, agent: Agent[Any], always: bool) -> None:
        agent.handoffs = [self.handoff(target, always) for target in agent.handoffs]

    def handoff(self, target: AnyHandoff, always: bool) -> AnyHandoff:
        if getattr(target, "nod_gated_by", None) == (self, always):
            return target
        plain = target if isinstance(target, Handoff) else handoff(target)

        async def invoke(context: Context, arguments: str) -> Agent[Any]:
            agent: Agent[Any] = await plain.on_invoke_handoff(context, arguments)
            return self.around(agent) if always or inside_tool.get() else agent

        gated = copy.copy(plain)
        gated.on_invoke_handoff = invoke
        if plain._agent_ref and isinstance(known := plain._agent_ref(), Agent):
            gated._agent_ref = weakref.ref(self.stand_in(known, always))
        vars(gated)["nod_gated_by"] = self, always
        return gated

    def tool(self, tool: Tool) -> Tool:
        if isinstance(tool, FunctionTool):
            return self.function(tool)
        if isinstance(tool, CustomTool):
            return self.custom(tool)
        if isinstance(tool, ShellTool) and tool.executor:
            return self.shell(tool, tool.executor)
        if tool.name in self.ungated:
            return tool
        raise UserError(f"nod cannot gate the tool {tool.name}: remove it, or pass ungated=[{tool.name!r}]")

    def call(self, name: str, args: str, description: str) -> Call:
        own_name, subagent = self.conversation.own_tool(name), inside_tool.get() is not None
        return Call(own_name, args, description, read_only=name in self.read_only, subagent=subagent)

    def function(self, tool: FunctionTool) -> FunctionTool:
        subagent = self.subagent_of(tool)

        def read(arguments: str) -> Call:
            call = self.call(tool.qualified_name, arguments, tool.description)
            if subagent is None:
                return call
            return replace(call, tool="task", args={"prompt": arguments}, own_state=True, fixed=True)

        allowed_as: dict[str, str] = {}  # By the model's id for the call.

        # As a guardrail, the wait for a card does not count against the tool's time-out.
        async def check(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
            try:
                call = read(data.context.tool_arguments)
                allowed_as[data.context.tool_call_id] = await self.conversation.session.acheck(call)
            except Refused as refusal:
                return ToolGuardrailFunctionOutput.reject_content(str(refusal))
            return ToolGuardrailFunctionOutput.allow()

        async def invoke(context: ToolContext[Any], arguments: str) -> object:
            id = allowed_as.pop(context.tool_call_id, "")
            return await self.run(read(arguments), id, lambda: tool.on_invoke_tool(context, arguments))

        gated = copy.copy(tool)
        gated.tool_input_guardrails = [*(tool.tool_input_guardrails or []), ToolInputGuardrail(check, "nod")]
        gated.on_invoke_tool = invoke
        return gated

    def custom(self, tool: CustomTool) -> CustomTool:
        async def invoke(context: ToolContext[Any], text: str) -> object:
            call = replace(self.call(tool.name, "", tool.description), args={"input": text})
            try:
                allowed_as = await self.conversation.session.acheck(call)
            except Refused as refusal:
                return str(refusal)
            return await self.run(call, allowed_as, lambda: tool.on_invoke_tool(context, text))

        return replace(tool, on_invoke_tool=invoke)

    def shell(self, tool: ShellTool, executor: Callable[[ShellCommandRequest], Any]) -> ShellTool:
        async def execute(request: ShellCommandRequest) -> str | ShellResult:
            commands = request.data.action.commands
            calls = [
                Call("shell", {"command": c}, fixed=True, subagent=inside_tool.get() is not None) for c in commands
            ]
            try:
                for call in calls:  # Each by itself: joined, one could hide the next in a quotation.
                    await self.conversation.session.acheck(call)
            except Refused as refusal:
                return str(refusal)
            whole = Call("shell", {"command": "\n".join(commands)}, fixed=True)
            result: str | ShellResult = await self.run(whole, "", lambda: executor(request))
            return result

        return replace(tool, executor=execute)

    async def run(self, call: Call, allowed_as: str, invoke: Callable[[], Awaitable[R] | R]) -> R:
        with self.conversation.running(call, allowed_as):
            started = invoke()
            result = await started if inspect.isawaitable(started) else started
        self.conversation.returned(call, result, allowed_as)
        return result


class _Hooks(AgentHooks[Any]):
    """Reports the conversation, and passes everything on to the agent's own hooks."""

    def __init__(self, conversation: Conversation, inner: AgentHooks[Any]) -> None:
        self.conversation = conversation
        self.inner = inner

    async def on_llm_start(
        self, context: Context, agent: Agent[Any], system_prompt: str | None, input_items: list[TResponseInputItem]
    ) -> None:
        if inside_tool.get() is None:
            turns = [turn for turn in (_turn(dict(item)) for item in input_items) if turn]
            if context.usage.requests == 0:
                self.conversation.begin(turns)
            else:
                self.conversation.go_on(turns)
        await self.inner.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: Context, agent: Agent[Any], response: ModelResponse) -> None:
        for item in response.output if inside_tool.get() is None else []:
            if item.type == "message":
                self.conversation.report(Turn("agent", spoken(item.model_dump()["content"])), new=True)
        await self.inner.on_llm_end(context, agent, response)

    async def on_start(self, context: AgentHookContext[Any], agent: Agent[Any]) -> None:
        await self.inner.on_start(context, agent)

    async def on_end(self, context: AgentHookContext[Any], agent: Agent[Any], output: object) -> None:
        await self.inner.on_end(context, agent, output)

    async def on_handoff(self, context: Context, agent: Agent[Any], source: Agent[Any]) -> None:
        await self.inner.on_handoff(context, agent, source)

    async def on_tool_start(self, context: Context, agent: Agent[Any], tool: Tool) -> None:
        await self.inner.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: Context, agent: Agent[Any], tool: Tool, result: object) -> None:
        await self.inner.on_tool_end(context, agent, tool, result)


def _turn(item: dict[str, object]) -> Turn | None:
    if item.get("role") == "user":
        return Turn("user", spoken(item.get("content")))
    if item.get("role") == "assistant":
        return Turn("agent", spoken(item.get("content")))
    if str(item.get("type")).endswith("_output"):
        return Turn("result", text_of(item.get("output")))
    return None
