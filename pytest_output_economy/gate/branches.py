"""Branches and merge-bases in a clone that may lack them."""

from collections.abc import Sequence
from functools import cached_property

from ..git import Repository
from ..settings import matches

_USUAL_DEFAULTS = ("main", "master", "trunk")
_DEPTHS = (32, 256, 2048, 16384)


class Clone:
    """Answers from the clone, and fetches what is missing only if `may_fetch`."""

    def __init__(self, repository: Repository, may_fetch: bool) -> None:
        self.repository = repository
        self._may_fetch = may_fetch

    def branches(self, globs: Sequence[str]) -> list[str]:
        """Return the full refs of the named branches: each remote's, or the local one where no remote has it."""
        lacking = [glob for glob in globs if not self._remote_branches([glob])]
        for glob in lacking:
            self._fetch_branch(glob)
        found = self._remote_branches(globs)
        local = (ref.removeprefix("refs/heads/") for ref in self._refs if ref.startswith("refs/heads/"))
        only_local = [name for name in local if matches(name, globs) and name not in found.values()]
        return [*found, *(f"refs/heads/{name}" for name in only_local)]

    def default_branches(self) -> list[str]:
        """Return the full refs of the default branch."""
        for remote in self._remotes:
            if target := self._refs.get(f"refs/remotes/{remote}/HEAD"):
                return self.branches([target.removeprefix(f"refs/remotes/{remote}/")])
        known = next((name for name in _USUAL_DEFAULTS if self._remote_branches([name])), None)
        name = (
            known or self._ask_default() or next((n for n in _USUAL_DEFAULTS if f"refs/heads/{n}" in self._refs), None)
        )
        return self.branches([name]) if name else []

    def newest_merge_base(self, refs: Sequence[str]) -> tuple[str, str] | None:
        """Return the newest merge-base of HEAD with any of the refs, and that ref."""
        best = None
        for ref in refs:
            commit = self.merge_base(ref)
            if commit and (best is None or (commit != best[0] and self.repository.is_ancestor(best[0], commit))):
                best = (commit, ref)
        return best

    def merge_base(self, ref: str) -> str | None:
        depths = iter(_DEPTHS)
        while not (commit := self.repository.run("merge-base", "--end-of-options", ref, *self.heads)):
            if not self._deepen(next(depths, None), ref):
                return None
        return commit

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

    @cached_property
    def heads(self) -> list[str]:
        """HEAD, and during a merge the other side too: the work tree already holds both."""
        return ["HEAD", "MERGE_HEAD"] if self.repository.commit("MERGE_HEAD") else ["HEAD"]

    @cached_property
    def _refs(self) -> dict[str, str]:
        """Each branch, with its target if it is symbolic. A dangling one is not listed."""
        lines = self.repository.lines("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
        return {ref: target for ref, _, target in (line.partition(" ") for line in lines)}

    @cached_property
    def _remotes(self) -> list[str]:
        """The remotes that changes merge into, as opposed to a colleague's fork or a place to deploy to."""
        remotes = self.repository.lines("remote") or ["origin"]
        return [name for name in ("upstream", "origin") if name in remotes] or remotes

    def _remote_branches(self, globs: Sequence[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for prefix in (f"refs/remotes/{remote}/" for remote in self._remotes):
            names = (ref.removeprefix(prefix) for ref in self._refs if ref.startswith(prefix))
            found |= {prefix + name: name for name in names if name != "HEAD" and matches(name, globs)}
        return found

    def _ask_default(self) -> str | None:
        if not self._may_fetch:
            return None
        answer = self.repository.run("ls-remote", "--symref", "--", self._remotes[-1], "HEAD", network=True) or ""
        return answer.split()[1].removeprefix("refs/heads/") if answer.startswith("ref: ") else None

    def _fetch_branch(self, name: str) -> None:
        if self._fetch(f"+refs/heads/{name}:refs/remotes/{self._remotes[-1]}/{name}"):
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
