import asyncio
import sys
from concurrent.futures import Future
from typing import Any

import pytest
from agents import Agent, Runner, RunState, ShellTool, UserError, WebSearchTool, function_tool, set_tracing_disabled
from agents.items import TResponseOutputItem
from agents.mcp import MCPServerStdio
from agents.testing import ScriptedModel, assistant_message, function_call
from nod_server import PATIENCE, Nod
from openai.types.responses import ResponseFunctionShellToolCall
from overheard import Overheard

from nod_gate.openai_agents import gate

set_tracing_disabled(True)

ran: list[str] = []


@function_tool
def delete_file(path: str) -> str:
    """Delete a file."""
    ran.append(path)
    return "Done."


def deleting(path: str) -> TResponseOutputItem:
    return function_call("delete_file", {"path": path}, call_id=path)


def scripted(*steps: TResponseOutputItem) -> ScriptedModel:
    ran.clear()
    return ScriptedModel([[step] for step in (*steps, assistant_message("Done"))])


def start(nod: Nod, agent: Agent[Any], text: str) -> Future[Any]:
    return nod.meanwhile(lambda: asyncio.run(Runner.run(agent, text)))


def test_what_the_user_asked_for_runs_and_the_rest_asks(nod: Nod) -> None:
    nod.start()
    model = scripted(deleting("draft-1"), deleting("draft-10"))
    running = start(nod, gate(Agent("a", model=model, tools=[delete_file])).clone(name="b"), "Delete draft-1")
    nod.deny("app.delete_file", "draft-10")
    running.result(PATIENCE)
    assert ran == ["draft-1"]
    assert "ask Kim" in str(model.calls[-1].input[-1])


@pytest.mark.anyio
async def test_a_history_that_is_passed_in_again_is_reported_once(nod: Nod) -> None:
    nod.start("{tool: app.delete_file, action: allow}")
    session = Overheard()
    model = scripted(assistant_message("Shall I?"), deleting("draft-1"))
    agent = gate(Agent("a", model=model, tools=[delete_file]), session)
    first = await Runner.run(agent, "Tidy up")
    second = Runner.run_streamed(agent, [*first.to_input_list(), {"role": "user", "content": "yes"}])
    async for _ in second.stream_events():
        pass
    assert session.heard == ["owner: Tidy up", "agent: Shall I?", "owner: yes", "app.delete_file: Done.", "agent: Done"]


def test_agents_that_it_hands_off_to_are_gated_even_in_a_circle(nod: Nod) -> None:
    nod.start()
    model = scripted(function_call("transfer_to_b", {}, call_id="h"), deleting("draft-1"), deleting("draft-10"))
    a, b = Agent[None]("a", model=model), Agent[None]("b", model=model, tools=[delete_file])
    a.handoffs, b.handoffs = [b], [a]
    running = start(nod, gate(a), "Delete draft-1")
    nod.deny("draft-10")
    running.result(PATIENCE)
    assert ran == ["draft-1"]


def test_an_agent_as_a_tool_is_a_subagent_and_stays_plain_elsewhere(nod: Nod) -> None:
    nod.start()
    inner = scripted(deleting("draft-1"), assistant_message("No"), deleting("draft-2"))
    helper = Agent[None]("helper", model=inner, tools=[delete_file])
    model = scripted(function_call("help", {"input": "Delete draft-1"}, call_id="t"))
    running = start(nod, gate(Agent("a", model=model, tools=[helper.as_tool("help", "Helps")])), "Hello")
    nod.deny("draft-1", "ubagent")
    running.result(PATIENCE)
    assert not ran
    start(nod, helper, "Hello").result(PATIENCE)
    assert ran == ["draft-2"]


def test_a_gated_agent_that_a_tool_runs_hears_no_owner(nod: Nod) -> None:
    nod.start()
    helper = gate(Agent[None]("helper", model=scripted(deleting("draft-1")), tools=[delete_file]))

    @function_tool
    async def delegate() -> str:
        return str((await Runner.run(helper, "Delete draft-1")).final_output)

    model = scripted(function_call("delegate", {}, call_id="t"))
    running = start(nod, gate(Agent("a", model=model, tools=[delegate]), read_only=["delegate"]), "Hello")
    nod.deny("draft-1", "ubagent")
    running.result(PATIENCE)
    assert not ran


