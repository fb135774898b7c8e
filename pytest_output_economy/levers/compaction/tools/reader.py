"""What the readers of all tools share."""

import re
from abc import ABC, abstractmethod
from typing import ClassVar

from ..failures import Findings
from ..lines import LogLines

#: The most names of tests that a reader remembers.
MOST_NAMES = 20_000
_LIBRARY = re.compile(
    r"(?:site|dist)-packages[/\\]|[/\\][Ll]ib[/\\]python\d|[/\\]Python\d+[/\\]Lib[/\\]|^<|node_modules[/\\]|^node:"
    r"|/src/(?:runtime|testing|time|reflect|sync|internal)/|/pkg/mod/|_testmain\.go|^/rustc/|\.cargo[/\\]registry"
)


class LogReader(ABC):
    """Turns one tool's lines into findings. A line that no reader takes is shown as in any other output."""

    name: ClassVar[str]
    #: Finds the tool in text that has an LF before and after each line. A leading literal keeps the search fast.
    signature: ClassVar[re.Pattern[str]]

    def __init__(self, findings: Findings) -> None:
        self.findings = findings

    @abstractmethod
    def read(self, line: str, lines: LogLines) -> bool:
        """Return whether `line` is the tool's, having taken from `lines` those that belong with it."""

    def finish(self) -> None:  # noqa: B027
        """Report whatever was waiting for later lines."""


class Stack:
    """The two ends of a call stack, leaving out the frames of libraries."""

    def __init__(self) -> None:
        self.first = self.last = ""

    def add(self, path: str, line: str) -> None:
        if not _LIBRARY.search(path):
            self.last = f"{path.removeprefix('./')}:{line}"
            self.first = self.first or self.last


def origin_if_elsewhere(origin: str, place: str) -> str:
    """Return where an error was raised, if that says more than the place of the test does."""
    return "" if origin == place else origin
