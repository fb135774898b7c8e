"""Split Markdown at its headings, and tell the sections that hold rules from the rest."""

import re
from typing import Literal, NamedTuple

from .. import markdown
from .inputs import refuse_huge

SectionKind = Literal["rules", "session", "changelog", "narrative"]

_TITLES: dict[SectionKind, re.Pattern[str]] = {
    "rules": re.compile(
        r"\b(?:(?:rule|constraint|convention|guideline|guardrail|invariant|requirement|instruction|standard|contract"
        r"|warning|don['\u2019]t)s?|polic(?:y|ies)|style|safety|security|important|must|never|always|do not)\b"
    ),
    "session": re.compile(r"\b(?:sessions?|journal|scratch(?:pad)?|work ?log)\b"),
    "changelog": re.compile(r"\b(?:change ?log|history|releases|release notes|recent changes)\b"),
}
# What reads as a heading without being one: `**Rules**`, `Rules:`, or one that an unclosed fence has swallowed.
_CAPTION = re.compile(r"^(?:#{1,6} .{1,60}|\*\*.{1,40}\*\*.*|\w.{0,40}:)\n", re.MULTILINE)
_COMMAND = re.compile(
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


def split_sections(text: str) -> list[Section]:
    """Return sections whose texts add up to `text`."""
    refuse_huge(text, "the text")
    lines = markdown.lines_of(text)
    preamble = markdown.Block("heading", range(0), nested=False, text="")
    headings = [preamble, *markdown.headings(markdown.with_lf(text))]
    ends = [heading.lines.start for heading in headings[1:]] + [len(lines)]
    sections: list[Section] = []
    enclosing: tuple[Section, ...] = ()
    for heading, end in zip(headings, ends, strict=True):
        start = heading.lines.start
        body = heading.lines.stop
        if end > start:
            parents = tuple(parent for parent in enclosing if 0 < parent.level < heading.rank)
            title = markdown.unwrapped(heading.text)
            sections.append(Section(start, heading.rank, title, lines[start:body], lines[body:end], parents))
            enclosing = (*parents, sections[-1])
    return sections


def kind_of(section: Section) -> SectionKind:
    """Any sign of a rule makes the whole section rules. Otherwise the nearest heading that names a kind decides."""
    named: list[SectionKind] = []
    for each in (section, *reversed(section.parents)):
        for kind, words in _TITLES.items():
            if words.search(each.title[:200].lower()):
                named.append(kind)
    text = markdown.with_lf(section.text)
    captions = "".join(_CAPTION.findall(text)).lower()
    if "rules" in named or _TITLES["rules"].search(captions) or _COMMAND.search(text):
        return "rules"
    if named:
        return named[0]
    return "narrative"
