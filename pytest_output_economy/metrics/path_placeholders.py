"""Placeholders for the folders that differ from one machine to the next."""

import json
import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from pathlib import Path
from urllib.parse import quote

# pytest numbers each test's folder by what ran before it in that process, so the folder goes as well.
_NUMBERED = r"(?:[/\\]+popen-gw\d+)?(?:[/\\]+[\w.-]*\d(?![\w-]|\.\w))?"
# A one-word folder such as /app could be the tail of a URL: it must start a word, or follow an escape or a colour.
_STARTS_WORD = r"(?:(?<![\w.~>-])|(?<=\\[nrt])|(?<=[\d\[]m))"
_REST_OF_PATH = re.compile(r"/([\w-]+)[\w/-]*+(?!\.\w)")


class PathPlaceholders:
    """Replaces the project's root, pytest's temporary folder and the home folder in text.

    After a one-word folder such as /app, `GET /app/settings` is left alone: it has no file's suffix, and the folder has
    no `settings`. With `every_match`, that is replaced too.
    """

    def __init__(
        self,
        root: Path | None = None,
        temporary: Path | None = None,
        home: Path | None = None,
        *,
        every_match: bool = False,
    ) -> None:
        self._folders = (root, temporary, home)
        self._one_word_folders = []
        rules = {}
        for folder, placeholder in ((home, "<home>"), (root, "<root>"), (temporary, "<tmp>")):
            if folder is None or folder == folder.parent:
                continue
            is_one_word = len(folder.parts) == 2
            before = _STARTS_WORD if is_one_word else ""
            after = r"(?![\w-])" + (_NUMBERED if folder is temporary else "")
            replacement: str | Callable[[re.Match[str]], str] = placeholder
            if is_one_word and not folder.drive and folder is not temporary and not every_match:
                self._one_word_folders.append(str(folder))
                replacement = partial(_if_it_is_a_path, folder, placeholder)
            for spelling in _spellings(folder):
                rules[spelling] = (before + re.escape(spelling) + after, replacement)
        self._rules = sorted(rules.items(), key=lambda rule: -len(rule[0]))

    def hide(self, text: str) -> str:
        """Return the text with a placeholder for each of the folders."""
        if "/" not in text and "\\" not in text:
            return text
        for spelling, (pattern, replacement) in self._rules:
            if spelling in text:
                text = re.sub(pattern, replacement, text)
        return text

    def other_readings(self, hidden: str) -> "list[PathPlaceholders]":
        """Return the other ways to read the text that `hide` turned into `hidden`.

        Nothing in `/app/tests` says whether it is this machine's folder or the same words on every machine.
        So a caller that has a baseline takes the reading that agrees with it.
        """
        if "<root>" in hidden or "<home>" in hidden or any(each in hidden for each in self._one_word_folders):
            return self._readings
        return []

    @cached_property
    def _readings(self) -> "list[PathPlaceholders]":
        root, temporary, home = self._folders
        choices = ((root, home), (root, None), (None, home), (None, None))
        return [PathPlaceholders(root, temporary, home, every_match=True) for root, home in choices]


NO_PLACEHOLDERS = PathPlaceholders()


@lru_cache(maxsize=8)
def placeholders_for(root: Path, home: Path) -> PathPlaceholders:
    return PathPlaceholders(root, home=home)


def _if_it_is_a_path(folder: Path, placeholder: str, match: re.Match[str]) -> str:
    rest = _REST_OF_PATH.match(match.string, match.end())
    if rest and not os.path.lexists(folder / rest[1]):
        return match[0]
    return placeholder


def _spellings(folder: Path) -> Iterator[str]:
    for path in (folder, folder.resolve()):
        native = str(path)
        yield from (native, native.replace("\\", "\\\\"), native.replace("\\", "\\\\\\\\"), json.dumps(native)[1:-1])
        yield from (path.as_posix(), quote(path.as_posix(), safe="/:"))
