"""What `[[quiz]]` and `[[probe]]` share: they run only when asked for, and nothing that they meet fails them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pytest

from ...errors import OutputEconomyError
from ...signals.results import Signal
from ..fixture import OutputEconomy


def skip_unless_wanted(economy: OutputEconomy) -> None:
    if not economy._signals.wanted:
        pytest.skip("a signal: it runs with --output-economy-signals")


@contextmanager
def or_unavailable(economy: OutputEconomy, result: Callable[[str], Signal]) -> Iterator[None]:
    """Report `result(why)` in place of any failure in the block."""
    try:
        yield
    except (Exception, SystemExit, pytest.fail.Exception) as error:
        why = str(error) if isinstance(error, OutputEconomyError) else f"{type(error).__name__}: {error}"
        economy._signals.report(result(economy._places.hide(why)))
