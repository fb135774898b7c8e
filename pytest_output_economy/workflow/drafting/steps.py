"""Turn the calls of a session into steps that pass on fresh ids, and that need no editing."""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import PurePath
from typing import Any

from ...errors import MeasureError
from ...metrics.document import REF_KEYS
from ...metrics.facts import find_refs
from ...metrics.refs import canonical_ref
from ...metrics.sample import Sample
from ...secrets import is_secret_name, mask, mask_name
from ..declared import BRACE
from ..recovery import DEFAULT_RECOVERY, recovery_gaps
from .calls import Place, RecordedCall, Recording, snake_case
from .patterns import TOKEN, looks_generated
from .scrubs import ids_in, may_vary, scrubs_for
from .tracing import Origin, Result, Tracer, name_of

#: Makes recorded text fit to commit. It is given the text, and the name of its argument.
Cleaner = Callable[[str, str], str]

_READS_AS_PLACEHOLDER = re.compile(r"\{(?=(?:here|scratch|brace|env:\w+|ref:[\w-]+)\})")
# A longer argument is content, and no ref.
_LONGEST_REF = 2000
_ERROR_WORDS = re.compile(r"(?<![\w/.'\"-])[A-Za-z]+(?: [A-Za-z]+){1,2}(?![\w/-]|\.\w)")
_ERROR_PREFIX = re.compile(r"MCP error -?\d+: |tool call error: ")


@dataclass
class StepDraft:
    name: str
    result: Result
    #: The call's arguments or words, with placeholders.
    arguments: Any = None
    #: Why the step is commented out; empty if it is not.
    held_back: str = ""
    retry_of: str = ""
    #: For each pick's name, its selector.
    picks: dict[str, str] = field(default_factory=dict)
    #: The picks that the step passes.
    uses: set[str] = field(default_factory=set)
    #: The values that those had in the recording.
    passed: set[str] = field(default_factory=set)
    #: For each value that is picked from the step, a selector for all of its kind.
    picked: dict[str, str] = field(default_factory=dict)
    scrub: list[str] = field(default_factory=list)

    @property
    def call(self) -> RecordedCall:
        return self.result.call


def draft_steps(recording: Recording, clean: Cleaner, writes: bool) -> list[StepDraft]:
    """Return a step for each call. Unless `writes` is set, one that is not known to be read-only is held back."""
    results = []
    for call in sorted(recording.calls, key=lambda call: call.started):
        try:
            results.append(Result(call))
        except MeasureError:
            results.append(Result(replace(call, result=Sample.of_text("", failed=call.result.failed))))
    drafter = _Drafter(recording, results, clean)
    for index in range(len(results)):
        drafter.draft(index, writes)

    ids: set[str] = set()
    for step in drafter.steps:
        ids |= ids_in(step.result)
        ids.update(filter(may_vary, step.picked))
        step.scrub = scrubs_for(step.result, ids, step.passed)
    return drafter.steps


def refs_of(step: StepDraft) -> list[str]:
    """Return the step's `refs`, or none where the default refs include each value that is picked from it."""
    output = step.result.output
    picked = set(map(canonical_ref, step.picked))
    if not picked or picked.issubset(map(canonical_ref, find_refs(output.documents, None))):
        return []
    # Selectors replace the defaults, so the ids that those would have held are named too.
    held = [f"$..{key}" for key in REF_KEYS if isinstance(output.first(f"$..{key}"), str | int)]
    return list(dict.fromkeys([*step.picked.values(), *held]))


def cause_of(step: StepDraft) -> str:
    """Return a keep for an error: its first few plain words, other than those that only repeat the call."""
    texts = step.result.texts
    if step.result.output.first("$..message") in texts:
        texts = [step.result.output.first("$..message")]
    given = json.dumps(step.call.arguments) + step.call.tool
    message = mask(_ERROR_PREFIX.sub("", "\n".join(texts)[:_LONGEST_REF]))
    for words in _ERROR_WORDS.findall(message.replace("Error executing tool ", "")):
        if words not in given and step.result.output.first(words):
            return str(words)
    return r"\S"


def recovery_of(steps: list[StepDraft]) -> list[str]:
    """Return the recovery fields that every retried error carries."""
    retried = {step.retry_of for step in steps}
    fields = list(DEFAULT_RECOVERY)
    for step in steps:
        if step.name in retried:
            fields = [each for each in fields if not recovery_gaps(step.result.output, [each])]
    return fields


