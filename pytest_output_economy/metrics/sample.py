"""What an agent is shown, whatever kind of object carried it.

The records that every check makes are msgspec structs: a frozen dataclass takes several times as long to build.
"""

from typing import Any, Literal

from msgspec import Struct

Kind = Literal["output", "command", "result", "tools", "files"]


class Part(Struct, frozen=True):
    """One piece of an output: text, or a value that is sent as compact JSON.

    `label` names the piece in the shape. `channel` is set where hosts differ in what they show the model.
    """

    content: Any
    is_json: bool = False
    label: str = ""
    channel: str = ""


class Sample(Struct, frozen=True):
    """An output, ready to measure. `failed` is None where the value cannot tell whether it is an error.

    The default refs, hints and keeps apply to every kind but a tool list (`tools`) and context `files`.
    """

    parts: tuple[Part, ...]
    kind: Kind = "output"
    failed: bool | None = None
    media: int = 0

    @classmethod
    def of_text(cls, text: str, *, failed: bool | None = None) -> "Sample":
        return cls((Part(text),), failed=failed)

    @classmethod
    def of_json(cls, value: object, *, failed: bool | None = None) -> "Sample":
        return cls((Part(value, is_json=True),), failed=failed)
