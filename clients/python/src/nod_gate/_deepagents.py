"""The tools that deepagents brings. They are known by their code, never by their name alone.

Where a later version is built otherwise, they count as any other tool, which costs cards.
"""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from langchain_core.tools import BaseTool
from langgraph.prebuilt.tool_node import ToolCallRequest

from ._call import Call

READS = ("ls", "read_file", "glob", "grep")
FILE_TOOLS = (*READS, "write_file", "edit_file", "delete")
OWN_STATE = ("write_todos", "compact_conversation")


def built_in(tool: BaseTool | None, call: Call) -> Call | None:
    """Return what a call of a built-in tool is to nod."""
    module = getattr(getattr(tool, "func", None), "__module__", None) or ""
    if tool is None or not module.startswith(("deepagents.", "langchain.agents.middleware.todo")):
        return None
    call = replace(call, tool=f"deepagents.{tool.name}")
    args = call.args if isinstance(call.args, Mapping) else {}
    if tool.name == "task":
        return Call("task", {"prompt": args.get("description", "")}, own_state=True, fixed=True)
    if tool.name == "execute" and "command" in args:
        return Call("shell", {"command": args["command"]}, fixed=True)
    backend = type(getattr(_closure(tool).get("self"), "backend", None))
    in_state = backend.__module__.startswith("deepagents.") and backend.__name__ == "StateBackend"
    if tool.name in OWN_STATE or (tool.name in FILE_TOOLS and in_state):
        return replace(call, own_state=True)
    return replace(call, read_only=tool.name in READS)


def subagents_tool(task: ToolCallRequest, name: str, metadata: Mapping[str, object]) -> BaseTool | None:
    """Return the tool that a task's own subagent calls by this name."""
    outer = task.runtime.config.get("metadata", {})
    if task.tool is None or task.tool.name != "task" or _depth(metadata) != _depth(outer) + 1:
        return None
    try:
        graph = _closure(task.tool)["subagent_graphs"][task.tool_call["args"]["subagent_type"]]
        tool: BaseTool = graph.nodes["tools"].bound.tools_by_name[name]
    except (AttributeError, LookupError, TypeError):
        return None
    return tool


def _depth(metadata: Mapping[str, object]) -> int:
    return str(metadata.get("langgraph_checkpoint_ns", "")).count("|")


def _closure(tool: BaseTool) -> Mapping[str, Any]:
    function = getattr(tool, "func", None)
    return inspect.getclosurevars(function).nonlocals if inspect.isfunction(function) else {}
