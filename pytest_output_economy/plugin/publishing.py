"""Send the verdict to the places beyond pytest's own report."""

import os

import pytest

from ..gate.verdict import Verdict
from ..report.delivery import Delivery
from ..settings import Settings


class Publisher:
    """Made before the tests run, so that a bad report path fails fast."""

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        here, option = config.invocation_params.dir, config.option
        reports = [here / path for path in option.output_economy_report or ()]
        results = [here / option.output_economy_results] if option.output_economy_results else []
        self._delivery = Delivery(settings, os.environ, reports, results)
        #: To print, as they are, after the summary.
        self.terminal_lines: list[str] = []

    def publish(self, verdict: Verdict) -> None:
        if self._delivery.is_wanted:
            from ..report.review import review

            self.terminal_lines = self._delivery.send(review(verdict))
