"""The errors that users see. Each message names the cause and the fix, so none needs a traceback."""


class OutputEconomyError(Exception):
    """Base class of every error that this package raises on purpose."""


class InputError(OutputEconomyError):
    """A file, setting or argument is unusable. pytest exits 4 and the command exits 2."""


class MeasureError(OutputEconomyError, ValueError):
    """A value or a selector cannot be measured."""


class CheckFailed(OutputEconomyError, AssertionError):
    """A check that one test can decide has failed."""
