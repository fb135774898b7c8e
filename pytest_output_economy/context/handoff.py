"""Check a handoff: the note that one session leaves for the next."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import markdown
from ..errors import InputError
from ..metrics.document import count_lines
from . import pointers
from .tree import Tree, read_bounded

_TAG = re.compile(r"\[(/?)([A-Z][A-Z_]*)\]\s*$")
_LABEL = re.compile(r"(?:[-*+] )?[*_]{0,2}(\w[\w /&'-]{0,40})(?::[*_]{0,2}|[*_]{2}:?)(?:\s(.*))?$", re.DOTALL)
_MARKER = re.compile(r"[\s>]*+(?:(?:[-*+]|\d+[.)])(?:\s+|$))?(?:\[[ xX]?\])?")
_SLOT = re.compile(r"<[^<>]*>|\{\{?[^{}]*\}\}?|\[[^\[\]]*\](?!\()")
_FILLER = re.compile(r"\b(?:todo|tbd|tba|fixme|wip|xxx+|placeholder|(?:item|task|step) \d+|yyyy-mm-dd)\b", re.I)
_PROMPT = re.compile(
    r"\W*+(?:(?:todo|tbd)\W+)?(?:lorem ipsum|fill (?:this|me|in|out)\b|to be (?:filled|written|completed)"
    r"|(?:describe|list|summari[sz]e|write|note) (?:what|any|here)\b)|.*\bgoes here\W*$",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"\([^()]*\)|_[^_]*_|\*[^*]*\*")
_NOTHING = re.compile(r"\W*+_?(?:none|nothing|n/a|no \w+)(?: yet)?[\W_]*$", re.IGNORECASE)
_LABEL_RANK = 7


@dataclass(frozen=True)
class Handoff:
    """What `handoff` returns. `sections` has the lines that fill each; `unchecked` are paths outside the repository."""

    path: str
    lines: int
    sections: dict[str, list[str]]
    paths: tuple[str, ...]
    unchecked: tuple[str, ...]
    problems: tuple[str, ...]


@dataclass(frozen=True)
class _Title:
    """A heading, a `[TAG]` or a `Label:` line. `rest` is what follows a label on its line."""

    text: str
    line: int
    rank: int
    rest: str = ""


def inspect_handoff(root: Path, file: Path, names: Sequence[str], max_lines: int, template: Path | None) -> Handoff:
    """Judge the handoff `file` of the project at `root`. A line of the `template` fills nothing."""
    label = Path(os.path.relpath(file, root)).as_posix()
    if template and not template.is_file():
        raise InputError(f"The template {template.name} does not exist. Correct its path.")
    if not file.is_file():
        return Handoff(label, 0, {}, (), (), ("there is no such file. Write the handoff, or correct its path.",))
    written = read_bounded(file, label)
    boilerplate = set()
    if template:
        boilerplate = {line.strip() for line in read_bounded(template, template.name).split("\n")}
    text = markdown.blank_comments(written)
    outline = _Outline(text, names, boilerplate)

    tree = Tree(root)
    folder = tree.resolve(posixpath.dirname(label), tree.root) or ""
    # Each path with its first line, by whether it exists. None is for a path outside the repository.
    found: dict[bool | None, dict[str, int]] = {True: {}, False: {}, None: {}}
    for pointer in pointers.pointers(tree, text):
        if pointer.certain or not outline.is_about_branches(pointer.line - 1):
            found[pointers.exists(tree, pointer.path, folder)].setdefault(pointer.path, pointer.line)

    size = count_lines(written)
    problems = []
    if size > max_lines:
        problems.append(f"{size:,} lines is over the cap of {max_lines:,} (max_lines). Shorten it.")
    problems += outline.problems()
    problems += [f"line {line}: {path} does not exist. Correct the path." for path, line in found[False].items()]
    return Handoff(label, size, outline.fillings, tuple(found[True]), tuple(found[None]), tuple(problems))


class _Outline:
    """The wanted sections of a handoff: where each is, and the lines that really fill it."""

    def __init__(self, text: str, names: Sequence[str], boilerplate: set[str]) -> None:
        self._names, self._boilerplate = names, boilerplate
        self._lines = markdown.lines_of(text)
        self._titles = list(_titles(text, self._lines, names))
        self._extents: dict[str, range] = {}
        self.fillings: dict[str, list[str]] = {}
        for name in names:
            if title := _title_of(name, self._titles):
                self._extents[name] = self._extent(title)
                self.fillings[name] = list(self._filling(title, self._extents[name]))

    def problems(self) -> Iterator[str]:
        for name in self._names:
            if name not in self.fillings:
                yield f'the section "{name}" is missing. Add it, as in: ## {name.capitalize()}'
            elif not self.fillings[name]:
                line = self._extents[name].start + 1
                yield f'line {line}: the section "{name}" is not filled in. Fill it, or write "None".'
        said = [line for filling in self.fillings.values() for line in filling]
        if len(said) > 1 and all(map(_NOTHING.match, said)):
            yield "no section says anything, so it is a stub. Say what was done, or what is open."

    def is_about_branches(self, number: int) -> bool:
        line = "".join(self._lines[number : number + 1])
        return number in self._extents.get("worktrees", ()) or "branch" in line[:500].lower()

    def _extent(self, title: _Title) -> range:
        """Return the lines from a title to the next of its rank, or to another section's own heading."""
        sections = set(map(_words, self._names))
        for other in self._titles:
            is_next = other.rank <= title.rank or (other.rank < _LABEL_RANK and _words(other.text) in sections)
            if other.line > title.line and is_next:
                return range(title.line, other.line)
        return range(title.line, len(self._lines))

    def _filling(self, title: _Title, extent: range) -> Iterator[str]:
        headings = {each.line for each in self._titles if each.rank < _LABEL_RANK}
        for number in extent:
            whole = self._lines[number].strip()
            line = title.rest.strip() if number == title.line else whole
            is_table_header = any(map(markdown.is_table_rule, self._lines[number + 1 : number + 2]))
            if number in headings or is_table_header or line.startswith(("```", "~~~")):
                continue
            if _NOTHING.match(line) or (whole not in self._boilerplate and _says_something(line)):
                yield line


