"""Hold the output that AI agents read to the merge-base.

PYTEST_DONT_REWRITE
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .capture.mcp.server import Reply, Server
    from .errors import CheckFailed, InputError, MeasureError, OutputEconomyError
    from .gate.verdict import Verdict
    from .metrics.measurement import Measurement
    from .metrics.measuring import measure
    from .metrics.sample import Sample
    from .plugin.fixture import OutputEconomy
    from .workflow.oracle import Step
    from .workflow.recording import Workflow

__all__ = [
    "CheckFailed",
    "InputError",
    "MeasureError",
    "Measurement",
    "OutputEconomy",
    "OutputEconomyError",
    "Reply",
    "Sample",
    "Server",
    "Step",
    "Verdict",
    "Workflow",
    "measure",
]

# Every pytest run imports this package, so each name loads on first use.
_HOMES = {
    "CheckFailed": ".errors",
    "InputError": ".errors",
    "MeasureError": ".errors",
    "Measurement": ".metrics.measurement",
    "OutputEconomy": ".plugin.fixture",
    "OutputEconomyError": ".errors",
    "Reply": ".capture.mcp.server",
    "Sample": ".metrics.sample",
    "Server": ".capture.mcp.server",
    "Step": ".workflow.oracle",
    "Verdict": ".gate.verdict",
    "Workflow": ".workflow.recording",
    "measure": ".metrics.measuring",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
