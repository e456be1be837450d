"""What the frameworks' adapters share: reading a history, and knowing a subagent."""

import contextlib
import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

from ._call import NOT_RUN, TEXT_PARTS, Call, text_of
from ._session import Session


@dataclass(frozen=True)
class Turn:
    """A message of a history. One of role "other" is in the user's role, but someone else wrote it."""

    role: Literal["user", "other", "agent", "result"]
    text: str

    def key(self) -> str:
        """Name it by its text, since frameworks give a message a new id each time that it is passed in."""
        kind = "user" if self.role == "other" else self.role
        return hashlib.sha256(f"{kind} {self.text}".encode(errors="replace")).hexdigest()[:32]


class Conversation:
    """Reports each message to a session once, however often a framework shows it."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._lock = threading.Lock()
        self._seen: set[str] = set()

    def own_tool(self, name: str) -> str:
        """Return the name that a tool of the app's has in rules, whatever it is called."""
        return f"{self.session.name}.{name}"

    def begin(self, history: Sequence[Turn]) -> None:
        """Report what a run starts from. The user's messages at its end are new."""
        first_new = len(history)
        while first_new > 0 and history[first_new - 1].role in ("user", "other"):
            first_new -= 1
        refusals = [i for i, turn in enumerate(history) if turn.role == "result" and turn.text.startswith(NOT_RUN)]
        for i, turn in enumerate(history):
            # Words from before a refusal must not come back as consent in a session that never saw it.
            overruled = bool(refusals) and i < refusals[-1]
            # Frameworks put what a tool returned, such as an image, into a user's message.
            injected = 0 < i < len(history) - 1 and history[i - 1].role == "result"
            if turn.role == "user" and (overruled or injected):
                turn = Turn("other", turn.text)
            self.report(turn, new=i >= first_new)

    def go_on(self, history: Sequence[Turn]) -> None:
        """Report what has appeared in the user's role during a run. A tool or the app put it there."""
        for turn in history:
            if turn.role in ("user", "other"):
                self.report(Turn("other", turn.text))

    def report(self, turn: Turn, *, new: bool = False) -> None:
        """Report a message unless it was seen. A new one counts even if it repeats an old one."""
        with self._lock:
            key = turn.key()
            seen = key in self._seen
            self._seen.add(key)
            id = None if seen else key  # With its key, nod knows it after the app restarts too.
            if seen and not new:
                return
            if turn.role == "result":
                self.session.returned(Call("earlier_tool"), turn.text, id=id)
            else:
                self.session.said("owner" if turn.role == "user" else turn.role, turn.text, id=id)

    def returned(self, call: Call, result: object, allowed_as: str, *, failed: bool = False) -> None:
        text = text_of(result)
        self._seen.add(Turn("result", text).key())
        self.session.returned(call, text, allowed_as=allowed_as, failed=failed)

    @contextlib.contextmanager
    def running(self, call: Call, allowed_as: str) -> Iterator[None]:
        """Mark whatever an allowed call starts as a subagent, and report it if it fails."""
        if call.fixed and call.tool == "task":
            self.session.said("subagent_prompt", str(call.arguments().get("prompt", "")))
        token = inside_tool.set(self)
        try:
            yield
        except Exception as error:
            self.returned(call, repr(error), allowed_as, failed=True)
            raise
        finally:
            inside_tool.reset(token)


inside_tool: ContextVar[Conversation | None] = ContextVar("nod_inside_tool", default=None)


def spoken(content: object) -> str:
    """Return the text of a message, without its images, files and reasoning."""
    if isinstance(content, str):
        return content
    texts = []
    for part in content if isinstance(content, list) else []:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, dict) and part.get("type") in TEXT_PARTS:
            texts.append(str(part.get("text", "")))
    return "\n".join(texts)
