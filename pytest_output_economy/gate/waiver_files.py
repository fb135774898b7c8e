"""Read, write and edit waiver files."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import read_text, write_atomically
from ..metrics.table import WAIVABLE
from ..settings import Settings
from ..settings.documents import parse_toml, validate

# A comment directly above a header belongs to that waiver.
_HEADER = re.compile(r"^(?=(?:[ \t]*#.*\n)*[ \t]*\[\[\s*waiver\s*\]\])(?:[ \t]*#.*\n)*.*", re.MULTILINE)

#: A figure before a change, and after it.
Span = tuple[int, int]


@dataclass(frozen=True)
class Waiver:
    """`spans` maps a metric to its `from` and `to`. `file` is a name within the waivers folder."""

    surface: str
    reason: str
    spans: Mapping[str, Span] = field(default_factory=dict)
    drops: tuple[str, ...] = ()
    redefined: bool = False
    removed: bool = False
    renamed_to: str | None = None
    variant: str | None = None
    file: str = ""
    #: The `from` and `to` of the bytes of each tool or file.
    parts: Mapping[str, Span] = field(default_factory=dict)

    @property
    def identity(self) -> tuple[object, ...]:
        """What makes it the same waiver in another commit: its file's name and its figures, but not its reason."""
        figures = (frozenset(self.spans.items()), frozenset(self.drops), self.redefined, self.removed, self.renamed_to)
        return (self.file, self.surface, self.variant, frozenset(self.parts.items()), *figures)

    def table(self) -> dict[str, Any]:
        """Return the waiver as its file holds it, without the keys that are not set."""
        table: dict[str, Any] = {"surface": self.surface, "reason": self.reason, "variant": self.variant}
        table.update(_span_tables(self.spans))
        table["parts"] = _span_tables(self.parts)
        table["drops"] = list(self.drops)
        table["redefined"] = self.redefined
        table["removed"] = self.removed
        table["renamed_to"] = self.renamed_to
        return {key: value for key, value in table.items() if value}


def parse_waivers(text: str, file: str, source: str, *, trusted: bool = False) -> list[Waiver]:
    """Return the waivers in the `text` of one file, or raise InputError.

    `file` is its name within the waivers folder, and `source` names it in errors. A `trusted` file, such as one that
    the base holds, has passed review and is not validated again.
    """
    document = parse_toml(text, source)
    if not trusted:
        validate(document, "waivers", source)
    try:
        return [_waiver(table, file) for table in document.get("waiver", ())]
    except (KeyError, TypeError, ValueError, AttributeError):
        validate(document, "waivers", source)
        raise InputError(f"{source}: not a waiver file.") from None


def read_waivers(settings: Settings, at_base: Mapping[str, str]) -> list[Waiver]:
    """Return the waivers in the project's folder, of every variant. `at_base` has the base's files, by name."""
    waivers = []
    for path in sorted((settings.root / settings.waivers).glob("*.toml")):
        source = f"{settings.waivers}/{path.name}"
        text = read_text(path, source)
        waivers += parse_waivers(text, path.name, source, trusted=at_base.get(path.name) == text)
    return waivers


def identities(files: Mapping[str, str]) -> frozenset[tuple[object, ...]]:
    """Return the identity of each waiver in some commit's files, which are given by name."""
    found: set[tuple[object, ...]] = set()
    for file, text in files.items():
        try:
            waivers = parse_waivers(text, file, file, trusted=True)
        except InputError:
            continue  # A broken file allowed nothing there, and the change that mends it must be able to pass.
        found.update(waiver.identity for waiver in waivers)
    return frozenset(found)


def render_waivers(waivers: Iterable[Waiver]) -> str:
    """Return the text of a file that holds these waivers."""
    import tomli_w

    def span_line(key: str, span: Span) -> str:
        # tomli-w would give each span a header of its own, where a reviewer wants one line.
        return tomli_w.dumps({key: 0}).removesuffix("0\n") + f"{{ from = {span[0]}, to = {span[1]} }}\n"

    blocks = []
    for waiver in waivers:
        lines = ["[[waiver]]\n"]
        for key, value in waiver.table().items():
            if key in waiver.spans:
                lines.append(span_line(key, waiver.spans[key]))
            elif key == "parts":
                for name, span in waiver.parts.items():
                    lines.append("parts." + span_line(name, span))
            else:
                lines.append(tomli_w.dumps({key: value}))
        blocks.append("".join(lines))
    return "\n".join(blocks)


def delete_waivers(folder: Path, waivers: Collection[Waiver]) -> None:
    """Take waivers out of their files in `folder`, and delete each file that is left with none."""
    edit_waivers(folder, [(waiver, None) for waiver in waivers])


def edit_waivers(folder: Path, edits: Collection[tuple[Waiver, Waiver | None]]) -> None:
    """Edit the files in `folder`. Each of the `edits` is a waiver and its replacement, or None to take it out."""
    replacements = {old.identity: new for old, new in edits}
    files = {old.file for old, _ in edits}
    for file in sorted(files):
        text = read_text(folder / file)
        waivers = parse_waivers(text, file, file, trusted=True)
        edited = [replacements.get(waiver.identity, waiver) for waiver in waivers]
        if any(edited):
            write_atomically(folder / file, _edited_text(text, waivers, edited).encode())
        else:
            (folder / file).unlink()


def _edited_text(text: str, waivers: list[Waiver], edited: list[Waiver | None]) -> str:
    """Edit the text block by block, which keeps people's comments."""
    starts = [match.start() for match in _HEADER.finditer(text)]
    if len(starts) != len(waivers):
        return render_waivers(filter(None, edited))
    blocks = [text[: starts[0]]]
    ends = [*starts[1:], len(text)]
    for old, new, start, end in zip(waivers, edited, starts, ends, strict=True):
        block = text[start:end]
        if new is old:
            blocks.append(block)
        elif new is not None:
            comments = [line for line in block.splitlines(keepends=True) if line.lstrip().startswith("#")]
            blocks += [*comments, render_waivers([new])]
            if end < len(text):
                blocks.append("\n")
    return "".join(blocks)


def _span_tables(spans: Mapping[str, Span]) -> dict[str, dict[str, int]]:
    return {key: {"from": start, "to": end} for key, (start, end) in spans.items()}


def _span(table: Mapping[str, Any]) -> Span:
    return int(table["from"]), int(table["to"])


def _waiver(table: Mapping[str, Any], file: str) -> Waiver:
    return Waiver(
        surface=table["surface"],
        reason=table["reason"],
        spans={metric: _span(table[metric]) for metric in WAIVABLE if metric in table},
        parts={name: _span(span) for name, span in table.get("parts", {}).items()},
        drops=tuple(table.get("drops", ())),
        redefined=table.get("redefined", False),
        removed=table.get("removed", False),
        renamed_to=table.get("renamed_to"),
        variant=table.get("variant"),
        file=file,
    )
