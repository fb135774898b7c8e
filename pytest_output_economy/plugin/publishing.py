"""Send the verdict to the places beyond pytest's own report."""

import pytest

from ..errors import InputError
from ..files import write_atomically
from ..gate.verdict import Verdict
from ..report.terminal import failure_text, summary_text
from ..settings import Settings


class Publisher:
    """Made before the tests run, so that a bad report path fails fast."""

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self._paths = [config.invocation_params.dir / path for path in config.option.output_economy_report or ()]
        for path in self._paths:
            if path.suffix != ".txt":
                raise InputError(f"{path.name}: a report's name ends in .txt.")

    def publish(self, verdict: Verdict) -> None:
        for path in self._paths:
            write_atomically(path, f"{summary_text(verdict)}\n{failure_text(verdict)}\n".encode())

    def terminal_lines(self, verdict: Verdict) -> list[str]:
        """Return lines to print, as they are, after the summary."""
        return [f"report: {path.name}" for path in self._paths]
