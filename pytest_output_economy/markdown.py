"""The little of Markdown that matters here: code, comments, paragraphs, headings, imports and front matter."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

CODE = ("fence", "code_block")
_SUFFIXES = (".md", ".mdc", ".markdown", ".cursorrules")
_COMMENT = re.compile(r"<!--.*?(?:-->|(\Z))", re.DOTALL)
_IMPORT = re.compile(r"(?<![^\s*])@((?:\\ |[^\s\\*])+)")
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]|\s*$)")
_UNDERLINE = re.compile(r" {0,3}(?:(=+)|-{2,})\s*$")
_PLAIN_LINE = re.compile(r"(?!\d+[.)] )(?:[\w=]|\*\*)")

_OPENING = re.compile(r"\ufeff?(?:[ \t]*[\r\n])*+---[ \t]*(?:\r\n?|\n)")
_CLOSING = re.compile(r"---(?<=[\r\n]---)[ \t]*(?:\r\n?|\n|\Z)")
_KEY = re.compile(r"""^["']?(\w[\w-]*)["']?[ \t]*:""", re.MULTILINE)
_PLAIN_VALUE = re.compile(r"\w[^\n#]*")
_YAML_COMMENT = re.compile(r"(?<!\S)#.*")
# A comma within braces belongs to its glob.
_GLOB = re.compile(r"(?:\{[^{}\n]*\}|[^,\n])+")


@dataclass(frozen=True, slots=True)
class Block:
    """A block at any depth. `kind` is `paragraph`, `heading`, `table`, `fence` and so on; `rank` is a heading's."""

    kind: str
    lines: range
    nested: bool
    text: str
    rank: int = 0


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def is_table_rule(line: str) -> bool:
    """Whether this is the line of dashes under a table's header."""
    return "|" in line and "-" in line and not line.strip(" \t\r\n:|-")


def with_lf(text: str) -> str:
    """Return the text with LF for each CRLF or CR."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def lines_of(text: str) -> list[str]:
    """Split where Markdown does, and keep the line ends."""
    return io.StringIO(text, newline="").readlines()


@lru_cache(maxsize=256)
def blocks(text: str, html: bool = False) -> list[Block]:
    """Return the blocks in order.

    Rules files wrap their prose and fences in tags such as `<important>`. With `html`, those hide what they hold.
    """
    tokens = _parser(html).parse(text)
    found = []
    for index, token in enumerate(tokens):
        if token.map and token.type != "inline":
            kind = token.type.removesuffix("_open")
            content = tokens[index + 1].content if kind in ("paragraph", "heading") else token.content
            rank = int(token.tag[1]) if kind == "heading" else 0
            found.append(Block(kind, range(*token.map), token.level > 0, content, rank))
        elif token.type in ("td_open", "th_open"):
            found.append(Block("cell", found[-1].lines, True, tokens[index + 1].content))
    return found


def prose(text: str) -> Iterator[Block]:
    """Yield the blocks that hold words and are not code."""
    return (block for block in blocks(text) if block.kind in ("paragraph", "heading", "cell"))


def spans(text: str) -> list["Token"]:
    """Return a block's text as plain text, code spans and links."""
    tokens: list[Token] = []
    _parser(False).inline.parse(text, _parser(False), {}, tokens)
    return tokens


def imports(text: str) -> list[str]:
    """Return the target of each `@path` outside code."""
    if not _IMPORT.search(text):
        return []
    written = []
    for block in prose(text):
        if "@" in block.text:
            for span in _plain(block.text):
                written += _IMPORT.findall(span.content)
    targets = [target.partition("#")[0].replace("\\ ", " ") for target in written]
    return list(filter(None, dict.fromkeys(targets)))


def without_comments(text: str) -> str:
    """Return the text without its block-level HTML comments, or the extra blank lines that would be left."""
    if "<!--" not in text:
        return text
    lines = lines_of(text)
    kept: list[str] = []
    position = 0
    for block in blocks(text, html=True):
        if block.kind == "html_block" and not block.nested and block.text.lstrip().startswith("<!--"):
            kept += lines[position : block.lines.start]
            position = block.lines.stop
            if (rest := blank_comments(block.text)).strip():
                kept.append(rest.lstrip("\n"))
            elif not kept or kept[-1].isspace():
                while position < len(lines) and lines[position].isspace():
                    position += 1
    return "".join(kept + lines[position:])


def blank_comments(text: str) -> str:
    """Return the text with every closed HTML comment blanked, and its line numbers unchanged."""
    return _COMMENT.sub(lambda match: match[0] if match[1] is not None else "\n" * with_lf(match[0]).count("\n"), text)


def unwrapped(paragraph: str) -> str:
    """Return a paragraph on one line, so that a copy equals its original however each is wrapped."""
    return " ".join(line.strip() for line in paragraph.split("\n"))


def headings(text: str) -> Iterator[Block]:
    """Yield the headings that divide a document into sections. Their `lines` count the front matter too.

    This and `unbreakable_runs` go line by line, since the hook has no time to load the parser behind `blocks`.
    """
    lines = lines_of(text.removeprefix("\ufeff"))
    first = len(lines_of(split_front_matter(text)[0]))
    paragraph = None  # The line at which the paragraph in hand began.
    for run in unbreakable_runs(lines[first:]):
        index = first + run.start
        line = lines[index]
        if marks := _HEADING.match(line):
            yield Block("heading", range(index, index + 1), False, line.strip("# \t\r\n"), len(marks[1]))
        elif paragraph is not None and (underline := _UNDERLINE.match(line)):
            title = "".join(lines[paragraph:index]).strip()
            yield Block("heading", range(paragraph, index + 1), False, title, 1 if underline[1] else 2)
        elif _PLAIN_LINE.match(line):
            paragraph = index if paragraph is None else paragraph
            continue
        paragraph = None


def unbreakable_runs(lines: Sequence[str]) -> Iterator[range]:
    """Yield the indices of each fenced block, which is never split, and of each other line alone."""
    start = 0
    while start < len(lines):
        end = start + 1
        if fence := _FENCE.match(lines[start]):
            while end < len(lines) and not _closes(lines[end], fence[1]):
                end += 1
            end = min(end + 1, len(lines))
        yield range(start, end)
        start = end


def _closes(line: str, fence: str) -> bool:
    line = line.strip()
    return line.startswith(fence) and not line.strip(fence[0])


def _plain(text: str) -> Iterator["Token"]:
    return (span for span in spans(text) if span.type == "text")


@cache
def _parser(html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": html, "maxNesting": 100}).enable("table")
    # Emphasis and escapes would cut a path such as src/__init__.py in pieces.
    parser.disable(["emphasis", "escape", "entity", "reference"])
    parser.core.ruler.enableOnly(["normalize", "block"])
    return parser


@dataclass(frozen=True)
class FrontMatter:
    """`values` are as written. `late` says that blank lines come first, where a host may not look."""

    values: dict[str, str]
    body: str
    late: bool = False

    def text(self, key: str) -> str:
        """Return the value of `key` as a string, empty if it is not set."""
        written = self.values.get(key, "")
        value = _yaml_string(written)
        return (written if value is None else value).strip()

    def flag(self, key: str) -> bool:
        """Whether `key` is set to true."""
        return self.text(key).lower() in ("true", "yes", "on")

    def globs(self, key: str) -> list[str]:
        """Read a YAML list, a flow list or a comma-separated line, quoted or not."""
        written = _YAML_COMMENT.sub("", self.values.get(key, "")).strip()
        if written.startswith("[") and written.endswith("]"):
            written = written[1:-1]
        globs = (item.strip().removeprefix("-").strip(" \t\"'") for item in _GLOB.findall(written))
        return [glob for glob in globs if glob not in ("", "null", "~", "|", ">", "|-", ">-")]


def split_front_matter(text: str) -> tuple[str, str]:
    """Return the front matter with its fences, empty if there is none, and the rest."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not closing:
        return "", text
    return text[: closing.end()], text[closing.end() :]


def front_matter(text: str) -> FrontMatter:
    """Read the front matter of a text. People often write what is not valid YAML, so each key is read on its own."""
    head, body = split_front_matter(text)
    _, *pieces = _KEY.split(with_lf(head).rstrip().removesuffix("---"))
    values = dict(zip(pieces[::2], pieces[1::2], strict=True))
    if not values:
        return FrontMatter({}, text)  # It is prose between two horizontal rules.
    return FrontMatter(values, body, late=not head.startswith("---"))


@lru_cache(maxsize=4096)
def _yaml_string(written: str) -> str | None:
    """Return the string that YAML reads, or None where the value stands as it is written."""
    if written.lstrip()[:1] in ("", "[", "{") or _PLAIN_VALUE.fullmatch(written.strip()):
        return None
    import yaml

    try:
        value = yaml.load(f"key: {written}", yaml.BaseLoader)["key"]
        # An escape can spell half of a surrogate pair, which has no size in UTF-8.
        return value.encode().decode() if isinstance(value, str) else None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None
