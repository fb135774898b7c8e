"""Count the words that only a tool's description says."""

import re

from ..words import words_in

_MAY_LIST_PARAMETERS = re.compile(r"arg|param", re.IGNORECASE)
_HEADING = re.compile(
    r"(?:^|(?<=[.!?] ))[\s#*]*+(?:Args|Arguments|Parameters|Params)\b[*]*(?::[*]*|\s*$)", re.IGNORECASE
)
# As in `limit (int): rows`, `- limit: rows` or `:param limit: rows`.
_ENTRY = re.compile(r"[\s*`-]*+(?::param )?([\w.-]++)[*`]*+\s*+(?:\([^()]*+\))?\s*+[:-]")


def count_own_words(description: str, said: set[str], described: set[str]) -> int:
    """Count a description's words, but for those that repeat its parameters.

    `said` is their names and their descriptions. `described` names those that have a description: their
    entries in an `Args:` section are repeats, even in other words.
    """
    if _MAY_LIST_PARAMETERS.search(description):
        description = "\n".join(_own_lines(description, said, described))
    repeated = set(words_in(" ".join(set(" ".join(said).casefold().split()))))
    return sum(1 for word in words_in(description.casefold()) if word not in repeated)


def _own_lines(description: str, said: set[str], described: set[str]) -> list[str]:
    kept = []
    in_section = False
    skipped_indent = None
    for line in description.splitlines():
        indent = len(line) - len(line.lstrip())
        if skipped_indent is not None and indent > skipped_indent:
            continue
        skipped_indent = None
        line, headings = _HEADING.subn("", line)
        in_section = in_section or headings > 0 or line.lstrip().startswith(":param ")
        entry = _ENTRY.match(line)
        if not in_section or not entry or entry[1] not in said:
            kept.append(line)
        elif entry[1] in described:
            skipped_indent = indent
        else:
            kept.append(line[entry.end() :])
    return kept
