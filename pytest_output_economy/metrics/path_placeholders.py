"""Placeholders for the folders that differ from one machine to the next."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

# pytest numbers each test's folder by what ran before it in that process, so the folder goes as well.
_NUMBERED = r"(?:[/\\]+popen-gw\d+)?(?:[/\\]+[\w.-]*\d(?![\w-]|\.\w))?"
# A one-word folder such as /app could be the tail of a URL: it must start a word, or follow an escape or a colour.
_STARTS_WORD = r"(?:(?<![\w.~>-])|(?<=\\[nrt])|(?<=[\d\[]m))"


class PathPlaceholders:
    """Replaces the project's root, pytest's temporary folder and the home folder in text."""

    def __init__(self, root: Path | None = None, temporary: Path | None = None, home: Path | None = None) -> None:
        rules = {}
        for folder, placeholder in ((home, "<home>"), (root, "<root>"), (temporary, "<tmp>")):
            if folder is None or folder == folder.parent:
                continue
            before = _STARTS_WORD if len(folder.parts) == 2 else ""
            after = r"(?![\w-])" + (_NUMBERED if folder is temporary else "")
            for spelling in _spellings(folder):
                rules[spelling] = (re.compile(before + re.escape(spelling) + after), placeholder)
        self._rules = sorted(rules.items(), key=lambda rule: -len(rule[0]))

    def hide(self, text: str) -> str:
        if "/" not in text and "\\" not in text:
            return text
        for spelling, (pattern, placeholder) in self._rules:
            if spelling in text:
                text = pattern.sub(placeholder, text)
        return text


NO_PLACEHOLDERS = PathPlaceholders()


@lru_cache(maxsize=8)
def placeholders_for(root: Path, home: Path) -> PathPlaceholders:
    return PathPlaceholders(root, home=home)


def _spellings(folder: Path) -> Iterator[str]:
    for path in (folder, folder.resolve()):
        native = str(path)
        yield from (native, native.replace("\\", "\\\\"), native.replace("\\", "\\\\\\\\"), json.dumps(native)[1:-1])
        yield from (path.as_posix(), quote(path.as_posix(), safe="/:"))
