"""Prints how many times a second LangGraph interrupts a graph and resumes it, on its SQLite saver."""

import sys
import time
from pathlib import Path
from typing import TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

WARM_UP_CYCLES = 50
SECONDS = 4


class Call(TypedDict):
    args: str
    allowed: bool


def ask(state: Call) -> Call:
    return {"args": state["args"], "allowed": interrupt(state["args"])}


def main(folder: Path) -> None:
    with SqliteSaver.from_conn_string(str(folder / "checkpoints.db")) as saver:
        # The Redis beside it waits for no disk either.
        saver.conn.execute("PRAGMA synchronous = OFF")
        graph = StateGraph(Call).add_node(ask).add_edge(START, "ask").compile(checkpointer=saver)

        def cycle(n: int) -> None:
            thread: RunnableConfig = {"configurable": {"thread_id": str(n)}}
            asked = graph.invoke(Call(args="a" * 200, allowed=False), thread)
            resumed = graph.invoke(Command(resume=True), thread)
            if "__interrupt__" not in asked or not resumed["allowed"]:
                sys.exit("the graph did not interrupt and resume")

        for n in range(WARM_UP_CYCLES):
            cycle(-1 - n)
        cycles, began = 0, time.monotonic()
        while time.monotonic() - began < SECONDS:
            cycle(cycles)
            cycles += 1
        print(cycles / (time.monotonic() - began))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
