"""Split Markdown at its headings, and tell the sections that hold rules from the rest.

The hook has no time to load a Markdown library, and only headings and fences matter here.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

Kind = Literal["rules", "session", "changelog", "narrative"]

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r"\ufeff? {0,3}(#{1,6})(?:[ \t]|\s*$)")
_UNDERLINE = re.compile(r" {0,3}(?:(=+)|-{2,})\s*$")
_PLAIN_LINE = re.compile(r"\ufeff?(?!\d+[.)] )(?:\w|\*\*)")
_TITLES: dict[Kind, re.Pattern[str]] = {
    "rules": re.compile(
        r"\b(?:(?:rule|constraint|convention|guideline|guardrail|invariant|requirement|instruction|standard|contract"
        r"|warning|don['\u2019]t)s?|polic(?:y|ies)|style|safety|security|important|must|never|always|do not)\b"
    ),
    "session": re.compile(r"\b(?:sessions?|journal|scratch(?:pad)?|work ?log)\b"),
    "changelog": re.compile(r"\b(?:change ?log|history|releases|release notes|recent changes)\b"),
}
# What reads as a heading without being one: `**Rules**`, `Rules:`, or one that an unclosed fence has swallowed.
_CAPTION = re.compile(r"^(?:#{1,6} .{1,60}|\*\*.{1,40}\*\*.*|\w.{0,40}:\r?)\n", re.MULTILINE)
_ORDER = re.compile(
    r"\b(?:MUST|NEVER|ALWAYS|IMPORTANT|DO NOT)\b|<!-- ?rules ?-->"
    r"|^[-+*>_\d.) \t]*+(?i:(?:never|always|do not|don['\u2019]t|you must)\b|rule:)",
    re.MULTILINE,
)


class Section(NamedTuple):
    """A heading and what follows it, up to the next heading of any level. Text before the first has level 0.

    `start` is the index of its first line, and `parents` are the sections that it is nested in.
    """

    start: int
    level: int
    title: str
    heading: list[str]
    body: list[str]
    parents: tuple["Section", ...]

    @property
    def lines(self) -> list[str]:
        return self.heading + self.body

    @property
    def text(self) -> str:
        return "".join(self.lines)


def split_lines(text: str) -> list[str]:
    """Return the lines with their endings. Only LF ends one, as in an editor."""
    return _LINE.findall(text)


def blocks(lines: Sequence[str]) -> Iterator[range]:
    """Yield the indices of each fenced block, which is never split, and of each other line alone."""
    start = 0
    while start < len(lines):
        end = start + 1
        if fence := _FENCE.match(lines[start]):
            closers = (index + 1 for index in range(end, len(lines)) if _closes(lines[index], fence[1]))
            end = next(closers, len(lines))
        yield range(start, end)
        start = end


def split_sections(text: str) -> list[Section]:
    """Return sections whose texts add up to `text`."""
    lines = split_lines(text)
    headings = [(0, 0, 0), *_headings(lines)]
    ends = [start for start, _, _ in headings[1:]] + [len(lines)]
    sections: list[Section] = []
    nest: tuple[Section, ...] = ()
    for (start, height, level), end in zip(headings, ends, strict=True):
        if end > start:
            title = lines[start].strip("\ufeff# \t\r\n") if level else ""
            parents = tuple(parent for parent in nest if 0 < parent.level < level)
            body = start + height
            sections.append(Section(start, level, title, lines[start:body], lines[body:end], parents))
            nest = (*parents, sections[-1])
    return sections


def kind_of(section: Section) -> Kind:
    """Any sign of a rule makes the whole section rules. Otherwise the nearest heading that names a kind decides."""
    titles = [each.title[:200].lower() for each in (section, *reversed(section.parents))]
    named = [kind for title in titles for kind, words in _TITLES.items() if words.search(title)]
    captions = "".join(_CAPTION.findall(section.text)).lower()
    if "rules" in named or _TITLES["rules"].search(captions) or _ORDER.search(section.text):
        return "rules"
    return named[0] if named else "narrative"


def front_matter(lines: Sequence[str]) -> Sequence[str]:
    """Return the lines of the YAML front matter, with its two markers."""
    if lines and lines[0].strip("\ufeff \r\n") == "---":
        closers = (index + 1 for index in range(1, len(lines)) if lines[index].rstrip() == "---")
        return lines[: next(closers, 0)]
    return []


def _headings(lines: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Yield the first line, the height and the level of each heading."""
    first = len(front_matter(lines))
    for index in (first + block.start for block in blocks(lines[first:])):
        if marks := _HEADING.match(lines[index]):
            yield index, 1, len(marks[1])
        elif index > first and (underline := _UNDERLINE.match(lines[index])) and _PLAIN_LINE.match(lines[index - 1]):
            yield index - 1, 2, 1 if underline[1] else 2


def _closes(line: str, fence: str) -> bool:
    line = line.strip()
    return line.startswith(fence) and not line.strip(fence[0])
