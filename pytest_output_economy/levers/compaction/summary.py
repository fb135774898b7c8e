"""Summarise a log that is already masked."""

import io
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..ledgers import FAILED_SHELL_LIMIT, SHELL_LIMIT
from .excerpt import Excerpt
from .failures import Findings
from .layout import lay_out
from .lines import LogLines, blocks_of
from .process import ending
from .tools import READERS, LogReader

#: A summary has fewer characters than this, which is what hosts show of a command that failed.
LIMIT = FAILED_SHELL_LIMIT
_MOST_BYTES_OF_A_CHARACTER = 4


@dataclass(frozen=True)
class Summary:
    """`text` is None where the log itself is the better answer. A host then shows it whole."""

    text: str | None
    tools: tuple[str, ...] = ()
    #: False if the agent probably wanted what was cut. It will then read the log, so nothing is saved.
    is_saving: bool = True


def summarise(
    log: BinaryIO, where: str, folder: Path | None, returncode: int | None = None, escape: Callable[[str], str] = str
) -> Summary:
    """Return the summary of the log kept at `where`, of a command run in `folder`.

    `returncode` is the command's, if that is known, and `escape` makes the text safe to print.
    """
    size = log.seek(0, io.SEEK_END)
    succeeded = returncode == 0
    findings, excerpt, tools = _parse(log, folder, succeeded)
    # A command that succeeds, and prints anything but a report of success, was run for what it prints.
    is_report_of_success = findings.totals and not findings.errors() and excerpt.is_intact()
    is_to_be_read = succeeded and not is_report_of_success
    if (is_to_be_read or not tools) and _is_shown_whole(log, size, succeeded):
        return Summary(None)
    if not tools:
        for block in blocks_of(log):
            excerpt.add_block(block)

    # Without a failure to show, a summary would read as a success.
    note = ""
    if returncode and (returncode < 0 or not findings.errors()):
        note = f"{ending(returncode)}; "

    def finish(rows: list[str]) -> str:
        body = escape("".join(f"{row}\n" for row in rows))
        return body + escape(f"[{note}{size - len(body.encode()):,} bytes cut: {where}]\n")

    text = finish(lay_out(findings, excerpt, lambda rows: _fits(finish(rows), size)))
    if len(text.encode(errors="replace")) >= size:
        return Summary(None, tools)
    return Summary(text, tools, is_saving=not is_to_be_read)


def _parse(log: BinaryIO, folder: Path | None, succeeded: bool) -> tuple[Findings, Excerpt, tuple[str, ...]]:
    """Return what the readers found, the lines that they left, and their names. All are empty for unknown output."""
    findings = Findings()
    excerpt = Excerpt(LIMIT)
    readers = [reader(findings) for reader in _readers_for(log)]
    if not readers:
        return findings, Excerpt(0), ()
    lines = LogLines(_relative(blocks_of(log), folder))
    blank_lines = 0
    for line in lines:
        findings.line_number = lines.number
        if not line.strip():
            blank_lines += 1
        elif not any(reader.read(line, lines) for reader in readers):
            excerpt.add(lines.number, line)
    for reader in readers:
        reader.finish()

    # A document or a diff may quote a few lines of a tool.
    is_quoted = succeeded and 2 * excerpt.total > lines.number - blank_lines
    if is_quoted or not (findings.causes or findings.totals):
        return Findings(), Excerpt(0), ()
    return findings, excerpt, tuple(reader.name for reader in readers)


def _is_shown_whole(log: BinaryIO, size: int, succeeded: bool) -> bool:
    limit = SHELL_LIMIT if succeeded else LIMIT
    if size >= _MOST_BYTES_OF_A_CHARACTER * limit:
        return False
    log.seek(0)
    return len(log.read().decode(errors="replace")) < limit


def _fits(text: str, size: int) -> bool:
    """A log under the limit is printed whole if its summary is longer. A larger one needs a summary that is shorter."""
    return len(text) < LIMIT and (size < LIMIT or len(text.encode(errors="replace")) < size)


def _readers_for(log: BinaryIO) -> list[type[LogReader]]:
    """Tools are told by what they print, not by the command, which may be `make` or a script that runs several."""
    found: set[type[LogReader]] = set()
    last = ""
    for block in filter(None, blocks_of(log)):
        text = "\n".join(["", last, *block, ""])
        for reader in READERS:
            if reader not in found and reader.signature.search(text):
                found.add(reader)
        last = block[-1]
    return [reader for reader in READERS if reader in found]


def _relative(blocks: Iterator[list[str]], folder: Path | None) -> Iterator[list[str]]:
    if folder is None or folder == folder.parent:
        yield from blocks
        return
    prefix = f"{folder}{os.sep}"
    pattern = re.compile(rf"(?:file://|(?<![\w./\\-])){re.escape(prefix)}")
    for block in blocks:
        for index, line in enumerate(block):
            if prefix in line:
                block[index] = pattern.sub("", line)
        yield block
