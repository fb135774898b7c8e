"""The errors that users see. Each message names the cause and the fix, so none needs a traceback."""

from collections.abc import Callable
from typing import Any


class OutputEconomyError(Exception):
    """Base class of every error that this package raises on purpose."""


class InputError(OutputEconomyError):
    """A file, setting or argument is unusable. pytest exits 4 and the command exits 2."""


class MeasureError(OutputEconomyError, ValueError):
    """A value or a selector cannot be measured."""


class CheckFailed(OutputEconomyError, AssertionError):
    """A check that one test can decide has failed."""


class CannotJudge(OutputEconomyError):
    """A check lacks what it needs to pass or to fail. Its test is skipped, with this message."""


def __tracebackhide__(failure: Any) -> bool:
    """pytest hides the frames of each module that imports this name, where the failure is one of our own errors.

    The failure then points at the line of the user's test. A bug keeps its whole traceback.
    """
    return failure is not None and bool(failure.errisinstance(OutputEconomyError))


class Rewording:
    """A `with` block in which an exception of the class `kind` gives way to the error that `reword` returns.

    A `contextmanager` that did this would put its own source, and the first exception, in pytest's report.
    """

    def __init__(self, kind: type[Exception], reword: Callable[[Exception], Exception]) -> None:
        self._kind = kind
        self._reword = reword

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, self._kind):
            raise self._reword(error) from error.__cause__
