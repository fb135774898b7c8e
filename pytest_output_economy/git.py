"""The one place that runs git."""

import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError

_NETWORK_SECONDS = 120
# A git hook exports these, and they would make git look at another repository, or at the wrong top of this one.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_NO_PROMPT = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}


@dataclass(frozen=True)
class Repository:
    """A work tree. `prefix` is the project's folder within it: empty, or ending in a slash."""

    top: Path
    prefix: str = ""

    @classmethod
    def holding(cls, folder: Path) -> "Repository | None":
        """Return the repository that holds `folder`, or None if git finds none."""
        found = cls(folder).run("rev-parse", "--show-toplevel", "--show-prefix")
        if found is None:
            return None
        top, _, prefix = found.partition("\n")
        return cls(Path(top), prefix)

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
        header = (self.run("cat-file", "commit", commit) or "").partition("\n\n")[0]
        return [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]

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
        names = [name for name in dict.fromkeys(objects) if "\n" not in name]
        request = b"".join(os.fsencode(name) + b"\n" for name in names)
        output = self._bytes(("cat-file", "--batch", "--follow-symlinks"), stdin=request) if names else b""
        if output is None:
            raise InputError(f"git cannot read {names[0]}. Fetch that commit in full.")
        found, position = {}, 0
        for name in names:
            end = output.index(b"\n", position)
            *words, size = output[position:end].split(b" ")
            position = end + 1
            if size.isdigit():
                if words[-1] == b"blob":
                    found[name] = output[position : position + int(size)]
                position += int(size) + 1
        return found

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
