"""A session that keeps a copy of what it tells nod."""

from nod_gate import Call, Session
from nod_gate._session import Speaker


class Overheard(Session):
    def __init__(self) -> None:
        super().__init__()
        self.heard: list[str] = []

    def said(self, speaker: Speaker, text: str, *, id: str | None = None) -> None:
        if text:
            self.heard.append(f"{speaker}: {text}")
        super().said(speaker, text, id=id)

    def returned(
        self, call: Call, result: object, *, allowed_as: str = "", failed: bool = False, id: str | None = None
    ) -> None:
        self.heard.append(f"{call.tool}: {result}")
        super().returned(call, result, allowed_as=allowed_as, failed=failed, id=id)
