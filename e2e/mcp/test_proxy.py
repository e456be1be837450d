"""nod mcp between the official Python client and real servers. NOD_TEST_NPM names the folder that has them."""

import asyncio
import contextlib
import json
import os
import re
import socket
import subprocess
import sys
from collections.abc import Awaitable, Iterator
from pathlib import Path
from typing import Any

import pytest
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.sse import sse_client
from nod_server import Nod, eventually

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore:.*deprecated")]

SERVERS = Path(os.environ["NOD_TEST_NPM"], "node_modules/@modelcontextprotocol")
EVERYTHING = ["node", str(SERVERS / "server-everything/dist/index.js")]
FILESYSTEM = ["node", str(SERVERS / "server-filesystem/dist/index.js")]
TRIPS = [sys.executable, str(Path(__file__).with_name("trips.py"))]

# The servers are given only a port, and would listen on every address.
ON_LOOPBACK = (
    "data:text/javascript,import {Server} from 'node:net'; const listen = Server.prototype.listen;"
    "Server.prototype.listen = function (port, then) { return listen.call(this, port, '127.0.0.1', then) }"
)


def started(nod: Nod, *argv: str) -> StdioServerParameters:
    return StdioServerParameters(command=argv[0], args=list(argv[1:]), env=nod.env)


def proxy(nod: Nod, *flags: str) -> StdioServerParameters:
    return started(nod, nod.binary, "mcp", "--name", "far", *flags)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def listening(port: int, *argv: str) -> Iterator[None]:
    def accepts() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(argv, env={"PATH": os.environ["PATH"], "PORT": str(port)}) as server:
        try:
            eventually(accepts)
            yield
        finally:
            server.kill()


async def sample(context: object, params: types.CreateMessageRequestParams) -> types.CreateMessageResult:
    return types.CreateMessageResult(role="assistant", model="m", content=types.TextContent(text=str(params.messages)))


