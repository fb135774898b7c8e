"""What an agent is shown, whatever kind of object carried it.

The records that every check makes are msgspec structs: a frozen dataclass takes several times as long to build.
"""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from .server_values import ListKind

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
    """An output, ready to measure. `failed` is None where the value cannot tell whether it is an error."""

    parts: tuple[Part, ...]
    kind: Kind = "output"
    failed: bool | None = None
    media: int = 0
    #: Set for one of a server's lists, which is then held item by item.
    list_kind: ListKind | None = None
    #: For context files: what the baseline holds of each besides its size, by name. It may name lazy files too.
    file_facts: Mapping[str, Mapping[str, Any]] = {}
    #: Whether its text is committed for review unless the user says otherwise.
    is_public: bool = False
    #: Set for the result of a tool that declares an `outputSchema`, and still sent no `structuredContent`.
    lacks_structured: bool = False
    #: The same output as version 1 of the baseline read it, where that differs.
    version_1: "Sample | None" = None

    @property
    def has_default_floors(self) -> bool:
        """Whether refs, hints and fields are looked for. Tool lists and context files have floors of their own."""
        return self.kind not in ("tools", "files")

    @property
    def has_parts(self) -> bool:
        """Whether the baseline holds it tool by tool, or file by file."""
        return self.list_kind is not None or self.kind == "files"

    @classmethod
    def of_text(cls, text: str, *, failed: bool | None = None) -> "Sample":
        """Return the sample of a text. `failed` says whether it is an error, if that is known."""
        return cls((Part(text),), failed=failed)

    @classmethod
    def of_json(cls, value: object, *, failed: bool | None = None) -> "Sample":
        """Return the sample of a value that is sent as compact JSON. `failed` is as for `of_text`."""
        return cls((Part(value, is_json=True),), failed=failed)
