"""Break the formatter in each way, and see the session fail for that reason."""

from pathlib import Path

import pytest
from uiformat import RECOVERY

REASONS = {
    "no-refs": "the step 'checkout' uses @e6: no earlier step surfaced it",
    "no-added-refs": "the step 'confirm' uses @e13: no earlier step surfaced it",
    "no-tail": "the step 'total' uses @e8: no earlier step surfaced it",
    **{f"no-{field}": f"the error 'timeout' is retried, but lacks the recovery field '{field}'" for field in RECOVERY},
}


@pytest.mark.parametrize("fault", REASONS)
def test_the_oracle_names_the_fault(pytester, monkeypatch, fault):
    monkeypatch.delenv("UPDATE_OUTPUT_ECONOMY_BASELINE", raising=False)
    monkeypatch.chdir(Path(__file__).parent.parent)
    result = pytester.runpytest("-poutput_economy", "tests/test_checkout.py::test_session", f"--fault={fault}")
    result.assert_outcomes(failed=1)
    assert REASONS[fault] in result.stdout.str()
