"""One conversation at nod."""

import asyncio
import contextlib
import functools
import inspect
import json
import threading
import uuid
from collections import deque
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Literal, ParamSpec, Protocol, TypeVar, cast, overload
from urllib.parse import quote

from ._call import Call, Refused, text_of
from ._http import Json, NotFound, Server, poll
from ._links import links_in

P = ParamSpec("P")
R = TypeVar("R")

Speaker = Literal["owner", "agent", "other", "subagent_prompt"]

# These keep a request within the API's limits, whatever JSON escapes.
MAX_TEXT_END = 250_000
MAX_RESULT_ARGS = 50_000
MAX_DESCRIPTION = 8_000


class Decorator(Protocol):
    """Gates a function. A refusal becomes its result."""

    @overload
    def __call__(
        self, function: Callable[P, Coroutine[Any, Any, R]], /
    ) -> Callable[P, Coroutine[Any, Any, R | str]]: ...
    @overload
    def __call__(self, function: Callable[P, R], /) -> Callable[P, R | str]: ...


class Session:
    """One conversation at nod. It is safe to share between threads and tasks.

    name starts the name of each of your tools, as in app.refund. The other options are those of the
    API's sessions, and url and token stand in for NOD_URL and NOD_API_TOKEN.
    """

    def __init__(
        self,
        id: str | None = None,
        *,
        name: str = "app",
        title: str | None = None,
        owner: str | None = None,
        chat: str | None = None,
        workspace: str | None = None,
        on_away: Literal["wait", "reject"] = "wait",
        card_ttl: str | None = None,
        url: str | None = None,
        token: str | None = None,
    ) -> None:
        self.id = id or f"{name}-{uuid.uuid4().hex}"
        self.name = name
        options = {"title": title or name, "owner": owner, "chat": chat, "workspace": workspace}
        options |= {"on_away": on_away, "card_ttl": card_ttl}
        self._options = {key: value for key, value in options.items() if value is not None}
        self._server = Server(url, token)
        self._path = "/v1/sessions/" + quote(self.id, safe="").replace(".", "%2E")
        self._sending = threading.Lock()
        self._opened = False
        self._events: deque[Json] = deque()

    def said(self, speaker: Speaker, text: str, *, id: str | None = None) -> None:
        """Note a message, which goes out before the next call. Only the owner's is consent."""
        if text.strip():
            self._events.append({"id": id or uuid.uuid4().hex, "type": speaker, "text": _clip(text)})

    def returned(
        self, call: Call, result: object, *, allowed_as: str = "", failed: bool = False, id: str | None = None
    ) -> None:
        """Report a call's result. With the id that check returned, a team's audit log says how it ended."""
        event: Json = {"id": id or uuid.uuid4().hex, "type": "result", "tool": self._name(call)}
        event["text"] = _clip(text_of(result))
        with contextlib.suppress(Refused):
            if len(json.dumps(args := call.arguments())) <= MAX_RESULT_ARGS:
                event["args"] = args
        if allowed_as:
            event |= {"call": allowed_as, "failed": failed}
        self._events.append(event)
        if allowed_as:
            # Not a daemon: a program that ends here still sends it.
            threading.Thread(target=self._try_flush, daemon=False).start()

    def _try_flush(self) -> None:
        with contextlib.suppress(Refused):  # The next call tries again.
            self.flush()

    def flush(self) -> None:
        """Send what was noted. What cannot be sent stays, and no call runs before it has gone."""
        with self._sending:
            if not self._opened:
                self._server.request("PUT", self._path, self._options)
                self._opened = True
            while self._events:
                self._server.request("POST", self._path + "/events", self._events[0])
                self._events.popleft()

    def check(self, call: Call, *, cancel: threading.Event | None = None) -> str:
        """Return the call's id at nod only if it may run, once. Otherwise raise Refused."""
        args = call.arguments()
        body: Json = {"tool": self._name(call), "args": args, "claim": uuid.uuid4().hex, "abandon_after": "90s"}
        links = self._links(call, args)
        details = {
            "description": _clean(call.description[:MAX_DESCRIPTION]),
            "read_only": call.read_only,
            "destructive": call.destructive,
            "own_state": call.own_state,
            "subagent": call.subagent,
            "cwd": call.cwd,
            "links": links,
            "unchecked": links is None,
        }
        outcome = self._await("calls", body | {key: value for key, value in details.items() if value}, cancel)
        if outcome.get("status") != "allowed" or "id" not in outcome:
            raise _refusal(outcome)
        if call.arguments() != args:
            raise Refused("its arguments changed while it waited")
        return str(outcome["id"])

    def _links(self, call: Call, args: Json) -> dict[str, str] | None:
        command, workspace = args.get("command"), self._options.get("workspace")
        if call.links or not (call.fixed and workspace and isinstance(command, str)):
            return dict(call.links)
        return links_in(command, workspace, call.cwd)

    async def acheck(self, call: Call) -> str:
        """Do as check does. If the task is cancelled, the card is withdrawn."""
        return await _in_thread(lambda cancel: self.check(call, cancel=cancel))

    def ask(self, question: str, options: Sequence[str], *, cancel: threading.Event | None = None) -> str | None:
        """Return the option that the owner picks on a card, or None if it expires. The pick is consent."""
        answer = self._await("questions", {"question": question, "options": list(options)}, cancel)
        return str(answer["selected"]) if answer.get("status") == "answered" else None

    async def aask(self, question: str, options: Sequence[str]) -> str | None:
        """Do as ask does. If the task is cancelled, the card is withdrawn."""
        return await _in_thread(lambda cancel: self.ask(question, options, cancel=cancel))

    def tool(self, name: str | None = None, *, read_only: bool = False, destructive: bool = False) -> Decorator:
        """Return a decorator that gates a function, sync or async, and reports its results."""
        if callable(name):
            raise TypeError("write @session.tool(), with the parentheses")

        def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
            described = Call(name or function.__name__, {}, inspect.getdoc(function) or "", read_only, destructive)
            return self._gated(function, described)

        return cast(Decorator, decorate)

    def _gated(self, function: Callable[..., Any], described: Call) -> Callable[..., Any]:
        signature = inspect.signature(function)
        receiver = _receiver(function)

        def call_with(args: Sequence[object], kwargs: Mapping[str, object]) -> Call:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            shown = {key: value for key, value in bound.arguments.items() if key != receiver}
            return replace(described, args=shown)

        @contextlib.contextmanager
        def reporting_failure(call: Call, allowed_as: str) -> Iterator[None]:
            try:
                yield
            except Exception as error:
                self.returned(call, repr(error), allowed_as=allowed_as, failed=True)
                raise

        @functools.wraps(function)
        def run(*args: object, **kwargs: object) -> object:
            call = call_with(args, kwargs)
            try:
                allowed_as = self.check(call)
            except Refused as refusal:
                return str(refusal)
            with reporting_failure(call, allowed_as):
                result = function(*args, **kwargs)
            self.returned(call, result, allowed_as=allowed_as)
            return result

        @functools.wraps(function)
        async def arun(*args: object, **kwargs: object) -> object:
            call = call_with(args, kwargs)
            try:
                allowed_as = await self.acheck(call)
            except Refused as refusal:
                return str(refusal)
            with reporting_failure(call, allowed_as):
                result = await function(*args, **kwargs)
            self.returned(call, result, allowed_as=allowed_as)
            return result

        return arun if inspect.iscoroutinefunction(function) else run

    def _name(self, call: Call) -> str:
        """Keep a tool that happens to be called "read" or "task" from passing for nod's own."""
        return call.tool if call.fixed or "." in call.tool else f"{self.name}.{call.tool}"

    def _await(self, route: str, body: Json, cancel: threading.Event | None) -> Json:
        id = uuid.uuid4().hex  # Never the model's: some number every call call_0.
        posted = False

        def post(wait: int) -> Json:
            nonlocal posted
            if not posted:
                self.flush()
            posted = True
            return self._server.request("POST", f"{self._path}/{route}?wait={wait}s", body | {"id": id})

        def post_reopening(wait: int) -> Json:
            nonlocal posted
            try:
                return post(wait)
            except NotFound:  # nod drops a session that has long been idle.
                self._opened = posted = False
                return post(wait)

        try:
            return poll(post_reopening, (cancel or threading.Event()).is_set)
        except BaseException:
            if posted:
                with contextlib.suppress(Refused):  # The card is then abandoned, or expires.
                    self._server.request("DELETE", f"{self._path}/{route}/{id}")
            raise


