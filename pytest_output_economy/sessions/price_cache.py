"""Keep the prices that were looked up on disk, since loading genai-prices takes as long as reading 100 MB."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from ..errors import InputError
from ..files import write_atomically
from . import prices
from .prices import Schedules

# RuntimeError is what pathlib raises where there is no home folder.
_UNUSABLE = (OSError, RuntimeError, InputError, msgspec.DecodeError)


class _Cache(msgspec.Struct):
    #: The size and the time of each file that the schedules came from: the library's, and our own `prices`.
    sources: list[tuple[int, int]]
    schedules: Schedules


@contextmanager
def remembered_prices() -> Iterator[Schedules]:
    """Give the schedules of earlier runs, and keep any that are added. An unusable cache costs only time."""
    cache = _Cache(_sources(), {})
    with suppress(*_UNUSABLE):
        stored = msgspec.msgpack.decode(_path().read_bytes(), type=_Cache)
        if stored.sources == cache.sources:
            cache = stored
    known = len(cache.schedules)
    yield cache.schedules
    if len(cache.schedules) > known:
        with suppress(*_UNUSABLE):
            write_atomically(_path(), msgspec.msgpack.encode(cache))


def _path() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "output-economy", "prices.msgpack")


def _sources() -> list[tuple[int, int]]:
    library = prices.library()
    files = [*sorted(library.glob("*.*") if library else ()), Path(prices.__file__)]
    return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]
