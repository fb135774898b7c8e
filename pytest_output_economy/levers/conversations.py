"""What the levers remember of a conversation. All of it may be lost: a lever then sends everything, or stays silent.

The hook loads this around every call, and cannot wait for pathlib.
"""

# ruff: noqa: PTH108, PTH118

import os
import time
from contextlib import suppress

from .digests import digest

_FOLDER = os.path.join(".output-economy", "conversations")
# Claude Code deletes a conversation after as long.
_KEPT_SECONDS = 30 * 24 * 3600


def memory_file(root: str | os.PathLike[str], conversation: str, topic: str) -> str:
    """Return the path of a file in the project at `root`. Its name is digests, so no id can lead out of the folder."""
    return os.path.join(root, _FOLDER, f"{digest(conversation)}.{digest(topic)}")


def forget(root: os.PathLike[str], conversation: str) -> None:
    """Delete what the project at `root` remembers of the conversation with this id."""
    prefix = digest(conversation)
    for file in _files(root):
        if file.name.startswith(prefix):
            with suppress(FileNotFoundError):
                os.unlink(file)


def forget_old(root: os.PathLike[str]) -> None:
    """Delete what the project at `root` remembers of conversations that have been idle for 30 days."""
    for file in _files(root):
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(file)


def _files(root: os.PathLike[str]) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(os.path.join(root, _FOLDER)))
    except OSError:
        return []
