"""Find the earlier result that gave a value, and a selector that will find its fresh counterpart in a replay."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ...secrets import has_secret
from ..output import StepOutput
from .calls import Place, RecordedCall, flag_before, key_of, scalars, snake_case
from .patterns import TOKEN, lead_of, looks_generated, names_an_id, patterns_for

_QUANTITY = re.compile(
    r"(?:^|_)(?:[a-z]|limit|count|max|min|size|page|offset|depth|timeout|lines?|head|tail|top|first|last|length)(?:_|$)"
)
# How many of a value's places in one result are tried.
_MOST_PLACES = 20


@dataclass(frozen=True)
class Origin:
    """Where a value came from: the index of a call, a selector for the value, and one for all the refs of its kind."""

    call: int
    pick: str
    refs: str


class Result:
    """A call's result, ready to search."""

    def __init__(self, call: RecordedCall) -> None:
        self.call = call
        self.output = StepOutput(call.result, ())
        #: The strings of the parts that are JSON, and the whole of the others.
        self.texts: list[str] = []
        #: For each string and number in the JSON, as text, its places.
        self.places: dict[str, list[Place]] = defaultdict(list)
        self.tokens: set[str] = set()
        for document in self.output.documents:
            if self._only_wraps_text(document.tree):
                continue
            self.tokens.update(TOKEN.findall(document.text))
            if document.tree is None:
                self.texts.append(document.text)
            for place, value in scalars(document.tree):
                self.places[str(value)].append(place)
                if isinstance(value, str):
                    self.texts.append(value)
        # In the text of JSON, the n of a \n runs into the word after it.
        self.tokens.update(TOKEN.findall("\n".join(self.texts)))

    def _only_wraps_text(self, tree: object) -> bool:
        """A server is free to drop a structured copy of its text, so no selector may depend on one."""
        if not isinstance(tree, dict) or len(tree) != 1:
            return False
        return any(document.text in tree.values() for document in self.output.documents)

    def comes_first(self, one: str, other: str) -> bool:
        """Whether the result has `one` before `other`."""
        for document in self.output.documents:
            start = next(whole_occurrences(one, document.text), None)
            if start is not None and start < next(whole_occurrences(other, document.text), 0):
                return True
        return False

    @cached_property
    def _arguments(self) -> str:
        return "\n".join(str(value) for _, value in scalars(self.call.arguments))

    def echoes(self, value: str) -> bool:
        """Whether the call was given the value, so that the agent did not learn it from the result."""
        if value.isdigit() and not looks_generated(value):
            # `limit = 1` does not make the id 1 an echo.
            for place, argument in scalars(self.call.arguments):
                if str(argument) == value and not is_quantity(name_of(self.call, place)):
                    return True
            return False
        return next(whole_occurrences(value, self._arguments), None) is not None


class Tracer:
    """Knows the results of a session, in the order in which their calls started."""

    def __init__(self, results: list[Result]) -> None:
        self._results = results
        self._holders: dict[str, list[int]] = defaultdict(list)
        for index, result in enumerate(results):
            for token in result.tokens:
                self._holders[token].append(index)
        self._origins: dict[tuple[str | int, str], Origin] = {}

    def holders(self, value: str, user: RecordedCall) -> Iterator[int]:
        """Yield the calls whose results `user` had seen, and that have the rarest token of the value."""
        candidates = [self._holders.get(token, []) for token in TOKEN.findall(value)]
        for index in min(candidates, key=len, default=[]):
            call = self._results[index].call
            if call.started >= user.started:
                return
            if call.finished < user.started:
                yield index

    def origin(self, value: str | int, name: str, user: RecordedCall) -> Origin | None:
        """Return the first result that gave the `value` which `user` passed as its argument `name`, if one did."""
        known = self._origins.get((value, name))
        if known and self._results[known.call].call.finished < user.started:
            return known
        for index in self.holders(str(value), user):
            result = self._results[index]
            if result.echoes(str(value)):
                continue
            for pick, refs in _selectors(result, str(value), name):
                if str(result.output.first(pick)) == str(value) and not has_secret(pick):
                    self._origins[value, name] = Origin(index, pick, refs)
                    return self._origins[value, name]
        return None