class _Drafter:
    def __init__(self, recording: Recording, results: list[Result], clean: Cleaner) -> None:
        self.steps: list[StepDraft] = []
        self._recording = recording
        self._results = results
        self._clean = clean
        self._tracer = Tracer(results)
        self._step_names = _Names()
        self._pick_names = _Names()
        self._picks: dict[Origin, str] = {}
        self._schemas = {name: json.dumps(tool.get("inputSchema")) for name, tool in recording.tools.items()}
        #: The errors that nothing has retried yet, by their call.
        self._errors: dict[str, StepDraft] = {}
        self._made: dict[str, StepDraft] = {}

    def draft(self, index: int, writes: bool) -> None:
        call = self._results[index].call
        step = StepDraft(self._step_names.new(_action(call)), self._results[index])
        if not writes and not self._recording.is_read_only(call):
            step.held_back = "it is not known to be read-only"
        step.arguments = self._written(step, call.arguments, ())
        if call.tool and not isinstance(call.arguments, dict):
            step.held_back = "its arguments are no object"
        self._find_retry(step)
        if step.held_back and not self._recording.is_read_only(call):
            self._note_what_it_made(step)
        self.steps.append(step)

    def _note_what_it_made(self, step: StepDraft) -> None:
        """Note the ids and names that first appear in the result of a write which the replay leaves out."""
        made = ids_in(step.result) - step.passed
        for value in (*filter(looks_generated, step.result.tokens), *filter(step.result.echoes, step.result.places)):
            if next(self._tracer.holders(value, step.call), None) is None:
                made.add(value)
        self._made |= dict.fromkeys(made, step)

    def _find_retry(self, step: StepDraft) -> None:
        """A retry repeats a failed call exactly, or is the very next call of the same tool, with a correction."""
        signature = json.dumps([step.call.tool, step.call.arguments], sort_keys=True)
        error = self._errors.pop(signature, None)
        if not error and self.steps and self.steps[-1].call.result.failed:
            error = self.steps[-1]
        if error and _action(error.call) == _action(step.call) and error.call.finished < step.call.started:
            step.retry_of = error.name
            _depend(step, error)
        if step.call.result.failed:
            self._errors[signature] = step

    def _written(self, step: StepDraft, value: Any, place: Place) -> Any:
        """Return an argument as the file has it."""
        if isinstance(value, dict):
            return self._written_members(step, value, place)
        if isinstance(value, list):
            return [self._written(step, item, (*place, index)) for index, item in enumerate(value)]
        if value is None:
            step.held_back = 'TOML cannot hold the null in its list, which stands here as "null"'
            return "null"
        if isinstance(value, bool | float) or not place:
            return value
        name = name_of(step.call, place)
        if not step.call.tool and place == (0,):
            return self._clean(value, name)
        if placeholder := self._placeholder(step, value, name):
            return placeholder
        if isinstance(value, int) and not is_secret_name(name):
            return value
        return self._with_placeholders(step, str(value), name)

    def _written_members(self, step: StepDraft, members: dict[str, Any], place: Place) -> dict[str, Any]:
        written = {}
        for key, item in members.items():
            if item is None:
                continue  # TOML has no null, and to nearly every tool a null argument is an absent one.
            masked = mask_name(key)
            if masked != key:
                step.held_back = "one of its keys is a secret, which no variable can stand for"
            written[masked] = self._written(step, item, (*place, key))
        return written

    def _with_placeholders(self, step: StepDraft, text: str, name: str) -> str:
        """Trace the parts of a string: the ids in it, and what follows `--flag=` or the last slash of a path."""
        text = self._clean(_READS_AS_PLACEHOLDER.sub(BRACE, text), name)
        ending = re.fullmatch(r"(--[\w-]+=)([^{}]+)|(\S*/)([^/{}\s]+)", text[:_LONGEST_REF])
        if ending and len(text) <= _LONGEST_REF:
            start, rest = filter(None, ending.groups())
            if placeholder := self._placeholder(step, rest, ending[1] or name):
                return self._with_ids(step, start, name) + placeholder
        return self._with_ids(step, text, name)

    def _with_ids(self, step: StepDraft, text: str, name: str) -> str:
        def traced(token: re.Match[str]) -> str:
            if token[0].startswith("{") or not looks_generated(token[0]):
                return token[0]
            return self._placeholder(step, token[0], name) or token[0]

        return re.sub(rf"\{{env:\w+\}}|{TOKEN.pattern}", traced, text)

    def _placeholder(self, step: StepDraft, value: str | int, name: str) -> str:
        """Return `{ref:NAME}` for a value that an earlier result gave, or else nothing."""
        text = str(value)
        if len(text) > _LONGEST_REF or (not step.call.tool and text.startswith("-")):
            return ""
        # A choice from an enum, or a default, comes from the tool's schema, whatever else has it.
        if isinstance(value, str) and json.dumps(value) in self._schemas.get(step.call.tool, ""):
            return ""
        origin = self._tracer.origin(value, name, step.call)
        if not text.isdigit():
            # What a step made is not there without it, even if its result only repeats the name that it was given.
            first = next(self._tracer.holders(text, step.call), None)
            if first is not None and self._results[first].echoes(text):
                _depend(step, self.steps[first])
        if origin is None:
            return ""
        source = self.steps[origin.call]
        _depend(step, source)
        if not step.held_back:
            self._check_position(step, source, text)
        if origin not in self._picks:
            self._picks[origin] = self._pick_names.new(snake_case(name) if len(snake_case(name)) > 1 else "id")
            source.picks[self._picks[origin]] = origin.pick
            source.picked[text] = origin.refs
        step.uses.add(self._picks[origin])
        step.passed.add(text)
        return f"{{ref:{self._picks[origin]}}}"

    def _check_position(self, step: StepDraft, source: StepDraft, value: str) -> None:
        """A pick goes by position, so it would miss in a list that lacks what a commented step had put before it."""
        for made in sorted(self._made.keys() & {*source.result.tokens, *source.result.places}):
            maker = self._made[made]
            if maker.call.finished < source.call.started and source.result.comes_first(made, value):
                _depend(step, maker)
                return


class _Names:
    """Gives out `name`, `name-2`, `name-3` and so on."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers: Counter[str] = Counter()

    def new(self, name: str) -> str:
        candidate = name
        while candidate in self._taken:
            self._numbers[name] += 1
            candidate = f"{name}-{self._numbers[name] + 1}"
        self._taken.add(candidate)
        return candidate


def _depend(step: StepDraft, earlier: StepDraft) -> None:
    if earlier.held_back and not step.held_back:
        step.held_back = f"it needs the result of {earlier.name}"


def _action(call: RecordedCall) -> str:
    """Return the tool's name, or a command's subcommands."""
    if call.tool:
        return re.sub(r"[^\w-]+", "-", call.tool)
    subcommands = list(takewhile(re.compile("[a-z][a-z-]{0,19}").fullmatch, call.arguments[1:3]))
    return "-".join(subcommands) or re.sub(r"[^\w-]+", "-", PurePath(call.arguments[0]).stem)
