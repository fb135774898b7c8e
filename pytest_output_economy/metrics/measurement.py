"""The figures of one output."""

from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from msgspec import Struct

from .definition import Definition
from .sample import Kind, Part
from .server_values import ListKind
from .table import figures_of


class View(TypedDict, total=False):
    """The floors of an output, as one kind of host shows it."""

    refs: int
    hints: int
    keeps: list[str]
    #: The names of the fields that hold a value, and of the labels that may stand in for one.
    fields: list[str]
    labels: list[str]
    #: The flags and subcommands of a help text.
    help: list[str]
    #: The number of distinct words.
    words: int
    reads_as_error: bool


class Floors(Struct, frozen=True):
    """What an output says, as opposed to how large it is. `Measurement` explains the fields."""

    handles: tuple[str, ...]
    hints: int
    keeps: tuple[str, ...]
    missing: tuple[str, ...]
    #: The keeps that bear a recovery field's name while only a `keep` selector found them.
    selector_only_keeps: tuple[str, ...]
    #: `text`, and `structured` for an MCP result that has that content. A surface that has parts has no view.
    views: Mapping[str, View]
    #: Some of the same figures, as version 1 of the baseline counted them.
    version_1: Mapping[str, Any]


class LazyFloors:
    """The floors, or a function that reads them when they are first asked for."""

    def __init__(self, floors: Floors | Callable[[], Floors]) -> None:
        self._floors = floors

    def get(self) -> Floors:
        if not isinstance(self._floors, Floors):
            self._floors = self._floors()
        return self._floors

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LazyFloors) and self.get() == other.get()


class Measurement(Struct, frozen=True):
    """What `check` and `measure` return."""

    bytes: int
    lines: int
    media: int
    #: The measured text: normalised and scrubbed.
    text: str
    #: Bytes by JSON path, tool, stream or file.
    shape: Mapping[str, int]
    #: `text` piece by piece; the content of each is text.
    parts: tuple[Part, ...]
    kind: Kind
    #: Whether the output is an error, or None where the value cannot tell.
    failed: bool | None
    definition: Definition
    lazy_floors: LazyFloors
    #: For a list or a context: what the baseline holds of each tool or file.
    part_facts: dict[str, dict[str, Any]] | None
    list_kind: ListKind | None
    #: Whether a tool that declares an `outputSchema` sent no `structuredContent`.
    lacks_structured: bool
    #: Exact, or None where no tokenizer is set.
    tokens: int | None = None
    #: The name of the tokenizer that counted them.
    tokenizer: str | None = None

    @property
    def floors(self) -> Floors:
        return self.lazy_floors.get()

    @property
    def handles(self) -> tuple[str, ...]:
        """The refs themselves, as the output first wrote each."""
        return self.floors.handles

    @property
    def refs(self) -> int:
        """The number of distinct refs."""
        return len(self.handles)

    @property
    def hints(self) -> int:
        """The number of hints."""
        return self.floors.hints

    @property
    def keeps(self) -> tuple[str, ...]:
        """The names of the facts that are present, sorted."""
        return self.floors.keeps

    @property
    def missing(self) -> tuple[str, ...]:
        """The keys of `keep` that did not match."""
        return self.floors.missing

    @property
    def shown_text(self) -> str:
        """The text as a model reads it: a command's streams run on into each other, and blocks each start a line."""
        return self.text if self.kind == "command" else "\n".join(part.content for part in self.parts)

    def __repr__(self) -> str:
        figures = "".join(f"{name}={figure}, " for name, figure in figures_of(self).items())
        return f"Measurement({figures}keeps={self.keeps!r})"
