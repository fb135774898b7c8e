"""A reader for each tool whose output is understood."""

from .cargo import Cargo
from .checkers import Eslint, Mypy, Ruff, Tsc
from .doctest import Doctest
from .gcc import Gcc
from .go import Go
from .javascript import Jest, Mocha, NodeTest, Vitest
from .pytest import Pytest
from .reader import LogReader
from .tap import Tap
from .unittest import Unittest

__all__ = ["READERS", "LogReader"]

#: Each line is offered to the readers in this order.
READERS: tuple[type[LogReader], ...] = (
    *(Unittest, Doctest, Pytest, Ruff, Mypy),
    *(Tsc, Eslint, Jest, Vitest, Mocha, NodeTest, Tap),
    *(Go, Cargo, Gcc),
)
