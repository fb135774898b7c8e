"""Find the paths that a Markdown file points at, and tell them from branches, modules and URLs."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from .. import markdown
from .tree import Tree

_SCHEME = re.compile(r"[A-Za-z][\w+.-]+:|#|//")
_POSITION = re.compile(r"(?:::|#|:L?\d).*")
_PATH = re.compile(r"(?:~/|[A-Za-z]:/)?[\w./@+-]+")
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}$")
_FILE_NAME = re.compile(
    r"[\w-][\w.-]*\.(?:md|mdc|txt|rst|py|pyi|js|mjs|jsx|ts|tsx|rs|go|java|kt|rb|php|cs|cpp|swift|sh|sql|toml|ya?ml|json"
    r"|jsonl|ini|cfg|lock|html|css|csv)"
)
_NOT_THERE = re.compile(r"\b(?:delete[ds]?|remove[ds]?|renamed|moved|create|branch)\W*$", re.IGNORECASE)
_DEFINITION = re.compile(r"^\[[^\]\n]+\]:[ \t]+(\S+)$", re.MULTILINE)


@dataclass(frozen=True)
class Pointer:
    """`certain` is False for a word such as `docs/rewrite`, which may be a branch."""

    path: str
    line: int
    certain: bool = True


def pointers(tree: Tree, text: str) -> Iterator[Pointer]:
    """Yield each link target, and each word outside fenced code that reads as a path."""
    for block in markdown.prose(text):
        line, previous, in_link = block.lines.start + 1, "", False
        targets = _DEFINITION.findall(block.text)
        yield from (Pointer(_target(target), line) for target in targets if not _SCHEME.match(target))
        for span in markdown.spans(block.text):
            if span.type in ("softbreak", "hardbreak"):
                line += 1
            elif span.type in ("link_open", "image"):
                target = str(span.attrs.get("href") or span.attrs.get("src") or "#")
                in_link = span.type == "link_open"
                if not _SCHEME.match(target):
                    yield Pointer(_target(target), line)
            elif span.type == "link_close":
                in_link = False
            elif not in_link:
                for word in span.content.split():
                    if not _NOT_THERE.search(previous[-20:]):
                        yield from _as_pointer(tree, word, line, is_code=span.content == word and bool(span.markup))
                    previous = word


def exists(tree: Tree, path: str, folder: str) -> bool | None:
    """Look from the file's folder, the project's root and the top. None means that it is outside the repository."""
    places = [tree.resolve(path, start) for start in (folder, tree.root, "")]
    if any(real is not None and tree.is_on_disk(real) for real in places):
        return True
    if "/" not in path and any(tree.is_on_disk(posixpath.join(each, path)) for each in tree.folders_holding(path)):
        return True
    return None if places[0] is None else False


def _target(link: str) -> str:
    return _POSITION.sub("", unquote(link.partition("?")[0])).lstrip("/")


def _as_pointer(tree: Tree, word: str, line: int, is_code: bool) -> Iterator[Pointer]:
    word = word.lstrip("([\"'*").rstrip(".,;:!?)]\"'*").removeprefix("@")
    path = _POSITION.sub("", word).replace("\\", "/")
    if not _PATH.fullmatch(path):
        return
    first, slash, rest = path.partition("/")
    if not slash:
        if _FILE_NAME.fullmatch(path) and (is_code or path.endswith(".md")):
            yield Pointer(path, line)
        return
    starts_at_folder = first in ("", "~", ".", "..") or any(
        tree.is_folder(posixpath.join(start, first)) for start in (tree.root, "")
    )
    is_site = "." in first[1:] and not starts_at_folder
    if first in (".", "..") or (not is_site and (_EXTENSION.search(rest) or (path.endswith("/") and first))):
        yield Pointer(path, line)
    elif starts_at_folder and first and rest:
        yield Pointer(path, line, certain=False)
