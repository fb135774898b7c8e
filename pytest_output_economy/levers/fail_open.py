"""Fail open: a lever never costs its caller the output that it was given."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..errors import InputError
from ..settings import Settings, load
from .ledgers import record_failure
from .switches import Lever, is_on

Input = TypeVar("Input")
Output = TypeVar("Output")


def apply(settings: Settings, lever: Lever, function: Callable[[Input], Output], value: Input) -> Input | Output:
    """Return `function(value)`, or `value` itself if the lever is off or the function raises."""
    return attempt(settings, lever, lambda: function(value), otherwise=value)


def attempt(settings: Settings, lever: Lever, action: Callable[[], Output], otherwise: Input) -> Input | Output:
    """Return `action()`, or `otherwise` if the lever is off or the action raises. A failure is recorded."""
    if not is_on(settings, lever):
        return otherwise
    try:
        return action()
    except Exception as error:
        record_failure(settings, lever, error)
        if isinstance(error, InputError):  # The user can mend this one.
            import logging

            logging.getLogger(__package__).warning("The %s lever changed nothing. %s", lever, error)
        return otherwise


def in_force(settings: Settings | None) -> Settings:
    """Return `settings`, or else those of the project that holds the working directory."""
    return settings or load(Path.cwd())
