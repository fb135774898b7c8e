"""The secrets that environment variables hold."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from urllib.parse import quote, quote_plus

from .looks import is_ordinary, looks_generated
from .names import is_secret_name

_URL_NAMES = ("URL", "URI", "DSN")
_PATH_STARTS = ("/", "~/", "./", "../", "C:\\")

# Like the environment itself, this belongs to the process: a message far from an entry may quote what it read.
_declared: set[str] = set()
_hidden: ContextVar[tuple[str, ...]] = ContextVar("hidden", default=())


def treat_as_secret(name: str) -> None:
    """Hide the variable `name` from now on, whatever it is called, if its value looks generated.

    For a variable that a project reads on purpose. It may as well hold a region or a path, which stay readable.
    """
    _declared.add(name)


@contextmanager
def hiding(values: Iterable[str]) -> Iterator[None]:
    """Within the block, mask the `values` too, as if a variable held each."""
    token = _hidden.set(tuple(values))
    try:
        yield
    finally:
        _hidden.reset(token)


def is_secret_variable(name: str, value: str) -> bool:
    """Whether a variable holds a secret itself, and not the path of a file that has one."""
    if value.startswith(_PATH_STARTS) and not re.fullmatch(r"/(?=.*[A-Z])[A-Za-z0-9+/]{19,}=*", value):
        return False
    if is_secret_name(name) or (name in _declared and looks_generated(value)):
        return True
    return "@" in value and re.match(r"[\w+]+://[^/:@]*:[^/]+@", value) is not None


def secret_spellings(environment: Mapping[str, str]) -> dict[str, str]:
    """Return each way in which a secret of `environment` may be printed, with the name of its variable."""
    names = dict.fromkeys(_hidden.get(), "")
    for name in environment:
        if is_secret_name(name) or name in _declared or name.endswith(_URL_NAMES):
            for spelling in _spellings(name, environment[name], name in _declared):
                names[spelling] = name
    return names


@lru_cache(maxsize=256)
def _spellings(name: str, value: str, _is_declared: bool) -> frozenset[str]:
    """The last argument only keeps the cache right."""
    if not is_secret_variable(name, value):
        return frozenset()
    spellings = set()
    value = value.encode(errors="replace").decode()
    for line in (value, *value.splitlines()):
        secret = line.strip()
        is_key_mark = secret.startswith("-----") and "\n" not in secret
        if not is_ordinary(secret) and not is_key_mark:
            in_json = json.dumps(secret)[1:-1]
            spellings |= {secret, repr(secret)[1:-1], quote(secret), quote(secret, safe=""), quote_plus(secret)}
            spellings |= {in_json, json.dumps(in_json)[1:-1], in_json.replace("/", "\\/")}
            spellings.add(json.dumps(secret, ensure_ascii=False)[1:-1])
    return frozenset(spellings)