def name_of(call: RecordedCall, place: Place) -> str:
    """Return the name of the argument at `place`: its key, or in a command its flag."""
    if call.tool:
        return key_of(place)
    return flag_before(call.arguments, int(place[0]))


def is_quantity(name: str) -> bool:
    """Whether an argument of this name is an amount, and not an id. A flag of one letter counts as an amount."""
    return bool(_QUANTITY.search(snake_case(name))) and not names_an_id(name)


def whole_occurrences(value: str, text: str) -> Iterator[int]:
    """Yield each index at which the text has the value, other than as a part of a longer word or number."""
    start = text.find(value)
    while start >= 0:
        end = start + len(value)
        runs_in = re.search(r"\w[-.]?\Z", text[max(start - 2, 0) : start])
        runs_on = re.match(r"[-.]?\w", text[end : end + 2])
        if not runs_in and not runs_on:
            yield start
        start = text.find(value, end)


def _selectors(result: Result, value: str, name: str) -> Iterator[tuple[str, str]]:
    """Yield a selector for each likely place of the value in a result, with one for all the refs of its kind."""
    is_small_number = value.isdigit() and not looks_generated(value)
    if value.isdigit() and is_quantity(name):
        return
    places = result.places.get(value, [])[:_MOST_PLACES]
    for place in sorted(places, key=lambda place: not names_an_id(key_of(place))):
        key = key_of(place)
        if not is_small_number or names_an_id(key) or snake_case(key) == snake_case(name):
            yield _json_path(place, every_item=False), _json_path(place, every_item=True)

    for text in _texts_to_search(result, is_small_number):
        if text == value and places:
            continue
        for start in islice(whole_occurrences(value, text), _MOST_PLACES):
            if _is_offered(text, start, value, name):
                yield from _regular_expressions(text, start, value)


def _texts_to_search(result: Result, is_small_number: bool) -> list[str]:
    if is_small_number:
        return result.texts
    # The raw JSON comes last. It is needed only for an id that is a key.
    raw_json = [document.text for document in result.output.documents if document.tree is not None]
    return result.texts + raw_json


def _is_offered(text: str, start: int, value: str, name: str) -> bool:
    """Whether the value at `start` stands there as a thing to pass on, and not as a word or a figure in prose."""
    if any(map(looks_generated, TOKEN.findall(value))) or re.search(r"\w[./]\w", value):
        return True
    lead = lead_of(text, start)
    after = text[start + len(value) :][:2]
    starts_line = not text[text.rfind("\n", 0, start) + 1 : start].strip(" -*[")
    if value.isdigit():
        label = snake_case(lead)
        is_named = names_an_id(lead) or (bool(label) and label in snake_case(name).split("_"))
        return is_named or lead.endswith("#") or (starts_line and bool(re.match(r"[\t:\]|]| [ |A-Z]", after)))
    is_labelled = bool(re.search(r"[:=\]\t\"'`] ?\Z", lead))
    return (starts_line or is_labelled) and bool(re.match(r"[\n\t\"'`,]|  | \(|\Z", after))


def _regular_expressions(text: str, start: int, value: str) -> Iterator[tuple[str, str]]:
    for lead, form in patterns_for(text, start, value):
        refs = f"{lead}({form})"
        for earlier, match in enumerate(re.finditer(refs, text, re.MULTILINE)):
            if match[1] == value:
                if earlier:
                    # The shorter way of counting is wrong where a lead also stands before something else.
                    if lead not in ("^", r"\b"):
                        yield rf"(?s)\A(?>.*?{lead}){{{earlier + 1}}}({form})", refs
                    yield rf"(?s)\A(?>.*?{lead}{form}){{{earlier}}}.*?{refs}", refs
                else:
                    yield refs, refs
                break


def _json_path(place: Place, every_item: bool) -> str:
    path = "$"
    for step in place:
        if isinstance(step, int):
            path += "[*]" if every_item else f"[{step}]"
        elif looks_generated(step) and not re.fullmatch(r"[A-Za-z_]+\d{1,3}", step):
            path += ".*"  # The key is an id itself, and a replay will have another.
        elif step.isascii() and step.isidentifier():
            path += f".{step}"
        else:
            path += f"[{json.dumps(step)}]"
    return path
