"""The full logs of the newest runs, numbered so that their paths cost few tokens."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from ...files import state_folder

KEPT = 20


class Log:
    """A new log, which only its owner can read."""

    def __init__(self, root: Path) -> None:
        self._folder = state_folder(root) / "runs"
        self.path, self.file = self._create()
        self.size = 0

    def write(self, data: bytes) -> None:
        self.file.write(data)
        self.file.flush()
        self.size += len(data)

    def chunks(self) -> Iterator[bytes]:
        """Yield the log, without anything that a failed write left at its end."""
        descriptor = self.file.fileno()
        left = self.size
        os.lseek(descriptor, 0, os.SEEK_SET)
        while chunk := os.read(descriptor, min(left, 1 << 20)):
            left -= len(chunk)
            yield chunk

    def keep(self) -> None:
        """Make this the newest log, and delete the oldest."""
        if not (self.path.exists() and os.path.samestat(self.path.stat(), os.fstat(self.file.fileno()))):
            # The command cleaned the folder, or so many runs ended meanwhile that one of them deleted this log.
            with self.file as deleted:
                state_folder(self._folder.parent.parent)
                self.path, self.file = self._create()
                deleted.seek(0)
                shutil.copyfileobj(deleted, self.file)
                self.file.flush()
        self.path.touch()
        ages = {}
        for number, path in self._numbered().items():
            with suppress(OSError):
                ages[path] = (path == self.path, path.stat().st_mtime_ns, number)
        for path in sorted(ages, key=ages.__getitem__)[:-KEPT]:
            with suppress(OSError):
                path.unlink()

    def close(self) -> None:
        with suppress(OSError):  # A full disk was met, and dealt with, in `write`.
            self.file.close()

    def _create(self) -> tuple[Path, BinaryIO]:
        self._folder.mkdir(exist_ok=True)
        numbers = count(max(self._numbered(), default=0) + 1)
        while True:
            path = self._folder / f"{next(numbers)}.log"
            with suppress(FileExistsError):
                return path, open(path, "x+b", opener=lambda name, flags: os.open(name, flags, 0o600))

    def _numbered(self) -> dict[int, Path]:
        return {int(path.stem): path for path in self._folder.glob("*.log") if path.stem.isdecimal()}