def _titles(text: str, lines: list[str], names: Sequence[str]) -> Iterator[_Title]:
    blocks = markdown.blocks(text)
    headings = {block.lines.start: block for block in blocks if block.kind == "heading"}
    code = {number for block in blocks if block.kind in markdown.CODE for number in block.lines}
    for number, line in enumerate(lines):
        if number in headings:
            yield _Title(headings[number].text, number, headings[number].rank)
        elif number in code:
            continue
        elif tag := _TAG.match(line):
            if _is_named(tag[2], names):
                yield _Title("" if tag[1] else tag[2], number, _LABEL_RANK)
        elif (label := _LABEL.match(line)) and _is_named(label[1], names):
            yield _Title(label[1], number, _LABEL_RANK, label[2] or "")


def _words(text: str) -> str:
    """Return the words in lower case and in the singular, with a space at each end."""
    return " " + "".join(f"{word.removesuffix('s')} " for word in re.findall(r"[^\W\d_]+", text.lower()))


def _is_named(title: str, names: Sequence[str]) -> bool:
    return any(_words(title).startswith(_words(name)) for name in names)


def _title_of(name: str, titles: list[_Title]) -> _Title | None:
    """Prefer "Done" to "Done today", and that to "What is done". A heading beats a label."""
    wanted = _words(name)
    fits = []
    for title in titles:
        words = _words(title.text)
        if words.startswith(wanted) or (wanted in words and title.rank > 1 and f" not{wanted}" not in words):
            drawbacks = (title.rank == _LABEL_RANK, words != wanted, not words.startswith(wanted), title.line)
            fits.append((drawbacks, title))
    return min(fits)[1] if fits else None


def _says_something(line: str) -> bool:
    content = _MARKER.sub("", line, count=1).strip()
    if _PROMPT.match(content) or _ASIDE.fullmatch(content):
        return False
    content = _FILLER.sub("", _SLOT.sub("", content))
    # A label such as "Branch:" says nothing without its value.
    label, colon, value = content.partition(":")
    return any(map(str.isalnum, value if colon and len(label.split()) <= 3 else content))
