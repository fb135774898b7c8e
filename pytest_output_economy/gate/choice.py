"""Choose the base commit."""

from dataclasses import dataclass

from ..errors import InputError
from .branches import Clone
from .events import CiEvent

REMEDY = (
    "Fetch the branch that this change merges into (on GitHub, fetch-depth: 0), "
    "or name the base with --output-economy-base=REF or OUTPUT_ECONOMY_BASE."
)


class NoBase(Exception):
    """Nothing says what the base is, or this clone cannot reach it."""


@dataclass(frozen=True)
class Choice:
    """`merged` is set for a push that has already landed, where a waiver's `to` is only a bound."""

    commit: str
    label: str
    why: str
    merged: bool = False


def choose_named(clone: Clone, ref: str) -> Choice:
    """Return the base that the user asked for. A branch stands for its merge-base."""
    full = clone.repository.run("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", ref)
    if full and ref != "HEAD" and full.startswith(("refs/heads/", "refs/remotes/")):
        branches = [full]
    elif commit := clone.repository.commit(ref):
        return Choice(commit, ref, "asked for")
    else:
        branches = clone.branches([ref.removeprefix("refs/heads/").removeprefix("origin/")])
    if found := clone.newest_merge_base(branches):
        return Choice(found[0], _short(found[1]), "merge-base, asked for")
    if not branches and (commit := clone.commit(ref)):
        return Choice(commit, ref, "asked for")
    cause = "shares no history with HEAD in this clone" if branches else "is not a branch or commit in this clone"
    raise InputError(f"The base {ref!r} {cause}. Correct the name, or fetch it.")


def choose(clone: Clone, event: CiEvent, base_branches: tuple[str, ...]) -> Choice:
    """Return the base that the CI event or the branches give, or raise NoBase."""
    if event.commit:
        return Choice(_reach(clone, event.commit), "the merge target", event.name)
    if event.on_target and not _holds(clone, event.head):
        raise NoBase(
            "pull_request_target checks out the default branch, so this run would measure the wrong tree. "
            "Run the gate on pull_request."
        )
    # An author's own merge commit is the request's head itself, and its parents say nothing.
    if event.head and len(parents := clone.repository.parents("HEAD")) == 2 and parents[1] == event.head:
        return Choice(_reach(clone, parents[0]), event.target or "the merge target", f"{event.name}: test merge")
    if event.target:
        return _merge_base(clone, clone.branches([event.target]), event.target, f"{event.name}: merge-base")

    why = "merge-base"
    if event.pushed and event.before:
        if commit := clone.commit(event.before):
            return Choice(commit, event.pushed, f"{event.name}: before this push", merged=True)
        if clone.repository.is_shallow() and not event.forced:
            raise NoBase(f"this shallow clone lacks {event.before[:7]}, the commit before the push. {REMEDY}")
        why = f"merge-base, since {event.before[:7]}, the commit before the push, is gone"
    elif event.pushed:
        why = "merge-base, since the event names no commit before this push"

    names = [*base_branches, *filter(None, [event.default_branch])]
    refs = clone.branches(names) if names else clone.default_branches()
    if event.pushed and event.pushed != event.default_branch:
        refs = [ref for ref in refs if not ref.endswith(f"/{event.pushed}")] or refs
    return _merge_base(clone, refs, " or ".join(names) or "main, master or trunk", why)


def _merge_base(clone: Clone, refs: list[str], wanted: str, why: str) -> Choice:
    if found := clone.newest_merge_base(refs):
        return Choice(found[0], _short(found[1]), why)
    if not clone.repository.commit("HEAD"):
        raise NoBase("this repository has no commit yet.")
    cause = f"HEAD has no merge-base with {_short(refs[0])}" if refs else f"there is no branch {wanted}"
    raise NoBase(f"{cause} in this clone. {REMEDY}")


def _reach(clone: Clone, wanted: str) -> str:
    if commit := clone.commit(wanted):
        return commit
    raise NoBase(f"this clone lacks the base commit {wanted[:7]}. {REMEDY}")


def _holds(clone: Clone, commit: str | None) -> bool:
    repository = clone.repository
    return commit is not None and (commit in repository.parents("HEAD") or repository.is_ancestor(commit, "HEAD"))


def _short(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
