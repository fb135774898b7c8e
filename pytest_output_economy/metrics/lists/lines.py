"""The graph of model.py as the baseline stores it: a line of clauses for each path, which reads back exactly.

    "limit": "integer; <=100; or null; default; described in 4 words"
    "rows": "array of object; minItems 1; required"
    "rows[].state": "string; one of all, open"
    "rows[].parent": "object; see rows[]"

`or` starts the next variant of a union, and `each` a clause about an array's items. `see` says where members that are
shared were written. The paths of a second variant's members carry `<2>`. The root is `()`.
"""

import json
import re
from collections import defaultdict, deque
from urllib.parse import unquote

from ...wording import count
from .model import BOUNDS, ITEMS, Slot, Variant

_ROOT = "()"
_SIGNS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}
_KEYWORDS = {sign: keyword for keyword, sign in _SIGNS.items()}
_MAX_PATH = 100  # A longer path starts afresh from a number, or the paths of a deep schema would be of quadratic size.
_RESERVED = re.compile(r"[.\[\]{}<>()#%;]")
_LAST_STEP = re.compile(r"(.*?)(\.?[^.\[\]{}<>]+|\[\d*\]|\{[^{}]*\})", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[,;] |\A["\s]|[,;\s]\Z|\A\Z')
_SIGNED = re.compile(r"([<>]=?)(.*)")


def write_lines(root: Slot) -> dict[str, str]:
    """Return the line of each path. A root that is just an object has none."""
    return _LineWriter().write(root)


class _LineWriter:
    def __init__(self) -> None:
        self._written: dict[int, str] = {}
        self._pending: deque[tuple[str, Slot]] = deque()

    def write(self, root: Slot) -> dict[str, str]:
        lines = {}
        self._pending.append(("", root))
        while self._pending:
            path, slot = self._pending.popleft()
            lines[path or _ROOT] = "; ".join(self._slot_clauses(path, slot))
        if lines[_ROOT] == "object":
            del lines[_ROOT]
        return lines

    def _slot_clauses(self, path: str, slot: Slot, is_item: bool = False) -> list[str]:
        clauses: list[str] = []
        for number, variant in enumerate(slot.variants, 1):
            own = _variant_clauses(variant)
            if variant.members:
                self._write_members(own, variant, _base(path, number), is_item)
            if clauses:
                own[0] = f"or {own[0]}"
            clauses += own
        return (clauses or ["nothing"]) + _flags(slot)

    def _write_members(self, clauses: list[str], variant: Variant, base: str, is_item: bool) -> None:
        if id(variant.members) in self._written:
            clauses.append(f"see {self._written[id(variant.members)] or _ROOT}")
            return
        if len(base) > _MAX_PATH:
            base = f"#{len(self._written)}"
            clauses.append(f"see {base}")
            is_item = True
        self._written[id(variant.members)] = base
        for step, slot in variant.members.items():
            if step == ITEMS and variant.type == "array" and not is_item:
                first, *others = self._slot_clauses(base + ITEMS, slot, is_item=True)
                clauses[0] = f"array of {first}"
                clauses.extend(f"each {clause}" for clause in others)
            else:
                self._pending.append((_child_path(base, step), slot))


def _base(path: str, number: int) -> str:
    return path if number == 1 else f"{path}<{number}>"


def _child_path(base: str, step: str) -> str:
    if step.startswith("."):
        name = _escape(step[1:]) or "%"
        return f"{base}.{name}" if base else name
    return base + step[0] + _escape(step[1:-1]) + step[-1]


def _escape(name: str) -> str:
    return _RESERVED.sub(lambda match: f"%{ord(match[0]):02X}", name)


def _variant_clauses(variant: Variant) -> list[str]:
    clauses = [variant.type]
    if variant.values is not None:
        clauses.append("one of " + ", ".join(map(_quote, sorted(variant.values))))
    for keyword in BOUNDS:
        if keyword in variant.bounds:
            clauses.append(_SIGNS.get(keyword, f"{keyword} ") + str(variant.bounds[keyword]))
    for keyword, text in sorted(variant.rules):
        clauses.append(f"{keyword} {_quote(text)}")
    if variant.closed:
        clauses.append("closed")
    return clauses


def _flags(slot: Slot) -> list[str]:
    flags = []
    if not slot.declared:
        flags.append("undeclared")
    if slot.required:
        flags.append("required")
    if slot.default:
        flags.append(slot.default)
    if slot.words:
        flags.append(f"described in {count(slot.words, 'word')}")
    return flags


def _quote(text: str) -> str:
    """Quote a text that could be misread. What is returned never holds a separator, so a line can simply be split."""
    if not _NEEDS_QUOTES.search(text):
        return text
    return json.dumps(text, ensure_ascii=False).replace(", ", ",\\u0020").replace("; ", ";\\u0020")


def _unquote(text: str) -> str:
    return str(json.loads(text)) if text.startswith('"') else text


def read_lines(lines: dict[str, str]) -> Slot:
    """Return the root of the graph that `write_lines` wrote."""
    members: defaultdict[str, dict[str, Slot]] = defaultdict(dict)
    for path, line in lines.items():
        match = _LAST_STEP.fullmatch(path)
        if match and path != _ROOT:
            base, step = match.groups()
            if step[0] not in "[{":
                step = "." + step.removeprefix(".")
            members[base][unquote(step) if step != ".%" else "."] = _read_slot(path, line.split("; "), members)
    return _read_slot("", lines.get(_ROOT, "object").split("; "), members)


def _read_slot(path: str, clauses: list[str], members: defaultdict[str, dict[str, Slot]]) -> Slot:
    slot = Slot()
    groups: list[list[str]] = []
    for clause in clauses:
        if clause == "required":
            slot.required = True
        elif clause == "undeclared":
            slot.declared = False
        elif clause in ("default", "default null"):
            slot.default = clause
        elif clause.startswith("described in "):
            slot.words = int(clause.split()[2].replace(",", ""))
        elif not groups or clause.startswith("or "):
            groups.append([clause.removeprefix("or ")])
        else:
            groups[-1].append(clause)
    for number, group in enumerate(groups, 1):
        if group != ["nothing"]:
            slot.variants.append(_read_variant(_base(path, number), group, members))
    return slot


def _read_variant(base: str, clauses: list[str], members: defaultdict[str, dict[str, Slot]]) -> Variant:
    type_name, _, item_type = clauses[0].partition(" of ")
    variant = Variant(type_name, members=members[base])
    item_clauses = [item_type]
    for clause in clauses[1:]:
        word, _, rest = clause.partition(" ")
        signed = _SIGNED.fullmatch(clause)
        if word == "each":
            item_clauses.append(rest)
        elif word == "see":
            variant.members = members["" if rest == _ROOT else rest]
        elif word == "one":
            variant.values = frozenset(map(_unquote, rest.removeprefix("of ").split(", ")))
        elif word == "closed":
            variant.closed = True
        elif signed:
            variant.bounds[_KEYWORDS[signed[1]]] = json.loads(signed[2])
        elif word in BOUNDS:
            variant.bounds[word] = json.loads(rest)
        else:
            variant.rules |= {(word, _unquote(rest))}
    if item_type:
        variant.members[ITEMS] = _read_slot(base + ITEMS, item_clauses, members)
    return variant
