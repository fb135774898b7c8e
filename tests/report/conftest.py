from pathlib import Path

import pytest

from pytest_output_economy.gate.base import Base
from pytest_output_economy.gate.judge import GateInputs, judge
from pytest_output_economy.gate.run import Record, Run
from pytest_output_economy.gate.verdict import Mode
from pytest_output_economy.report.review import review
from pytest_output_economy.settings import Settings


@pytest.fixture
def reviewed():
    """Review a check run that measured `head`, which is also the committed baseline unless one is given."""

    def make(base, head, waivers=(), committed=None, extras=None, **run):
        records = [
            Record(name, entry, "test_a.py::test_a", "test_a.py", 7, (extras or {}).get(name, {}))
            for name, entry in head.items()
        ]
        at_main = Base("main", "merge-base", "a1b2c3d" * 5, base)
        inputs = GateInputs(Settings(Path()), at_main, head if committed is None else committed, tuple(waivers))
        return review(judge(inputs, Run(tuple(records), **run), Mode.CHECK))

    return make
