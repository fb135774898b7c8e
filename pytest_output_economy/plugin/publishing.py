"""Send the verdict to the places beyond pytest's own report."""

from collections.abc import Mapping

import pytest

from ..files import discard
from ..gate.packages import report_paths
from ..gate.verdict import Verdict
from ..report.delivery import Delivery
from ..settings import Settings


class Publisher:
    """Publishes the verdict of the project in `folder`. A bad report path fails as soon as this is made."""

    def __init__(self, config: pytest.Config, settings: Settings, environ: Mapping[str, str], folder: str) -> None:
        here, option = config.invocation_params.dir, config.option
        reports = report_paths([here / path for path in option.output_economy_report or ()], folder)
        results = [here / option.output_economy_results] if option.output_economy_results else []
        self._delivery = Delivery(settings, environ, reports, results)
        for path in reports:
            discard(path)  # If this run stops early, an earlier run's report must not speak for it.

    def publish(self, verdict: Verdict) -> list[str]:
        """Return the lines to print, as they are, after the summary."""
        if not self._delivery.is_wanted:
            return []
        from ..report.review import review

        return self._delivery.send(review(verdict))
