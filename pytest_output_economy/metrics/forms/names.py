"""Tell the name of a field from a key that is data, and from a label."""

import re
from functools import lru_cache

_NAME = re.compile(r"[$@_]*[^\W\d][\w -]{0,63}(?: ?\([\w %/]{1,16}\))?")
# Ids and hashes: a number after a hyphen or a space, a long number, two numbers, or a long run of hex digits.
# A letter and a number is one too, as in `e12`, unless it is a percentile.
_ID = re.compile(
    r"[- ]\d+\b|\d{4}|\d\D+\d|(?<![^\W_])[0-9a-fA-F]{6,}$|_\d{2,}$"
    r"|^(?![pP](?:25|50|75|90|95|99|999)$)[a-zA-Z]\d{2,}$"
)
_FILE_ENDING = re.compile(
    r"md|mdx|rst|txt|log|csv|tsv|json|jsonl|toml|ya?ml|ini|cfg|lock|xml|html?|css|pyi?|[cm]?[jt]sx?|rs|go|java|kt|rb|php"
    r"|cs|c|h|cpp|sh|sql|png|jpe?g|gif|svg|pdf|zip|gz|com|org|net|io|dev"
)
#: The name of a system error, with which Node starts its messages.
ERRNO = r"(?-i:E(?:NO|ACC|PERM|EXIST|ISDIR|INVAL|BUSY|PIPE|MFILE|ROFS|CONN|ADDR|TIMEDOUT)[A-Z]*)"
_LABEL = re.compile(
    r"usage|notes?|n ?b|tips?|info|debug|trace|todo|fixme|examples?|e ?g|see also|help|fatal|important|caution|options"
    r"|(?:.*[a-z ])?(?:error|exception|warning)|" + ERRNO,
    re.IGNORECASE,
)
_MOST_WORDS = 4


@lru_cache(maxsize=4096)
def field_name(key: str) -> str:
    """Return the name by which a key is held, or "" for a key that is data, such as an id, a path or a date.

    A column that stands for a nested field, such as `user.login`, is held by its last part.
    """
    *parents, name = key.strip().split(".")
    if parents and (_FILE_ENDING.fullmatch(name) or not all(map(_NAME.fullmatch, parents))):
        return ""
    if not _NAME.fullmatch(name) or _ID.search(name) or name.count(" ") >= _MOST_WORDS:
        return ""
    return name


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Return what `nextCursor`, `next_cursor` and `Next cursor` have in common."""
    return re.sub(r"[_ -]", "", name).casefold()


def is_label(name: str) -> bool:
    """Whether the start of a `name: value` line only says what kind of line it is, as `Usage` and `ValueError` do."""
    return bool(_LABEL.fullmatch(name))
