"""The object that `output_economy.workflow` returns: it records each step, and the whole when its block ends."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from types import TracebackType
from typing import Any, Self

from msgspec import structs

from ..errors import CheckFailed, MeasureError, OutputEconomyError
from ..errors import __tracebackhide__ as __tracebackhide__
from ..gate.entry import VERSION, Entry, StoredDefinition
from ..metrics.caps import caps_of, exceeded_caps
from ..metrics.definition import Selectors, check_name, define
from ..metrics.measurement import Measurement
from ..metrics.selectors import check_selector
from ..recorder import Recorder
from ..secrets import hiding
from ..signals.quiz import Patterns, Quiz, patterns
from ..signals.results import QuizResult
from ..signals.runner import Signals, sentence
from ..wording import escape_controls
from .oracle import MAIN, Oracle, Step
from .output import StepOutput
from .questions import Wording, questions
from .recovery import DEFAULT_RECOVERY, recovery_keeps

Ref = str | int
_PROJECTION_OPTIONS = ("refs", "keep", "scrub", "retires", "max_bytes", "max_lines", "max_tokens")


@dataclass(frozen=True)
class Projection:
    """Another rendering of a step's response, and the options in which it differs from the step."""

    value: object
    options: Mapping[str, Any]


class Workflow(Oracle):
    """The calls of one task. `output_economy.workflow` makes one, and explains its options."""

    def __init__(
        self,
        recorder: Recorder,
        name: str,
        *,
        refs: Selectors | None = None,
        recovery: str | Iterable[str] | None = None,
        max_fallbacks: int = 0,
        help: object = "",
    ) -> None:
        fields = DEFAULT_RECOVERY if recovery is None else _names(recovery, "A recovery field")
        super().__init__(fields, recorder.placeholders)
        if type(max_fallbacks) is not int or max_fallbacks < 0:
            raise MeasureError(f"max_fallbacks is a whole number, 0 or more, not {max_fallbacks!r:.80}.")
        self.name = check_name(name, "A workflow's name")
        self._surface = f"workflow.{name}"
        self._recorder = recorder
        self._signals = recorder.helper(Signals)
        self._refs = define(refs).refs
        self._max_fallbacks = max_fallbacks
        self._help = self._signals.shown(help)
        self._observe = self._signals.observe()
        self._wordings: dict[str, Wording] = {}
        self._open = False

    def __enter__(self) -> Self:
        self._open = True
        return self

    def __exit__(self, kind: object, failure: BaseException | None, traceback: TracebackType | None) -> None:
        self._open = False
        if failure is None:
            self._conclude()
        elif isinstance(failure, self._recorder.options.failures):
            self._recorder.refuse(self._surface)
            # A ref that the agent could not know may be why a live step then failed.
            problems = self._problems(self._max_fallbacks)
            if problems:
                failure.add_note(self._message(problems))

    def step(
        self,
        name: str,
        value: object,
        *,
        uses: Ref | Iterable[Ref] = (),
        retry_of: str | None = None,
        retires: Selectors | None = None,
        projections: Mapping[str, object] | None = None,
        refs: Selectors | None = None,
        keep: Mapping[str, str] | None = None,
        error: bool | None = None,
        scrub: Selectors | None = None,
        max_bytes: int | None = None,
        max_lines: int | None = None,
        max_tokens: int | None = None,
        sample: bool | None = None,
        ordered: bool = True,
        task: str | None = None,
        expect: Patterns = (),
        forbid: Patterns = (),
    ) -> Step:
        """Check one call's output as the surface `workflow.NAME.STEP`, and return the step.

        The options that are not listed here are as in `output_economy.check`.

        :param uses: The refs that the call passed.
        :param retry_of: The name of the earlier error step that this one repeats.
        :param retires: Selectors for the refs that this output withdraws.
        :param projections: Other renderings of the same response, by name.
        :param task: What the step's quiz asks a model to do.
        :param expect: Regular expressions that the model's reply must match.
        :param forbid: Regular expressions that it must not match.
        """
        if not self._open:
            raise MeasureError(f"A step belongs in the block of: with output_economy.workflow({self.name!r}) as flow:")
        self._check_next_step(check_name(name, "A step's name"), retry_of)
        if not isinstance(projections, Mapping | None):
            raise MeasureError('projections maps a name to a value, as in projections={"mcp": result}.')
        used = _used(uses)
        if task is not None:
            task = sentence(task, "task")
        self._wordings[name] = Wording(task, patterns(expect, "expect"), patterns(forbid, "forbid"))
        options = {
            "refs": self._refs if refs is None else refs,
            "keep": keep,
            "error": error,
            "scrub": scrub,
            "retires": retires,
            "max_bytes": max_bytes,
            "max_lines": max_lines,
            "max_tokens": max_tokens,
            "sample": sample,
            "ordered": ordered,
        }
        surface = f"{self._surface}.{name}"
        try:
            checked = {MAIN: self._check(surface, value, options, used)}
            for label, other in (projections or {}).items():
                projection = other if isinstance(other, Projection) else Projection(other, {})
                projected = f"{surface}.{check_name(label, 'The name of a projection')}"
                checked[label] = self._check(projected, projection.value, options | dict(projection.options), used)
        except OutputEconomyError as problem:
            # The failure quotes the output, which may echo what the call passed.
            raise type(problem)(self.conceal(str(problem), used)) from None
        return self._add(name, checked, used, retry_of)

    @staticmethod
    def projection(value: object, **options: Any) -> Projection:
        """Give one of a step's `projections` its own `refs`, `keep`, `scrub`, `retires` or caps."""
        unknown = sorted(options.keys() - _PROJECTION_OPTIONS)
        if unknown:
            raise MeasureError(f"A projection takes {', '.join(_PROJECTION_OPTIONS)}; not {unknown[0]}.")
        return Projection(value, options)

    def _check(
        self, surface: str, value: object, options: Mapping[str, Any], uses: list[str]
    ) -> tuple[Measurement, StepOutput]:
        recorder = self._recorder
        with recorder.refusing(surface):
            definition = define(options["refs"], options["keep"], options["scrub"], options["error"])
            retires = _retires(options["retires"])
            sample = recorder.sample(value)
            output = StepOutput(sample, retires)
        if definition.error:
            definition = replace(definition, keep=recovery_keeps(output, self.recovery) | dict(definition.keep))
        caps = caps_of(options["max_bytes"], options["max_lines"], options["max_tokens"])
        scope = {"retires": sorted(retires)} if retires else None
        # A step that only repeats a secret may lack the label, or the scrub, that hid it in the step that gave it.
        with hiding(self._private_refs(output, uses)):
            measurement = recorder.check(
                surface, sample, definition, caps, scope, sample=options["sample"], ordered=options["ordered"]
            )
        return measurement, output

    def _conclude(self) -> None:
        recorder = self._recorder
        if not self.steps:
            recorder.refuse(self._surface)
            raise MeasureError(self._message(["it has no steps, so it guards nothing."]))
        recorder.attach("workflow", self._attachment())
        if self._signals.wanted:
            self._quiz()
        problems = self._problems(self._max_fallbacks)
        problems += exceeded_caps(self._surface, self._total(), {}, recorder.settings)
        if problems:
            recorder.refuse(self._surface)
            raise CheckFailed(self._message(problems))
        recorder.record(self._surface, self._entry())

    def _quiz(self) -> None:
        quizzes = []
        for each in questions(self.steps.values(), self._wordings, self._help):
            name = f"{self._surface}.{each.step}"
            if each.scrubbed:
                self._signals.report(QuizResult(name, why="a scrub hides a ref that the step uses"))
            else:
                quizzes.append(Quiz(name, each.shown, each.task, each.expect, each.forbid, self._observe))
        self._signals.ask(quizzes)

    def _message(self, problems: list[str]) -> str:
        return escape_controls(f"{self._surface}: " + "\n".join(problems))

    def _total(self) -> Measurement:
        """The steps' figures added up, for the caps on the whole."""
        steps = [step.measurement for step in self.steps.values()]
        tokens = None
        if steps[0].tokens is not None:
            tokens = sum(step.tokens or 0 for step in steps)
        return structs.replace(
            steps[0],
            bytes=self.bytes,
            lines=sum(step.lines for step in steps),
            media=sum(step.media for step in steps),
            tokens=tokens,
        )

    def _entry(self) -> Entry:
        scope = {"recovery": sorted(self.recovery)}
        if self._refs is not None:
            scope["refs"] = sorted(self._refs)
        entry = Entry(
            version=VERSION,
            bytes=self.bytes,
            commands=self.commands,
            fallbacks=self.fallbacks,
            retries=self.retries,
            replayed_bytes=self.replayed_bytes,
            steps=list(self.steps),
            shape={name: step.measurement.bytes for name, step in self.steps.items()},
            definition=StoredDefinition(workflow=True, scope=scope),
        )
        for step in self.steps.values():
            sources = {use.source for use in step.uses if use.source}
            if sources:
                entry.setdefault("uses", {})[step.name] = sorted(sources)
        return entry

    def _attachment(self) -> dict[str, Any]:
        steps = []
        for step in self.steps.values():
            uses = [{"ref": use.shown, "source": use.source, "gap": use.gap} for use in step.uses]
            steps.append({"name": step.name, "bytes": step.measurement.bytes, "retry_of": step.retry_of, "uses": uses})
        return {
            "name": self.name,
            "commands": self.commands,
            "fallbacks": self.fallbacks,
            "retries": self.retries,
            "bytes": self.bytes,
            "replayed_bytes": self.replayed_bytes,
            "session_preserved": self.session_preserved,
            "steps": steps,
        }


def _names(names: str | Iterable[str], what: str) -> list[str]:
    return list(dict.fromkeys(check_name(name, what) for name in _as_list(names)))


def _used(uses: Ref | Iterable[Ref]) -> list[str]:
    refs = _as_list(uses)
    for ref in refs:
        if isinstance(ref, bool) or not isinstance(ref, Ref) or ref == "":
            raise MeasureError(f"uses takes the refs that a call passed, as strings or integers, not {ref!r:.80}.")
    return list(dict.fromkeys(map(str, refs)))


def _retires(retires: Selectors | None) -> tuple[str, ...]:
    if retires is None:
        return ()
    selectors = tuple(_as_list(retires))
    for selector in selectors:
        if not isinstance(selector, str) or not selector:
            raise MeasureError(f"retires takes non-empty strings, not {selector!r:.80}.")
        check_selector(selector)
    return selectors


def _as_list(value: object) -> list[Any]:
    """Return the items of a collection, or a list of one for anything else."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(value)
    return [value]
