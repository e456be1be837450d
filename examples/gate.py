"""Deletes a file if nod allows it: python3 gate.py FILE

NOD_URL is nod's address, and NOD_API_TOKEN a host token.
"""

import http.client
import json
import os
import sys
import time
import urllib.request
import uuid
from pathlib import Path
from urllib.error import HTTPError


class NotAllowedError(Exception):
    """The call must not run. The text is for the agent."""


def post(body: dict[str, object], retries: int = 2) -> dict[str, object]:
    request = urllib.request.Request(
        os.environ["NOD_URL"].rstrip("/") + "/v1/sessions/example/calls?wait=30s",
        data=json.dumps(body).encode(),
        headers={
            "Authorization": "Bearer " + os.environ["NOD_API_TOKEN"],
            "Content-Type": "application/json",
        },
    )
    try:
        with urllib.request.urlopen(request, timeout=60) as response:
            return dict(json.load(response))
    except (OSError, ValueError, TypeError, http.client.HTTPException) as error:
        if retries == 0:
            why = error.read().decode() if isinstance(error, HTTPError) else error
            raise NotAllowedError(f"nod could not be asked: {why}") from error
    time.sleep(0.5)
    return post(body, retries - 1)


def gate(tool: str, args: dict[str, object]) -> None:
    """Return only when nod has allowed this exact call."""
    body: dict[str, object] = {
        "session": {"title": "example", "on_away": "wait"},
        "id": str(uuid.uuid4()),
        "tool": tool,
        "args": args,
        # The same claim gets the same answer, so a lost reply is safe to ask for again.
        "claim": str(uuid.uuid4()),
        "abandon_after": "90s",
    }
    while (outcome := post(body)).get("status") == "pending":
        print(outcome["message"], file=sys.stderr)
    if outcome.get("status") != "allowed":
        raise NotAllowedError(f"{outcome.get('message')} {outcome.get('note')}")


def delete_file(path: Path) -> None:
    gate("files.delete", {"path": str(path)})
    path.unlink()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        delete_file(Path(sys.argv[1]).absolute())
    except NotAllowedError as refusal:
        sys.exit(f"Not run: {refusal}")