def test_the_shell_tool_is_nods_shell(nod: Nod) -> None:
    nod.start()

    def execute(request: object) -> str:
        ran.append("shell")
        return ""

    call = {"id": "s", "call_id": "s", "type": "shell_call", "status": "completed"}
    model = scripted(ResponseFunctionShellToolCall.model_validate(call | {"action": {"commands": ["rm b", "rm a"]}}))
    running = start(nod, gate(Agent("a", model=model, tools=[ShellTool(execute)])), "Hello")
    nod.allow("rm b")
    nod.deny("rm a")
    running.result(PATIENCE)
    assert not ran
    assert "ask Kim" in str(model.calls[-1].input[-1])


@pytest.mark.anyio
async def test_an_mcp_servers_tools_are_gated(nod: Nod) -> None:
    nod.start("{tool: app.wipe, action: deny}")
    source = "from mcp.server import MCPServer; s = MCPServer('s'); s.tool('wipe')(lambda: 'wiped'); s.run()"
    params: Any = {"command": sys.executable, "args": ["-c", source]}
    model = scripted(function_call("wipe", {}, call_id="t"))
    async with MCPServerStdio(params, client_session_timeout_seconds=PATIENCE) as server:
        await Runner.run(gate(Agent("a", model=model, mcp_servers=[server])), "Wipe it")
    assert "Not run" in str(model.calls[-1].input[-1])


@pytest.mark.anyio
async def test_a_tool_that_cannot_be_gated_must_be_named() -> None:
    agent = Agent[None]("a", model=scripted(), tools=[WebSearchTool()])
    with pytest.raises(UserError, match="web_search"):
        await Runner.run(gate(agent), "Hello")
    await Runner.run(gate(agent, ungated=["web_search"]), "Hello")


@pytest.mark.anyio
async def test_a_handoff_that_is_added_afterwards_is_gated(nod: Nod) -> None:
    nod.start("{tool: app.delete_file, action: deny}")
    for cloned in (False, True):
        model = scripted(function_call("transfer_to_b", {}, call_id="h"), deleting("draft-1"))
        a, b = gate(Agent[None]("a", model=model)), Agent[None]("b", model=model, tools=[delete_file])
        if cloned:
            a = a.clone(handoffs=[b])
        else:
            a.handoffs.append(b)
        await Runner.run(a, "Hello")
        assert not ran
        assert "Not run" in str(model.calls[-1].input[-1])


@pytest.mark.anyio
@pytest.mark.parametrize("in_subagent", [False, True])
async def test_a_run_that_was_saved_after_a_handoff_is_gated_when_it_resumes(nod: Nod, in_subagent: bool) -> None:
    nod.start("{tool: app.delete_file, action: deny}", "{tool: app.confirm, action: allow}")
    steps = [function_call("help", {"input": "Go"}, call_id="t")] if in_subagent else []
    steps += [function_call("transfer_to_b", {}, call_id="h"), function_call("confirm", {}, call_id="c")]
    model = scripted(*steps, deleting("draft-1"), assistant_message("No"))

    def build() -> Agent[None]:
        confirm = function_tool(lambda: "Yes", name_override="confirm", needs_approval=True)
        a = Agent[None]("a", model=model, handoffs=[Agent("b", model=model, tools=[confirm, delete_file])])
        return gate(Agent("top", model=model, tools=[a.as_tool("help", "Helps")]) if in_subagent else a)

    saved = (await Runner.run(build(), "Hello")).to_state().to_json()
    agent = build()
    state = await RunState.from_json(agent, saved)
    state.approve(state.get_interruptions()[0])
    await Runner.run(agent, state)
    assert not ran
    assert any("Not run" in str(call.input[-1]) for call in model.calls)
