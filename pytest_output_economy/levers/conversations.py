"""What the levers remember of a conversation. All of it may be lost: a lever then sends everything, or stays silent."""

import time
from contextlib import suppress
from pathlib import Path

from ..files import STATE_FOLDER
from ..settings import Settings
from .digests import digest

# Claude Code deletes a conversation after as long.
_KEPT_SECONDS = 30 * 24 * 3600


def memory_file(settings: Settings, conversation: str, topic: str) -> Path:
    """Names are digests, so that no id can point outside the folder."""
    return _folder(settings) / f"{digest(conversation)}.{digest(topic)}"


def forget(settings: Settings, conversation: str) -> None:
    for path in _folder(settings).glob(f"{digest(conversation)}.*"):
        path.unlink(missing_ok=True)


def forget_old(settings: Settings) -> None:
    for path in _folder(settings).glob("*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def _folder(settings: Settings) -> Path:
    return settings.root / STATE_FOLDER / "conversations"
