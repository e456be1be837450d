"""Requests to nod's HTTP API."""

import http.client
import ipaddress
import json
import os
import sys
import time
import urllib.request
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit

from ._call import Refused

Json = dict[str, object]

MAX_BODY_BYTES = 4 << 20
POLL_SECONDS = 2  # A cancelled wait ends, and its card goes, within this time.
ANSWER_SECONDS = 20
RETRY_SECONDS = 0.25
FIRST_OUTAGE_SECONDS = 1
OUTAGE_SECONDS = 60  # How long nod may be gone while a card waits.


class Unreachable(Refused):
    """A failure that may pass, as while nod restarts."""

    def __init__(self, cause: object) -> None:
        super().__init__(f"nod could not be asked: {cause}")


class NotFound(Refused):
    """nod does not have the session."""


class Server:
    """nod, found as `nod run` finds it: afresh for each request, since a restart may change the port."""

    def __init__(self, url: str | None, token: str | None) -> None:
        self._url = (url or os.environ.get("NOD_URL", "")).strip().rstrip("/")
        self._token = (token or os.environ.get("NOD_API_TOKEN", "")).strip()

    def _find(self) -> tuple[str, str]:
        if self._url and self._token:
            return self._url, self._token
        folder = _data_folder()
        try:
            local = (folder / "address").read_text().strip()
        except OSError as error:
            advice = "start `nod serve`, or set NOD_URL and NOD_API_TOKEN"
            raise Unreachable(f"no server has left its address in {folder}; {advice}") from error
        if self._token:
            return local, self._token
        if self._url and not _same_server(self._url, local):
            raise Refused("NOD_URL is not the local server, so NOD_API_TOKEN must be set too")
        return local, (folder / "host.token").read_text().strip()

    def request(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Json:
        """Return the body of a 200. Anything else raises Refused."""
        try:
            base, token = self._find()
            if not (base.startswith(("http://", "https://")) and token.isprintable()):
                raise Refused("NOD_URL must start with http:// or https://, and NOD_API_TOKEN must be one line")
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            data = None if body is None else json.dumps(body, ensure_ascii=False).encode()
            if data and len(data) > MAX_BODY_BYTES:  # nod would hang up before it could say so.
                raise Refused("it is over nod's limit of 4 MiB")
            request = urllib.request.Request(base + path, data, headers, method=method)
            with _opener(base).open(request, timeout=ANSWER_SECONDS) as response:
                answer = json.load(response)
                if response.status != 200 or not isinstance(answer, dict):
                    raise ValueError("the answer is not nod's")
                return answer
        except HTTPError as error:
            raise _failure(error) from error
        except (OSError, http.client.HTTPException) as error:
            raise Unreachable(error) from error
        except ValueError as error:
            raise Refused(f"nod could not be asked: {error}") from error


def poll(post: Callable[[int], Json], stopped: Callable[[], bool]) -> Json:
    """Repeat post, which takes the seconds to wait, until its answer is no longer pending."""
    give_up = time.monotonic() + FIRST_OUTAGE_SECONDS
    wait = 0
    while not stopped():
        try:
            answer = post(wait)
        except Unreachable:
            if time.monotonic() > give_up:
                raise
            time.sleep(RETRY_SECONDS)
            continue
        if answer.get("status") != "pending" and not stopped():
            return answer
        give_up = time.monotonic() + OUTAGE_SECONDS
        wait = POLL_SECONDS
        time.sleep(0.02)  # A server that is stopping answers at once.
    raise Refused("the call was cancelled", "cancelled")


def _failure(error: HTTPError) -> Refused:
    try:
        with error:
            message = str(json.load(error)["error"]["message"])
    except (OSError, ValueError, LookupError, TypeError, http.client.HTTPException):
        message = f"the server answered with status {error.code}, and not as nod does: check NOD_URL"
    if error.code >= 500:
        return Unreachable(message)
    return NotFound(message) if error.code == 404 else Refused(message)


def _opener(base: str) -> urllib.request.OpenerDirector:
    """Return an opener that follows no redirect, so that the token goes nowhere else."""
    opener = urllib.request.OpenerDirector()
    if not _is_local(base):
        opener.add_handler(urllib.request.ProxyHandler())
    secure = base.startswith("https://")
    opener.add_handler(urllib.request.HTTPSHandler() if secure else urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPErrorProcessor())
    opener.add_handler(urllib.request.HTTPDefaultErrorHandler())
    return opener


def _data_folder() -> Path:
    # Never a relative one: an agent can write to the current folder.
    if named := os.environ.get("NOD_DATA_DIR"):
        folder = Path(named).expanduser()
        if not folder.is_absolute():
            raise Refused("NOD_DATA_DIR must be a full path")
        return folder
    state = Path(os.environ.get("XDG_STATE_HOME", ""))
    if state.is_absolute():
        return state / "nod"
    return Path.home() / ("Library/Application Support/nod" if sys.platform == "darwin" else ".local/state/nod")


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".") == "localhost"
    return address.is_loopback or address.is_unspecified


def _same_server(a: str, b: str) -> bool:
    return a == b or (_is_local(a) and _is_local(b) and urlsplit(a).port == urlsplit(b).port)
