"""Where the whole of a text goes when a lever cuts or replaces it."""

from pathlib import Path

from ..files import STATE_FOLDER, state_folder, write_atomically
from ..settings import Settings
from .digests import digest, utf8


def artifact_path(settings: Settings, text: str, suffix: str) -> Path:
    """Return where `text` is saved, with the extension `suffix`. The name is its digest, so it replaces no other."""
    return settings.root / STATE_FOLDER / "artifacts" / f"{digest(text)}{suffix}"


def save_artifact(settings: Settings, text: str, suffix: str) -> Path:
    """Write `text` to its `artifact_path`, and return that path."""
    state_folder(settings.root)
    path = artifact_path(settings, text, suffix)
    write_atomically(path, utf8(text))
    return path


def shown(path: Path) -> str:
    """Return a path that opens from the working directory."""
    here = Path.cwd()
    if path.is_relative_to(here):
        path = path.relative_to(here)
    return path.as_posix()
