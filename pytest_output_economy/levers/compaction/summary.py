"""Summarise a log that is already masked."""

import io
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from .excerpt import Excerpt
from .failures import Findings
from .layout import lay_out
from .lines import LogLines, blocks_of
from .tools import READERS, LogReader

#: A summary has fewer characters than this, which is what hosts show of a command that failed.
LIMIT = 10_000
# Under this many bytes, a cut that may cost a second call saves too little.
_WORTH_CUTTING = 2_000


@dataclass(frozen=True)
class Summary:
    """`text` is None where the log itself is the better answer. It is then under the limit."""

    text: str | None
    tools: tuple[str, ...] = ()


def summarise(
    log: BinaryIO, where: str, folder: Path | None, ending: str = "", escape: Callable[[str], str] = str
) -> Summary:
    """Return the summary of the log kept at `where`, of a command run in `folder`.

    `ending` says how a command that failed ended, and `escape` makes the text safe to print.
    """
    size = log.seek(0, io.SEEK_END)
    findings, excerpt = Findings(), Excerpt()
    readers = [reader(findings) for reader in _readers_for(log)]
    if readers:
        _read(LogLines(_relative(blocks_of(log), folder)), readers, excerpt)
    if not (findings.causes or findings.totals):
        log.seek(0)
        if size <= _WORTH_CUTTING and b"\r" not in log.read().replace(b"\r\n", b""):
            return Summary(None)
        readers, excerpt = [], Excerpt()
        for block in blocks_of(log):
            excerpt.add_block(block)

    # Without a failure to show, a summary would read as a success.
    explained = any(not cause.first.is_warning for cause in findings.causes.values())
    note = f"{ending}; " if ending and not (explained and ending.startswith("exit")) else ""

    def finish(rows: list[str]) -> str:
        body = escape("".join(f"{row}\n" for row in rows))
        return body + escape(f"[{note}{size - len(body.encode()):,} bytes cut: {where}]\n")

    text = finish(lay_out(findings, excerpt, lambda rows: _fits(finish(rows), size)))
    is_shorter = len(text.encode(errors="replace")) < size
    return Summary(text if is_shorter else None, tuple(reader.name for reader in readers))


def _fits(text: str, size: int) -> bool:
    """A log under the limit is printed whole if its summary is longer. A larger one needs a summary that is shorter."""
    return len(text) < LIMIT and (size < LIMIT or len(text.encode(errors="replace")) < size)


def _readers_for(log: BinaryIO) -> list[type[LogReader]]:
    """Tools are told by what they print, not by the command, which may be `make` or a script that runs several."""
    found: set[type[LogReader]] = set()
    last = ""
    for block in filter(None, blocks_of(log)):
        text = "\n".join(["", last, *block, ""])
        found.update(reader for reader in READERS if reader not in found and reader.signature.search(text))
        last = block[-1]
    return [reader for reader in READERS if reader in found]


def _read(lines: LogLines, readers: list[LogReader], excerpt: Excerpt) -> None:
    for line in lines:
        if line.strip() and not any(reader.read(line, lines) for reader in readers):
            excerpt.add(lines.number, line)
    for reader in readers:
        reader.finish()


def _relative(blocks: Iterator[list[str]], folder: Path | None) -> Iterator[list[str]]:
    if folder is None or folder == folder.parent:
        return blocks
    prefix = f"{folder}{os.sep}"
    pattern = re.compile(rf"(?:file://|(?<![\w./\\-])){re.escape(prefix)}")
    return ([pattern.sub("", line) if prefix in line else line for line in block] for block in blocks)
