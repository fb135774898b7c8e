"""The hooks that this plugin offers. Mark an implementation `@pytest.hookimpl(optionalhook=True)`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ..gate.verdict import Verdict


@pytest.hookspec(firstresult=True)
def pytest_output_economy_sample(value: object) -> object | None:
    """Return what an agent reads of `value`: text, JSON or a `Sample`. Return None for a type that is not yours.

    It is asked first about every value but a plain str, bytes, dict or list.
    """


@pytest.hookspec
def pytest_output_economy_verdict(verdict: Verdict, config: pytest.Config) -> None:
    """Receive the verdict of a check or an update, once, in the controlling process.

    Implement it in a plugin or the top conftest.py: under xdist the controller loads no nested one.
    """
