"""The repository's files as every clone has them: what git ignores, and what lies outside, is not there.

Paths are POSIX strings from the top of the repository, and the top itself is "".
"""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from ..files import read_text
from ..git import Repository
from ..markdown import with_lf

MAX_FILE_BYTES = 4 * 1024 * 1024
_MAX_LINKS = 40
_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
_ABSOLUTE = re.compile(r"[/\\]|~[/\\]|[A-Za-z]:[/\\]")
_NEVER_SOURCE = {"node_modules", ".venv", "venv", ".tox"}


class Tree:
    """The repository that holds the project's `root`, or `root` alone where there is no repository."""

    def __init__(self, root: Path) -> None:
        root = root.resolve()
        top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)
        self.in_git = top is not None
        self.top = top or root
        self._repository = Repository(self.top)
        self.root = "/".join(root.relative_to(self.top).parts)
        self._links: set[str] = set()
        self._submodules: list[str] = []
        #: The submodules that are not checked out. Each is listed as one path, and the others as their files.
        self.absent_submodules: set[str] = set()
        if self.in_git:
            tracked, untracked = self._ask_git()
        else:
            tracked, untracked = [], list(self._scan())
        self._paths = sorted(tracked + untracked)
        self._maybe_links = self._links.union(untracked)
        self._texts: dict[str, str] = {}
        self._holders: dict[str, set[str]] = {}

    def label(self, path: str) -> str:
        """Return a path as users see it: from the project's root."""
        return posixpath.relpath(f"/{path}", f"/{self.root}") if self.root or not path else path

    def resolve(self, path: str, folder: str = "") -> str | None:
        """Return where `path` leads from `folder`, through any symlinks, or None if it leaves the repository."""
        if _ABSOLUTE.match(path):
            return None
        steps = f"{folder}/{path}".split("/")[::-1]
        here, links = "", 0
        while steps:
            step = steps.pop()
            if step == "..":
                if not here:
                    return None
                here = posixpath.dirname(here)
            elif step not in ("", "."):
                entry = f"{here}/{step}" if here else step
                target = self._link_target(entry) if links < _MAX_LINKS else None
                if target is None:
                    here = entry
                elif _ABSOLUTE.match(target):
                    return None
                else:
                    links += 1
                    steps += target.replace("\\", "/").split("/")[::-1]
        return here

    def is_file(self, real: str) -> bool:
        return self._lists(real) and os.path.isfile(f"{self.top}/{real}")  # noqa: PTH113 (never raises)

    def is_folder(self, real: str) -> bool:
        return not real or bool(self._span(real))

    def is_on_disk(self, real: str) -> bool:
        """Whether this clone has something at the path, even if git ignores it."""
        if real.endswith(".") and not self._lists(real):
            return False  # Windows would take "a.md." for a.md, and a verdict must be the same everywhere.
        return os.path.lexists(f"{self.top}/{real}")

    def submodule_of(self, real: str) -> str:
        """Return the innermost submodule that is or holds the path, or "" if there is none."""
        for submodule in reversed(self._submodules):
            if is_within(real, submodule):
                return submodule
        return ""

    def _lists(self, path: str) -> bool:
        index = bisect_left(self._paths, path)
        return self._paths[index : index + 1] == [path]

    def walk(self, folder: str) -> Iterator[str]:
        """Yield the paths below a folder, in order. A symlinked folder is entered once."""
        pending, entered = [folder], set()
        for shown in pending:
            real = self.resolve(shown)
            if real is None or real in entered:
                continue
            entered.add(real)
            for index in self._span(real):
                entry = self._paths[index]
                path = entry if real == shown else posixpath.join(shown, entry[len(real) :].lstrip("/"))
                target = self.resolve(entry) if entry in self._maybe_links else entry
                if target is not None and target != entry and self.is_folder(target):
                    pending.append(path)
                else:
                    yield path

    def ignored_in(self, folder: str) -> list[str]:
        """Return the children of a folder that other clones may lack, or the folder itself if that is all of it."""
        real = self.resolve(folder)
        if real is None or not self.is_on_disk(real):
            return []
        if not self.is_folder(real):
            return [real]
        ignored = []
        for entry in (self.top / real).iterdir():
            child = posixpath.join(real, entry.name)
            if not (self.is_file(child) or self.is_folder(child) or self._link_target(child) or entry.name == ".git"):
                ignored.append(child)
        return sorted(ignored)

    def folders_holding(self, name: str) -> set[str]:
        """Return each folder that has a file or a folder of this name."""
        if name not in self._holders:
            listing = self._listing
            starts = (match.start() for match in re.finditer(rf"/{re.escape(name)}[/\0]", listing))
            self._holders[name] = {listing[listing.rfind("\0", 0, start) + 2 : start] for start in starts}
        return self._holders[name]

    def ending_in(self, suffix: str) -> list[str]:
        return [path for path in self._paths if path.endswith(suffix)]

    def text(self, real: str) -> str:
        """Return a file's text with no BOM and with LF line ends, however it was checked out."""
        if real not in self._texts:
            self._texts[real] = read_bounded(self.top / real, self.label(real))
        return self._texts[real]

    def uncommitted(self, paths: Iterable[str]) -> set[str]:
        """Return those of the files that git could not bring back as they are now."""
        paths = set(paths)
        if not self.in_git or not paths:
            return paths
        changes = self._repository.records("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        return paths.intersection(change[3:] for change in changes)

    @cached_property
    def _listing(self) -> str:
        return "\0/" + "\0/".join(self._paths) + "\0"

    def _span(self, folder: str) -> range:
        if not folder:
            return range(len(self._paths))
        # "0" is the character that follows "/".
        return range(bisect_left(self._paths, f"{folder}/"), bisect_left(self._paths, f"{folder}0"))

    def _link_target(self, path: str) -> str | None:
        if not self._lists(path):
            return None
        try:
            return os.readlink(f"{self.top}/{path}")  # noqa: PTH115 (a Path for each file is slow)
        except OSError:
            # Where git cannot make symlinks, as on most of Windows, it writes the target into a plain file.
            return self.text(path) if path in self._links and self.is_file(path) else None

    def _ask_git(self) -> tuple[list[str], list[str]]:
        """Return the tracked paths, and those that are not yet added."""
        with ThreadPoolExecutor(1) as pool:  # This call walks the disk, so the index is read meanwhile.
            untracked = pool.submit(self._repository.records, "ls-files", "-z", "--others", "--exclude-standard")
            return self._tracked(""), untracked.result()

    def _tracked(self, prefix: str) -> list[str]:
        """Return the paths that the repository at `prefix` tracks, with its submodules'. Note which are links."""
        entries = Repository(self.top / prefix).records("ls-files", "-z", "--stage")
        if not entries:
            return []
        # Each entry is "MODE HASH STAGE<tab>PATH", and all hashes have one length.
        start = entries[0].index("\t") + 1
        paths = []
        for entry in entries:
            path = prefix + entry[start:]
            if entry.startswith(_LINK_MODE):
                self._links.add(path)
            elif entry.startswith(_SUBMODULE_MODE):
                self._submodules.append(path)
                if self.is_on_disk(f"{path}/.git"):
                    paths += self._tracked(f"{path}/")
                    continue
                self.absent_submodules.add(path)
            paths.append(path)
        return paths

    def _scan(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self.top):
            here = Path(folder)
            prefix = "".join(f"{part}/" for part in here.relative_to(self.top).parts)
            folders[:] = set(folders) - _NEVER_SOURCE - {".git"}
            links = [name for name in folders if (here / name).is_symlink()]
            yield from (prefix + name for name in (*files, *links))


def read_bounded(path: Path, label: str) -> str:
    """Return a file's text with LF line ends, or refuse a file that no host would load."""
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise InputError(f"{label}: {size:,} bytes is over the limit of 4 MiB for a context file. Split it.")
    return with_lf(read_text(path, label))


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def down_to(folder: str) -> list[str]:
    """Return the folders from the top of the repository down to `folder`."""
    steps = folder.split("/") if folder else []
    return ["/".join(steps[:depth]) for depth in range(len(steps) + 1)]
