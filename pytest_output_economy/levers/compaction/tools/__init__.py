"""A reader for each tool whose output is understood."""

from .cargo import Cargo
from .checkers import Mypy, Ruff, Tsc
from .go import Go
from .javascript import Jest, Vitest
from .pytest import Pytest
from .reader import LogReader

__all__ = ["READERS", "LogReader"]

#: Each line is offered to the readers in this order.
READERS: tuple[type[LogReader], ...] = (Pytest, Ruff, Mypy, Tsc, Jest, Vitest, Go, Cargo)
