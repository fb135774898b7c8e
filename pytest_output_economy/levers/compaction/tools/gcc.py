"""The diagnostics of gcc and clang. The linker's have no common form, and are kept as they are."""

import re

from ..failures import Failure, Findings
from ..lines import LogLines
from ..messages import Digest
from .reader import LogReader

_PLACE = r"((?:[A-Za-z]:)?[^\s:][^:]*:\d+)(?::\d+)?"
_DIAGNOSTIC = re.compile(rf"{_PLACE}: (fatal error|error|warning|note): (.*)")
_FUNCTION = re.compile(
    r"\S.*?: (?:In (?:\w+ )*(?:function|constructor|destructor) .(.*).|At top level|At global scope):$"
)
_INCLUDED = re.compile(rf"(?:In file included| +) from {_PLACE}[:,]$")
_INSTANTIATION = re.compile(
    rf"\S.*?: In (?:instantiation|substitution) of |{_PLACE}: +(?:recursively )?required (?:from|by) "
)
_SOURCE = re.compile(r" *(?:\d+|\+\+\+)? +\||\.{3,}$")
_CARETS = re.compile(r"[ ~]*\^[ ~]*$")
_RULE = re.compile(r"\[(-W[\w=,+#-]+)\]$")
_TOTALS = re.compile(r"\d+ (?:warning|error)s?(?: and \d+ errors?)? generated\.$")
_DEEPEST_INCLUDE = 200
# gcc quotes a macro's definition where the fault is in an argument, which the diagnostic itself has placed.
_BOILERPLATE = ("each undeclared identifier is reported only once", "in definition of macro")


class Gcc(LogReader):
    name = "gcc"
    signature = re.compile(r"\.(?:[ch](?:pp|xx|\+\+)?|cc|hh|tcc|mm?|cu):\d+:\d+: (?:fatal error|error|warning): ")

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        # What the lines above a diagnostic say of it.
        self._function = ""
        self._context = Digest(first=1, last=2)

    def read(self, line: str, lines: LogLines) -> bool:
        if diagnostic := _DIAGNOSTIC.match(line):
            self._read_diagnostic(diagnostic, lines)
        elif function := _FUNCTION.match(line):
            self._function = function[1] or ""
        elif included := _INCLUDED.match(line):
            self._context.add(f"included from {included[1]}")
        elif _INSTANTIATION.match(line):
            self._context.add(line)
            _skip_source(lines)
        elif _TOTALS.match(line):
            self.findings.add_total(line)
        else:
            return False
        return True

    def _read_diagnostic(self, diagnostic: re.Match[str], lines: LogLines) -> None:
        place, level, message = diagnostic.groups()
        _skip_source(lines)
        notes = Digest(first=4, last=2)
        while note := _take_note(lines):
            is_restating = note[1] == place and note[3].startswith("in expansion of macro")
            if not (is_restating or note[3].startswith(_BOILERPLATE)):
                notes.add(f"{note[1]}: note: {note[3]}")
            _skip_source(lines)
        named = _RULE.search(message)
        rule = named[1] if named else ""
        details = [f"{level}: {message}", *self._context.lines(), *notes.lines()]
        self.findings.add(Failure(details, place, self._function, rule=rule, is_warning="error" not in level))
        self._function = ""
        self._context = Digest(first=1, last=2)


def _take_note(lines: LogLines) -> re.Match[str] | None:
    """Take the next note, with the list of includes above it, if one comes next."""
    distance = 0
    while distance < _DEEPEST_INCLUDE and lines.peek_match(_INCLUDED, distance):
        distance += 1
    note = lines.peek_match(_DIAGNOSTIC, distance)
    if not note or note[2] != "note":
        return None
    for _ in range(distance + 1):
        next(lines)
    return note


def _skip_source(lines: LogLines) -> None:
    """Older compilers quote the source with no line number, above a line of carets."""
    if lines.peek_match(_CARETS, 1):
        next(lines)
        next(lines)
    lines.skip(_SOURCE)
