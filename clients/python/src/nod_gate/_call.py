"""A tool call, and how its arguments become JSON."""

import dataclasses
import enum
import json
from collections.abc import Mapping
from dataclasses import dataclass, field

NOT_RUN = "Not run: "
TEXT_PARTS = ("text", "input_text", "output_text")


class Refused(Exception):
    """The call must not run. The text is for the model.

    reason is the API's, such as "denied" or "expired", or "error" if nod could not be asked.
    """

    def __init__(self, message: str, reason: str = "error") -> None:
        super().__init__(NOT_RUN + message)
        self.reason = reason


@dataclass(frozen=True)
class Call:
    """A tool call, with the fields of the HTTP API.

    tool is one of your own, "refund" or "stripe.refund". With fixed, it is one of the names whose
    arguments nod knows, such as "shell". args may be the JSON text that a model wrote.
    """

    tool: str
    args: Mapping[str, object] | str = field(default_factory=dict)
    description: str = ""
    read_only: bool = False
    destructive: bool = False
    own_state: bool = False
    subagent: bool = False
    fixed: bool = False
    cwd: str = ""
    links: Mapping[str, str] = field(default_factory=dict)

    def arguments(self) -> dict[str, object]:
        """Return a copy of the arguments as plain JSON values."""
        try:
            value = _parse(self.args) if isinstance(self.args, str) else dict(self.args)
            return dict(json.loads(json.dumps(value, default=_plain, allow_nan=False)))
        except (TypeError, ValueError, RecursionError) as error:
            raise Refused(f"its arguments cannot be shown as JSON: {error}") from error


def _parse(text: str) -> object:
    try:
        value = json.loads(text.strip() or "{}")
    except ValueError:
        return {"input": text}
    return value if isinstance(value, dict) else {"input": text}


def _plain(value: object) -> object:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    return str(value)


def text_of(value: object) -> str:
    """Return a result or a message's content as text, with any records in it as JSON."""
    if isinstance(value, str):
        return value
    parts = value if isinstance(value, list) else []
    texts = [part.get("text") for part in parts if isinstance(part, dict) and part.get("type") in TEXT_PARTS]
    if texts:
        return "\n".join(map(str, texts))
    try:
        plain = json.loads(json.dumps(value, default=_plain))
    except (TypeError, ValueError, RecursionError):
        return str(value)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
