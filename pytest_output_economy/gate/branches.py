"""Branches and merge-bases in a clone that may lack them."""

from collections.abc import Sequence
from functools import cached_property

from ..git import Repository
from ..settings import matches

USUAL_DEFAULTS = ("main", "master", "trunk")
_USUAL_REMOTES = ("upstream", "origin")
_DEPTHS = (32, 256, 2048, 16384)


class Clone:
    """Answers from the clone, and fetches what is missing only if `may_fetch`."""

    def __init__(self, repository: Repository, may_fetch: bool) -> None:
        self.repository = repository
        self._may_fetch = may_fetch

    def branches(self, globs: Sequence[str]) -> list[str]:
        """Return the full refs of the named branches: each remote's, or the local one where no remote has it."""
        for glob in globs:
            if not self._remote_branches([glob]):
                self._fetch_branch(glob)
        remote = self._remote_branches(globs)
        refs = list(remote)
        for ref in self._refs:
            name = ref.removeprefix("refs/heads/")
            if name != ref and matches(name, globs) and name not in remote.values():
                refs.append(ref)
        return refs

    def default_branches(self) -> list[str]:
        """Return the full refs of the default branch."""
        name = self._default_name()
        return self.branches([name]) if name else []

    def newest_merge_base(self, refs: Sequence[str]) -> tuple[str, str] | None:
        """Return the newest merge-base of HEAD with any of the refs, and that ref."""
        best = None
        for ref in refs:
            commit = self.merge_base(ref)
            if commit is None:
                continue
            if best is None or (commit != best[0] and self.repository.is_ancestor(best[0], commit)):
                best = (commit, ref)
        return best

    def merge_base(self, ref: str) -> str | None:
        """Return the merge-base of HEAD and `ref`, for which a shallow clone is deepened."""
        depths = iter(_DEPTHS)
        while True:
            commit = self.repository.run("merge-base", "--end-of-options", ref, *self.heads)
            if commit or not self._deepen(next(depths, None), ref):
                return commit

    def reach_first_parents(self, since: str) -> bool:
        """Deepen the clone until it holds each first-parent commit after `since`. Return whether it does."""
        depths = iter(_DEPTHS)
        # A shallow clone shows the commit at which it is cut off as one with no parent.
        while self.repository.run("rev-list", "--first-parent", "--max-parents=0", "HEAD", f"^{since}", "--"):
            if not self._deepen(next(depths, None), since):
                return not self.repository.is_shallow()
        return True

    def is_cut_short(self) -> bool:
        """Whether the clone was made with only some of its remote's commits or branches, as CI systems make theirs."""
        fetched = self.repository.lines("config", "--get-regexp", r"^remote\..*\.fetch$")
        is_single_branch = bool(fetched) and not any("*" in line for line in fetched)
        return is_single_branch or self.repository.is_shallow()

    def commit(self, ref: str) -> str | None:
        """Return the commit that `ref` names, fetched if need be."""
        if commit := self.repository.commit(ref):
            return commit
        if self._fetch(ref):
            return self.repository.commit(ref) or self.repository.commit("FETCH_HEAD")
        # Some servers hand out no commit by name, but it may be an ancestor.
        depths = iter(_DEPTHS)
        while not commit and self._deepen(next(depths, None)):
            commit = self.repository.commit(ref)
        return commit

    @property
    def heads(self) -> Sequence[str]:
        """HEAD, and during a merge the other side too: the work tree already holds both."""
        return self.repository.heads or ["HEAD"]

    @cached_property
    def _refs(self) -> dict[str, str]:
        """Each branch, with its target if it is symbolic. A dangling one is not listed."""
        lines = self.repository.lines("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
        refs = {}
        for line in lines:
            ref, _, target = line.partition(" ")
            refs[ref] = target
        return refs

    @cached_property
    def _remotes(self) -> list[str]:
        """The remotes that changes merge into, as opposed to a colleague's fork or a place to deploy to."""
        remotes = self.repository.lines("remote") or ["origin"]
        return [name for name in _USUAL_REMOTES if name in remotes] or remotes

    def _fetched_remotes(self) -> list[str]:
        """Return those of `_remotes` that may have branches here. The refs usually tell, which saves asking git."""
        seen = {ref.split("/")[2] for ref in self._refs if ref.startswith("refs/remotes/")}
        if not seen:
            return []
        return [name for name in _USUAL_REMOTES if name in seen] or self._remotes

    def _remote_branches(self, globs: Sequence[str]) -> dict[str, str]:
        """Return the name of each remote branch that fits a glob, by its full ref."""
        found = {}
        for remote in self._fetched_remotes():
            for ref in self._refs:
                name = ref.removeprefix(f"refs/remotes/{remote}/")
                if name not in (ref, "HEAD") and matches(name, globs):
                    found[ref] = name
        return found

    def _default_name(self) -> str | None:
        for remote in self._fetched_remotes():
            if target := self._refs.get(f"refs/remotes/{remote}/HEAD"):
                return target.removeprefix(f"refs/remotes/{remote}/")
        for name in USUAL_DEFAULTS:
            if self._remote_branches([name]):
                return name
        local = [name for name in USUAL_DEFAULTS if f"refs/heads/{name}" in self._refs]
        return self._ask_default() or next(iter(local), None)

    def _ask_default(self) -> str | None:
        if not self._may_fetch:
            return None
        answer = self.repository.run("ls-remote", "--symref", "--", self._remotes[-1], "HEAD", network=True) or ""
        return answer.split()[1].removeprefix("refs/heads/") if answer.startswith("ref: ") else None

    def _fetch_branch(self, name: str) -> None:
        if self._may_fetch and self._fetch(f"+refs/heads/{name}:refs/remotes/{self._remotes[-1]}/{name}"):
            del self._refs

    def _deepen(self, depth: int | None, *refs: str) -> bool:
        """Fetch more history below HEAD and the refs. Return whether there was any to fetch."""
        if depth is None or not self._may_fetch or not self.repository.is_shallow():
            return False
        edges = self.repository.lines("rev-list", "--max-parents=0", "--end-of-options", "HEAD", *refs, "--")
        return self._fetch(*edges, depth=depth)

    def _fetch(self, *wanted: str, depth: int = 1) -> bool:
        if not self._may_fetch:
            return False
        # A depth would cut the history of a full clone.
        limit = [f"--depth={depth}"] if self.repository.is_shallow() else []
        options = ("--quiet", "--no-tags", "--no-recurse-submodules", *limit)
        return self.repository.run("fetch", *options, "--", self._remotes[-1], *wanted, network=True) is not None
