"""The built nod, which NOD_TEST_BINARY names, with a test as the owner at its terminal."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import pytest

T = TypeVar("T")

PATIENCE = 45


def eventually(find: Callable[[], T | None]) -> T:
    give_up = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.02)
    return found


class Nod:
    def __init__(self, home: Path) -> None:
        self.binary = os.environ["NOD_TEST_BINARY"]
        self.home = home
        self.data = home / "data"
        self.env = {"HOME": str(home), "NOD_DATA_DIR": str(self.data), "PATH": os.environ["PATH"]}
        self.threads = ThreadPoolExecutor(8)
        self.process: subprocess.Popen[str] | None = None

    def start(self, *rules: str, more: str = "") -> None:
        settings = self.home / "nod.yaml"
        settings.write_text(f"listen: 127.0.0.1:0\ncard: {{ttl: {PATIENCE}s}}\nrules: [{', '.join(rules)}]\n{more}")
        (self.data / "address").unlink(missing_ok=True)
        with (self.home / "screen").open("w") as screen:
            command = [self.binary, "serve", "--config", str(settings)]
            self.process = subprocess.Popen(
                command, env=self.env, stdin=subprocess.PIPE, stdout=screen, stderr=screen, text=True
            )
        eventually((self.data / "address").exists)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def screen(self) -> str:
        return (self.home / "screen").read_text()

    def cards(self) -> dict[str, str]:
        """Return the text of each card that was shown, by its number."""
        return dict(re.findall(r"── Card (\d+)[^\n]*\n(.*?)Type a code", self.screen(), re.DOTALL))

    def card(self, *parts: str) -> str:
        """Wait for an open card that shows these texts, and return its number."""

        def find() -> str | None:
            shown = (n for n, text in self.cards().items() if all(part in text for part in parts))
            return next((n for n in shown if not self.has_ended(n)), None)

        return eventually(find)

    def has_ended(self, card: str) -> bool:
        return f"Card {card}: " in self.screen()

    def answer(self, card: str, line: str) -> None:
        assert self.process and self.process.stdin
        print(line, file=self.process.stdin, flush=True)
        eventually(lambda: self.has_ended(card))

    def allow(self, *parts: str) -> None:
        """Press a card's first button."""
        card = self.card(*parts)
        self.answer(card, f"{card}a")

    def deny(self, *parts: str) -> None:
        card = self.card(*parts)
        self.answer(card, f"#{card} no, ask Kim")

    def meanwhile(self, work: Callable[[], T]) -> Future[T]:
        return self.threads.submit(work)

    def audit(self, session: str) -> str:
        command = [self.binary, "audit", "--session", session, "--json"]
        return subprocess.run(command, env=self.env, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def nod(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Nod]:
    """Return a nod that has yet to be started, and that the package finds by itself."""
    server = Nod(tmp_path)
    monkeypatch.setenv("NOD_DATA_DIR", str(server.data))
    for name in ("NOD_URL", "NOD_API_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    yield server
    server.threads.shutdown()  # After a failure, a call that still waits would find the next test's nod.
    server.kill()
    if (tmp_path / "screen").exists():
        print(server.screen())


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"
