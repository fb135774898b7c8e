"""What one test can decide about an output: that it is the expected outcome and holds its keeps."""

from ..wording import quote_ends
from .measurement import Measurement


def unmet_expectations(measurement: Measurement) -> list[str]:
    """Return a sentence for each expectation of the measurement's definition that the output does not meet."""
    definition = measurement.definition
    if measurement.failed and not definition.error:
        problems = ["it is an error, and a crash is never a saving. If it is meant, pass error=True."]
    elif measurement.failed is False and definition.error:
        problems = ["error=True, but it succeeded."]
    elif definition.error and not measurement.keeps and not measurement.missing:
        problems = ['an error must tell the agent something. Pin that with keep={"cause": "..."}.']
    else:
        problems = missing_keeps(measurement)
    if problems:
        problems.append(f"the output ({measurement.bytes:,} bytes): {quote_ends(measurement.text)}")
    return problems


def missing_keeps(measurement: Measurement) -> list[str]:
    keep = measurement.definition.keep
    return [f"the keep {name!r} is gone: nothing matches {keep[name]}" for name in measurement.missing]
