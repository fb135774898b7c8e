"""Waiver files."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import read_text, write_atomically
from ..metrics.table import CEILINGS, FLOORS
from ..settings import Settings
from ..settings.documents import parse_toml, validate

# A comment directly above a header belongs to that waiver.
_HEADER = re.compile(r"^(?=(?:[ \t]*#.*\n)*[ \t]*\[\[\s*waiver\s*\]\])(?:[ \t]*#.*\n)*.*", re.MULTILINE)


@dataclass(frozen=True)
class Waiver:
    """`spans` maps a metric to its `from` and `to`. `file` is a name within the waivers folder."""

    surface: str
    reason: str
    spans: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    drops: tuple[str, ...] = ()
    redefined: bool = False
    removed: bool = False
    renamed_to: str | None = None
    variant: str | None = None
    file: str = ""

    @property
    def identity(self) -> tuple[object, ...]:
        """What makes it the same waiver in another commit: its file's name and its figures, but not its reason."""
        figures = (frozenset(self.spans.items()), frozenset(self.drops), self.redefined, self.removed, self.renamed_to)
        return (self.file, self.surface, self.variant, *figures)

    def table(self) -> dict[str, Any]:
        """Return the waiver as its file holds it."""
        table: dict[str, Any] = {"surface": self.surface, "reason": self.reason, "variant": self.variant}
        table |= {metric: {"from": start, "to": end} for metric, (start, end) in self.spans.items()}
        table |= {"drops": list(self.drops), "redefined": self.redefined, "removed": self.removed}
        return {key: value for key, value in (table | {"renamed_to": self.renamed_to}).items() if value}


def parse_waivers(text: str, file: str, source: str, *, trusted: bool = False) -> list[Waiver]:
    """Parse one file. A `trusted` one, which the base holds, has passed review and is not validated again."""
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
            found.update(waiver.identity for waiver in parse_waivers(text, file, file, trusted=True))
        except InputError:
            continue  # A broken file allowed nothing there, and the change that mends it must be able to pass.
    return frozenset(found)


def render_waivers(waivers: Iterable[Waiver]) -> str:
    import tomli_w

    blocks = []
    for waiver in waivers:
        lines = ["[[waiver]]\n"]
        for key, value in waiver.table().items():
            # tomli-w would give each span a header of its own, where a reviewer wants one line.
            inline = key in waiver.spans and f"{key} = {{ from = {value['from']}, to = {value['to']} }}\n"
            lines.append(inline or tomli_w.dumps({key: value}))
        blocks.append("".join(lines))
    return "\n".join(blocks)


def delete_waivers(folder: Path, doomed: Collection[Waiver]) -> None:
    """Take waivers out of their files, and delete each file that is left with none."""
    gone = {waiver.identity for waiver in doomed}
    for file in sorted({waiver.file for waiver in doomed}):
        text = read_text(folder / file)
        waivers = parse_waivers(text, file, file, trusted=True)
        kept = [waiver for waiver in waivers if waiver.identity not in gone]
        if not kept:
            (folder / file).unlink()
            continue
        # Cut the text where its headers map onto the waivers, which keeps people's comments.
        starts = [match.start() for match in _HEADER.finditer(text)]
        if len(starts) == len(waivers):
            blocks = zip(waivers, starts, [*starts[1:], len(text)], strict=True)
            text = text[: starts[0]] + "".join(text[a:b] for waiver, a, b in blocks if waiver.identity not in gone)
        else:
            text = render_waivers(kept)
        write_atomically(folder / file, text.encode())


def _waiver(table: Mapping[str, Any], file: str) -> Waiver:
    metrics = (metric for metric in (*CEILINGS, *FLOORS) if metric in table)
    return Waiver(
        surface=table["surface"],
        reason=table["reason"],
        spans={metric: (int(table[metric]["from"]), int(table[metric]["to"])) for metric in metrics},
        drops=tuple(table.get("drops", ())),
        redefined=table.get("redefined", False),
        removed=table.get("removed", False),
        renamed_to=table.get("renamed_to"),
        variant=table.get("variant"),
        file=file,
    )
