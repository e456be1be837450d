"""A server on the official Python SDK, whose tool asks for more input: trips.py JOURNAL [PORT]"""

import sys
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import MCPServer
from mcp.server.mcpserver import Context

server = MCPServer("trips", instructions="Book with care.")


@server.tool()
def book(city: str, context: Context[Any, Any]) -> str | types.InputRequiredResult:
    """Book a trip."""
    if not context.input_responses:
        form = types.ElicitRequestFormParams(message="Sure?", requested_schema={"type": "object", "properties": {}})
        return types.InputRequiredResult(input_requests={"sure": types.ElicitRequest(params=form)}, request_state="1")
    with Path(sys.argv[1]).open("a") as journal:
        print(city, file=journal)
    return f"Booked {city}"


if len(sys.argv) > 2:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
