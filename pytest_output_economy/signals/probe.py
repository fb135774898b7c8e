"""Call the live tool many times: how long does it take, and how does it fail?"""

import inspect
from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from math import ceil, inf
from subprocess import CompletedProcess
from time import perf_counter
from typing import Any

from ..errors import InputError, MeasureError
from ..metrics.document import Document, read
from ..metrics.path_placeholders import PathPlaceholders
from ..metrics.sample import Sample
from ..metrics.selectors import select
from ..wording import clip
from .results import ProbeResult

_CODES = ("$..code", r"(?i)^[ \t]*code:[ \t]*(\S+)")
_LONGEST_CODE = 60


@dataclass(frozen=True)
class Probe:
    """`warmup` runs come first and are not counted. `target_p95` is in seconds."""

    name: str
    runs: int = 20
    target_p95: float | None = None
    warmup: int = 0

    def __post_init__(self) -> None:
        for argument, value, least in (("runs", self.runs, 1), ("warmup", self.warmup, 0)):
            if type(value) is not int or value < least:
                raise MeasureError(f"{argument} is a whole number, {least} or more, not {value!r:.80}.")
        if self.target_p95 is not None and not (isinstance(self.target_p95, int | float) and 0 < self.target_p95 < inf):
            raise MeasureError(f"target_p95 is a number of seconds, such as 0.5, not {self.target_p95!r:.80}.")

    def unavailable(self, why: str) -> ProbeResult:
        return ProbeResult(self.name, target_p95=self.target_p95, why=why)


@dataclass(frozen=True, slots=True)
class _Attempt:
    seconds: float = 0.0
    bytes: int | None = None
    failure: str = ""


def run_probe(
    probe: Probe, action: Callable[[], object], to_sample: Callable[[object], Sample], placeholders: PathPlaceholders
) -> ProbeResult:
    """Time `action`. It fails by raising, or by returning what `to_sample` takes for an error."""
    try:
        attempts = [_attempt(action, to_sample, placeholders) for _ in range(probe.warmup + probe.runs)][probe.warmup :]
    except InputError as error:
        return probe.unavailable(placeholders.hide(str(error)))  # The tool could not be started, so it was never tried.
    # A tool that fails fast must not look quick.
    seconds = sorted(each.seconds for each in attempts if not each.failure)
    sizes = sorted(each.bytes for each in attempts if each.bytes is not None)
    return ProbeResult(
        probe.name,
        probe.runs,
        bytes=_percentile(sizes, 50),
        p50=_percentile(seconds, 50),
        p95=_percentile(seconds, 95),
        target_p95=probe.target_p95,
        failures=dict(Counter(each.failure for each in attempts if each.failure).most_common()),
    )


def _attempt(
    action: Callable[[], object], to_sample: Callable[[object], Sample], placeholders: PathPlaceholders
) -> _Attempt:
    start = perf_counter()
    try:
        value = action()
        if inspect.iscoroutine(value):
            value = _await(value)
    except (KeyboardInterrupt, InputError):
        raise
    except BaseException as error:  # SystemExit and pytest's own outcomes too: a signal never decides a test.
        return _Attempt(failure=type(error).__name__)
    seconds = perf_counter() - start
    try:
        sample = to_sample(value)
        documents = [read(part, placeholders) for part in sample.parts]
    except MeasureError:
        # It returned nothing that an agent reads, such as None, or a command whose output was not captured.
        return _Attempt(seconds, failure=_exit_code(value))
    if sample.failed:
        codes = filter(None, (_exit_code(value), _error_code(documents)))
        return _Attempt(failure=", ".join(codes) or "error with no code")
    return _Attempt(seconds, sum(document.size for document in documents))


def _await(coroutine: Coroutine[Any, Any, object]) -> object:
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(coroutine)
    coroutine.close()
    raise InputError("an async function cannot be probed from an async test. Make the test a plain function.")


def _exit_code(value: object) -> str:
    code = value.returncode if isinstance(value, CompletedProcess) else getattr(value, "exit_code", 0)
    return f"exit code {code}" if code else ""


def _error_code(documents: list[Document]) -> str:
    for selector in _CODES:
        for document in documents:
            for code in select(selector, document):
                return f"error code {clip(str(code), _LONGEST_CODE)}"
    return ""


def _percentile(ordered: list[Any], percent: int) -> Any:
    """The nearest rank, so that the figure is one that was measured."""
    return ordered[ceil(len(ordered) * percent / 100) - 1] if ordered else None
