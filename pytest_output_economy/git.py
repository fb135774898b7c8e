"""The one place that runs git."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from .errors import InputError

_NETWORK_SECONDS = 120
# A git hook exports these, and they would make git look at another repository, or at the wrong top of this one.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_NO_PROMPT = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}


class Repository:
    """A work tree. `prefix` is the project's folder within it: empty, or ending in a slash."""

    def __init__(self, top: Path, prefix: str = "", heads: Sequence[str] = ()) -> None:
        self.top = top
        self.prefix = prefix
        #: The commits in the work tree when `holding` found it: HEAD, and during a merge the other side too.
        self.heads = heads
        self._parents: dict[str, list[str]] = {}

    @classmethod
    def holding(cls, folder: Path) -> "Repository | None":
        """Return the repository that holds `folder`, or None if git finds none."""
        # With --revs-only, a name that stands for no commit is left out, and is no error.
        found = cls(folder).run("rev-parse", "--show-toplevel", "--show-prefix", "--revs-only", "HEAD", "MERGE_HEAD")
        if found is None:
            return None
        top, prefix, *heads = found.split("\n")
        return cls(Path(top), prefix, heads)

    @property
    def head(self) -> str | None:
        """The commit that was checked out when `holding` found the repository, if there was one."""
        return self.heads[0] if self.heads else None

    def run(self, *arguments: str, network: bool = False) -> str | None:
        """Return the command's output, or None if it failed."""
        output = self._bytes(arguments, network=network)
        return None if output is None else os.fsdecode(output).removesuffix("\n")

    def lines(self, *arguments: str) -> list[str]:
        """Return the lines of the command's output, or none if it failed."""
        return (self.run(*arguments) or "").splitlines()

    def records(self, *arguments: str) -> list[str]:
        """Return the records of a command that is given `-z`. Raise InputError, with git's words, if it fails."""
        try:
            done = self._call(arguments)
        except OSError as error:
            raise InputError(f"git cannot be run: {error.strerror}. Install it.") from None
        if done.returncode:
            raise InputError(f"git cannot list the repository's files: {os.fsdecode(done.stderr).strip()}")
        return os.fsdecode(done.stdout).split("\0")[:-1]

    def commit(self, ref: str) -> str | None:
        """Return the commit that `ref` names, if this clone has it."""
        return self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def parents(self, commit: str) -> list[str]:
        """Return the parents from the commit object, which lists them even where a shallow clone lacks them."""
        if commit == "HEAD" and self.head:
            commit = self.head
        if commit not in self._parents:
            header = (self.run("cat-file", "commit", commit) or "").partition("\n\n")[0]
            self._parents[commit] = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
        return self._parents[commit]

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.run("merge-base", "--is-ancestor", "--end-of-options", older, newer) is not None

    def is_shallow(self) -> bool:
        return self.run("rev-parse", "--is-shallow-repository") == "true"

    def paths(self, commit: str, *folders: str, recursive: bool = False) -> list[str]:
        """List a commit's paths in the `folders`, or at the top. Paths start at the top of the tree."""
        options = ["-r"] if recursive else []
        listing = self.run("ls-tree", "-z", "--name-only", *options, commit, "--", *folders)
        if listing is None:
            raise InputError(f"git cannot list the files of {commit[:7]}. Fetch that commit in full.")
        return listing.split("\0")[:-1]

    def read(self, objects: Iterable[str]) -> dict[str, bytes]:
        """Return the content of each `COMMIT:path` that is a file. Verify the commits first."""
        return self.read_files_and_folders(objects)[0]

    def read_files_and_folders(self, objects: Iterable[str]) -> tuple[dict[str, bytes], dict[str, list[str]]]:
        """Return the content of each `COMMIT:path` that is a file, and the names in each that is a folder."""
        names = [name for name in dict.fromkeys(objects) if "\n" not in name]
        if not names:
            return {}, {}
        request = b"".join(os.fsencode(name) + b"\n" for name in names)
        output = self._bytes(("cat-file", "--batch", "--follow-symlinks"), stdin=request)
        if output is None:
            raise InputError(f"git cannot read {names[0]}. Fetch that commit in full.")
        files, folders = {}, {}
        position = 0
        for name in names:
            # Each answer is a line `ID TYPE SIZE` and then the content, or a line that ends in `missing`.
            end = output.index(b"\n", position)
            *words, size = output[position:end].split(b" ")
            position = end + 1
            if not size.isdigit():
                continue
            content = output[position : position + int(size)]
            position += int(size) + 1
            if words[-1] == b"blob":
                files[name] = content
            elif words[-1] == b"tree":
                folders[name] = _names_in_tree(content, id_bytes=len(words[0]) // 2)
        return files, folders

    def _bytes(self, arguments: Sequence[str], stdin: bytes = b"", network: bool = False) -> bytes | None:
        try:
            done = self._call(arguments, stdin, network)
        except (OSError, subprocess.TimeoutExpired):
            return None
        return done.stdout if done.returncode == 0 else None

    def _call(
        self, arguments: Sequence[str], stdin: bytes = b"", network: bool = False
    ) -> subprocess.CompletedProcess[bytes]:
        environment = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES}
        return subprocess.run(
            ["git", *arguments],
            cwd=self.top,
            env=environment | _NO_PROMPT,
            input=stdin,
            capture_output=True,
            timeout=_NETWORK_SECONDS if network else None,
            start_new_session=network,  # With no terminal, ssh cannot ask for a password either.
        )


def _names_in_tree(tree: bytes, id_bytes: int) -> list[str]:
    """Each entry of a tree object is a mode, a space, a name, a NUL and a binary id."""
    return [os.fsdecode(name) for name in re.findall(rb"\d+ ([^\0]+)\0.{%d}" % id_bytes, tree, re.DOTALL)]