async def elicit(context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
    return types.ElicitResult(action="accept", content={"name": "Ana"})


async def roots(context: object) -> types.ListRootsResult:
    return types.ListRootsResult.model_validate({"roots": [{"uri": "file:///srv", "name": "srv"}]})


CALLS: list[tuple[str, dict[str, Any]]] = [
    ("echo", {"message": "<é> \u2028 😀"}),
    ("get-sum", {"a": 1.5, "b": "wrong"}),
    ("get-tiny-image", {}),
    ("get-annotated-message", {"messageType": "error", "includeImage": True}),
    ("get-resource-links", {"count": 3}),
    ("get-structured-content", {"location": "Chicago"}),
    ("trigger-long-running-operation", {"duration": 0.6, "steps": 3}),
    ("trigger-sampling-request", {"prompt": "Hello"}),
    ("trigger-elicitation-request", {}),
    ("get-roots-list", {}),
    ("no-such-tool", {}),
]


async def tour(server: Any) -> list[object]:  # noqa: ANN401  # The client takes many kinds.
    """Return all that a client sees of server-everything."""
    seen: list[object] = []
    logged = asyncio.Event()

    async def note(request: Awaitable[types.Result]) -> None:
        try:
            seen.append(re.sub(r"\d+:\d+:\d+", "TIME", (await request).model_dump_json()))
        except MCPError as error:
            seen.append(error.error)

    async def progress(progress: float, total: float | None, message: str | None) -> None:
        if progress != total:  # The last one races the result.
            seen.append((progress, total, message))

    async def log(params: types.LoggingMessageNotificationParams) -> None:
        logged.set()

    async with Client(
        server, sampling_callback=sample, elicitation_callback=elicit, list_roots_callback=roots, logging_callback=log
    ) as client:
        await asyncio.wait_for(logged.wait(), 30)  # Outside any request, it asks for the roots and logs them.
        seen += [client.protocol_version, client.server_info, client.server_capabilities, client.instructions]
        seen += [tool for tool in (await client.list_tools()).tools if tool.name != "ask_owner"]
        for name, args in CALLS:
            await note(client.call_tool(name, args, progress_callback=progress))
        await note(client.list_resources())
        await note(client.list_resource_templates())
        await note(client.read_resource("demo://resource/dynamic/text/1"))
        await note(client.read_resource("demo://absent"))
        await note(client.list_prompts())
        await note(client.get_prompt("args-prompt", {"city": "Oslo"}))
        prompt = types.PromptReference(name="completable-prompt")
        await note(client.complete(prompt, {"name": "department", "value": "E"}))
        await note(client.set_logging_level("error"))
    assert all(text in str(seen) for text in ("image/png", "Hello", "Ana", "file:///srv", "Engineering", "(1.0, 3.0"))
    return seen


@pytest.mark.parametrize("transport", ["stdio", "streamableHttp", "sse"])
async def test_a_client_sees_the_same_with_nod_in_between(nod: Nod, transport: str) -> None:
    nod.start("{tool: 'far.*', action: allow}")
    if transport == "stdio":
        assert await tour(proxy(nod, "--", *EVERYTHING)) == await tour(started(nod, *EVERYTHING))
        return
    port = free_port()
    url = f"http://127.0.0.1:{port}/{'sse' if transport == 'sse' else 'mcp'}"
    with listening(port, "node", "--import", ON_LOOPBACK, EVERYTHING[1], transport):
        direct = await tour(sse_client(url) if transport == "sse" else url)
        assert await tour(proxy(nod, "--url", url)) == direct
        from_variable = proxy(nod, "--url-from", "SERVER_URL")
        from_variable.env = (from_variable.env or {}) | {"SERVER_URL": url}
        assert await tour(from_variable) == direct


async def test_a_wrapped_file_server(nod: Nod) -> None:
    nod.start()
    files = nod.home / "files"
    files.mkdir()
    (files / "notes.txt").write_text("marmalade")
    settings = nod.home / "mcp.json"
    settings.write_text(json.dumps({"mcpServers": {"files": {"command": "node", "args": [FILESYSTEM[1], str(files)]}}}))
    await asyncio.to_thread(subprocess.check_call, [nod.binary, "mcp", "wrap", settings], env=nod.env)
    entry = json.loads(settings.read_text())["mcpServers"]["files"]
    entry["args"].insert(1, "--trusted")
    target = files / "new.txt"
    write = {"path": str(target), "content": "jam"}

    async with Client(StdioServerParameters(**entry)) as client:
        assert "marmalade" in str(await client.call_tool("read_text_file", {"path": str(files / "notes.txt")}))

        # The client gives up, the owner allows it later, and the same call runs on that approval.
        with pytest.raises(MCPError):
            await client.call_tool("write_file", write, read_timeout_seconds=1)
        await client.list_tools(cache_mode="bypass")
        await asyncio.to_thread(nod.allow, "files.write_file", "jam")
        assert not target.exists()
        assert not (await client.call_tool("write_file", write)).is_error
        assert target.read_text() == "jam"
        assert len(nod.cards()) == 1

        again = asyncio.create_task(client.call_tool("write_file", write))
        await asyncio.to_thread(nod.deny, "files.write_file")
        assert (await again).is_error
        assert "ask Kim" in str(await again)

        picked = asyncio.create_task(client.call_tool("ask_owner", {"question": "Which?", "options": ["One", "Two"]}))
        await asyncio.to_thread(nod.allow, "Which?")
        assert "The owner picked: One" in str(await picked)

        with pytest.raises(MCPError):
            await client.call_tool("ask_owner", {"question": "Again?", "options": ["A", "B"]}, read_timeout_seconds=1)
        card = await asyncio.to_thread(nod.card, "Again?")
    eventually(lambda: nod.has_ended(card))


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_one_card_covers_a_call_of_2026_that_asks_for_input(nod: Nod, transport: str) -> None:
    nod.start()
    journal, port = nod.home / "journal", free_port()
    with contextlib.ExitStack() as stack:
        flags = ["--", *TRIPS, str(journal)]
        if transport == "http":
            stack.enter_context(listening(port, *TRIPS, str(journal), str(port)))
            flags = ["--url", f"http://127.0.0.1:{port}/mcp"]
        async with Client(proxy(nod, *flags), mode="2026-07-28", elicitation_callback=elicit) as client:
            booked = asyncio.create_task(client.call_tool("book", {"city": "Oslo"}))
            await asyncio.to_thread(nod.allow, "far.book", "Oslo")
            assert "Booked Oslo" in str(await booked)
            refused = asyncio.create_task(client.call_tool("book", {"city": "Rome"}))
            await asyncio.to_thread(nod.deny, "Rome")
            assert (await refused).is_error
    assert journal.read_text() == "Oslo\n"


async def test_a_server_that_restarts_gets_a_new_session(nod: Nod) -> None:
    nod.start("{tool: 'far.*', action: allow}")
    port = free_port()
    server = ["node", "--import", ON_LOOPBACK, EVERYTHING[1], "streamableHttp"]
    async with contextlib.AsyncExitStack() as stack:
        with listening(port, *server):
            client = await stack.enter_async_context(Client(proxy(nod, "--url", f"http://127.0.0.1:{port}/mcp")))
            await client.list_tools()
        with pytest.raises(MCPError, match="did not run"):
            await client.call_tool("echo", {"message": "one"})
        with listening(port, *server):
            assert "Echo: two" in str(await client.call_tool("echo", {"message": "two"}))
