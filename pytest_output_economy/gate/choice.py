"""Choose the base commit."""

from msgspec import Struct

from ..errors import InputError
from ..git import Repository
from .branches import USUAL_DEFAULTS, Clone
from .events import CiEvent

REMEDY = (
    "Fetch the branch that this change merges into (on GitHub, fetch-depth: 0), "
    "or name the base with --output-economy-base=REF or OUTPUT_ECONOMY_BASE."
)


class NoBase(Exception):
    """Nothing says what the base is, or this clone cannot reach it."""


class Choice(Struct, frozen=True):
    """A base commit, with the `label` that reports call it by and `why` it was chosen.

    `merged` is set for a push that has already landed, where a waiver's `to` is only a bound.
    """

    commit: str
    label: str
    why: str
    merged: bool = False


def choose_named(clone: Clone, ref: str) -> Choice:
    """Return the base `ref` that the user asked for, or raise InputError. For a branch, that is its merge-base."""
    full = clone.repository.run("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", ref)
    if full and ref != "HEAD" and full.startswith(("refs/heads/", "refs/remotes/")):
        branches = [full]
    else:
        commit = clone.repository.commit(ref)
        if commit:
            return Choice(commit, ref, "asked for")
        branches = clone.branches([ref.removeprefix("refs/heads/").removeprefix("origin/")])
    choice = _newest_merge_base(clone, branches, "merge-base, asked for")
    if choice:
        return choice
    if branches:
        cause = "shares no history with HEAD in this clone"
    else:
        commit = clone.commit(ref)  # Unlike the repository, the clone may fetch it.
        if commit:
            return Choice(commit, ref, "asked for")
        cause = "is not a branch or commit in this clone"
    raise InputError(f"The base {ref!r} {cause}. Correct the name, or fetch it.")


def choose(clone: Clone, event: CiEvent, base_branches: tuple[str, ...]) -> Choice:
    """Return the base that the CI `event` gives, or else the merge-base with the default branch, or raise NoBase.

    `base_branches` is the setting `base`: the branches that changes merge into.
    """
    choice = _from_request(clone, event) or _from_push(clone, event) or _from_branches(clone, event, base_branches)
    repository = clone.repository
    # During a merge that is not yet committed, the change is in the work tree.
    if [choice.commit] != list(repository.heads):
        return choice
    if event.is_about_a_change:
        raise NoBase(
            f"on {event.name}, HEAD would be its own base ({choice.why}), so any committed growth would pass. "
            "Check out the change, or name its base with --output-economy-base=REF or OUTPUT_ECONOMY_BASE."
        )
    if event.hidden:
        parents = repository.parents("HEAD")
        if parents:
            why = "HEAD's parent, since tox hides the CI event (set pass_env to show it)"
            return Choice(_required_commit(clone, parents[0]), choice.label, why, merged=True)
    return choice


def branch_to_name(event: CiEvent, base_branches: tuple[str, ...]) -> str | None:
    """Return the event's target branch, unless a local run with the setting `base_branches` would choose it too."""
    if base_branches:
        is_usual = base_branches == (event.target,)
    elif event.default_branch:
        is_usual = event.target == event.default_branch
    else:
        is_usual = event.target in USUAL_DEFAULTS
    return None if is_usual else event.target


def is_test_merge(repository: Repository, event: CiEvent) -> bool:
    """Whether HEAD is the merge that the CI system made of the event's pull request, to test it."""
    return _test_merge_target(repository, event) is not None


def _test_merge_target(repository: Repository, event: CiEvent) -> str | None:
    if event.head is None or event.head == repository.head:
        return None
    parents = repository.parents("HEAD")
    if parents[1:] != [event.head]:
        return None
    return parents[0]


def _from_request(clone: Clone, event: CiEvent) -> Choice | None:
    if event.commit:
        return Choice(_required_commit(clone, event.commit), event.target or "the merge target", event.name)
    if event.on_target and not _is_in_head(clone, event.head):
        raise NoBase(
            f"{event.name} checks out the default branch, so this run would measure the wrong tree. "
            "Run the gate on pull_request."
        )
    commit = _test_merge_target(clone.repository, event)
    if commit:
        return Choice(_required_commit(clone, commit), event.target or "the merge target", f"{event.name}: test merge")
    if event.target:
        return _merge_base(clone, clone.branches([event.target]), event.target, f"{event.name}: merge-base")
    return None


def _from_push(clone: Clone, event: CiEvent) -> Choice | None:
    if not (event.pushed and event.before):
        return None
    commit = clone.commit(event.before)
    if commit:
        return Choice(commit, event.pushed, f"{event.name}: before this push", merged=True)
    if clone.repository.is_shallow() and not event.forced:
        raise NoBase(f"this shallow clone lacks {event.before[:7]}, the commit before the push. {REMEDY}")
    return None


def _from_branches(clone: Clone, event: CiEvent, base_branches: tuple[str, ...]) -> Choice:
    why = "merge-base"
    if event.pushed and event.before:
        why += f", since {event.before[:7]}, the commit before the push, is gone"
    elif event.pushed:
        why += ", since the event names no commit before this push"
    names = list(base_branches)
    if event.default_branch:
        names.append(event.default_branch)
    refs = clone.branches(names) if names else clone.default_branches()
    if event.pushed and event.pushed != event.default_branch:
        # The branch that was pushed is its own base only where there is no other.
        others = [ref for ref in refs if not ref.endswith(f"/{event.pushed}")]
        refs = others or refs
    return _merge_base(clone, refs, " or ".join(names) or "main, master or trunk", why)


def _merge_base(clone: Clone, refs: list[str], wanted: str, why: str) -> Choice:
    """Return the newest merge-base with any of the `refs`, or raise NoBase. `wanted` names the branch in errors."""
    choice = _newest_merge_base(clone, refs, why)
    if choice:
        return choice
    if clone.repository.head is None:
        raise NoBase("this repository has no commit yet.")
    if refs:
        raise NoBase(f"HEAD has no merge-base with {_short(refs[0])} in this clone. {REMEDY}")
    raise NoBase(f"there is no branch {wanted} in this clone. {REMEDY}")


def _newest_merge_base(clone: Clone, refs: list[str], why: str) -> Choice | None:
    found = clone.newest_merge_base(refs)
    if not found:
        return None
    commit, ref = found
    return Choice(commit, _short(ref), why)


def _required_commit(clone: Clone, wanted: str) -> str:
    commit = clone.commit(wanted)
    if commit:
        return commit
    raise NoBase(f"this clone lacks the base commit {wanted[:7]}. {REMEDY}")


def _is_in_head(clone: Clone, commit: str | None) -> bool:
    repository = clone.repository
    if commit is None:
        return False
    return commit in repository.parents("HEAD") or repository.is_ancestor(commit, "HEAD")


def _short(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