async def _in_thread(wait: Callable[[threading.Event], R]) -> R:
    """Wait in a thread of its own: a card can take hours, and the loop's pool is small."""
    cancel = threading.Event()
    thread = ThreadPoolExecutor(1)
    try:
        return await asyncio.get_running_loop().run_in_executor(thread, wait, cancel)
    finally:
        cancel.set()
        thread.shutdown(wait=False)


def _receiver(function: Callable[..., Any]) -> str | None:
    """Return the name of a method's own object. Elsewhere, cls is an argument like any other."""
    scope = getattr(function, "__qualname__", "").rpartition(".")[0]
    in_class = scope and not scope.endswith("<locals>")
    first = next(iter(inspect.signature(function).parameters), None)
    return first if in_class and first in ("self", "cls") else None


def _refusal(outcome: Json) -> Refused:
    message = str(outcome.get("message") or "the server's answer is not nod's: check NOD_URL")
    note = str(outcome.get("note") or "")
    if note not in message:
        message += f" The owner's note: {note}"
    return Refused(message, str(outcome.get("reason") or "error"))


def _clean(text: str) -> str:
    return text.encode(errors="replace").decode()


def _clip(text: str) -> str:
    if len(text) > 2 * MAX_TEXT_END:
        text = text[:MAX_TEXT_END] + "\n…\n" + text[-MAX_TEXT_END:]
    return _clean(text)
