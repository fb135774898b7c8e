"""The base: the entries that a change is held to, and where they came from."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError
from ..git import Repository
from ..settings import FILES, Settings
from .baseline import Entries
from .branches import Clone
from .choice import Choice, NoBase, branch_to_name, choose, choose_named, is_test_merge
from .events import CiEvent, in_ci, read_event
from .run import Run
from .snapshot import Snapshot, read_waiver_texts, take_snapshot, taken_over


@dataclass(frozen=True)
class Base:
    """`commit` is None where git gave no base. `problem` is set where that must fail the run."""

    label: str
    why: str
    commit: str | None = None
    entries: Entries = field(default_factory=dict, repr=False)
    #: The text of each waiver file that the base holds, by name.
    waiver_files: Mapping[str, str] = field(default_factory=dict, repr=False)
    #: A push that has already merged, where a waiver's `to` is only a bound.
    merged: bool = False
    #: On such a push, the surfaces that more than one of its commits changed.
    changed_repeatedly: frozenset[str] = frozenset()
    #: The entries are from the branch's own first baseline, so they set ceilings and nothing else.
    ceilings_only: bool = False
    notes: tuple[str, ...] = ()
    problem: str | None = None
    #: The branch that the CI event named, where a local run must be told of it to find the same base.
    branch: str | None = None
    #: The commit under test. See `commit_under_test`.
    head: str | None = None

    @property
    def title(self) -> str:
        return f"{self.label} ({self.commit[:7]})" if self.commit else self.label


def find_base(settings: Settings, environ: Mapping[str, str], ref: str | None, committed: Entries | None) -> Base:
    """Return the base for a project.

    `ref` is the base named on the command line, if any. `committed` has the entries of the baseline file.
    """
    ci = in_ci(environ)
    ref = ref or environ.get("OUTPUT_ECONOMY_BASE")
    repository = Repository.holding(settings.root)
    if repository is None:
        if ref:
            raise InputError(f"The base {ref!r} cannot be read: git finds no repository here.")
        cause = "git finds no repository here (is git installed, and is this folder a safe.directory?)."
        # A container often has the repository, but no git, or a git that distrusts the folder's owner.
        if ci or _has_git_folder(settings.root):
            return _no_base(cause)
        return _own_base(None, settings, committed, cause)

    clone = Clone(repository, may_fetch=ci and settings.fetch)
    event = read_event(environ, settings.base)
    try:
        choice = choose_named(clone, ref) if ref else choose(clone, event, settings.base)
    except NoBase as error:
        if ci:
            base = _no_base(str(error))
        elif clone.is_cut_short():  # Docker and other wrappers hide a CI job's variables, but not its way of cloning.
            base = _no_base(f"{error} With CI=true in its environment, this run would fetch the base itself.")
        else:
            base = _own_base(repository, settings, committed, str(error))
        return replace(base, head=commit_under_test(repository, event))
    base = _base_at(clone, choice, settings, committed or ())
    if not ref:
        base = replace(base, branch=branch_to_name(event, settings.base))
    if choice.commit == repository.head and (ci or repository.is_shallow()):
        base = replace(base, notes=(*base.notes, "HEAD is its own base, so no committed change was judged."))
    return replace(base, head=commit_under_test(repository, event))


def commit_under_test(repository: Repository, event: CiEvent) -> str | None:
    """Return HEAD or, where HEAD is a CI system's test merge, the pull request's head, which its author has too."""
    return event.head if is_test_merge(repository, event) else repository.head


def with_base(run: Run, base: Base) -> Run:
    """Return the run with the base that it is judged against, so that `waive` can work against the same one."""
    if base.commit is None:
        return run
    return replace(run, base=run.base or base.branch, base_commit=base.commit, base_label=base.label)


def _has_git_folder(root: Path) -> bool:
    return any((each / ".git").is_file() or (each / ".git/HEAD").is_file() for each in (root, *root.parents))


def _no_base(cause: str) -> Base:
    return Base("no base", "none found", problem=f"No base to hold this change to: {cause}")


def _base_at(clone: Clone, choice: Choice, settings: Settings, names: Collection[str]) -> Base:
    repository = clone.repository
    snapshot = take_snapshot(repository, choice.commit, settings, names)
    waivers = read_waiver_texts(repository, choice.commit, settings, snapshot)
    base = Base(choice.label, choice.why, choice.commit, {}, waivers, merged=choice.merged, notes=snapshot.notes)
    if snapshot.entries is not None:
        if choice.merged:
            base = replace(base, changed_repeatedly=_changed_repeatedly(clone, choice.commit, snapshot, settings))
        inherited = taken_over(repository, choice.commit, settings, set(names) - snapshot.entries.keys())
        return replace(base, entries=snapshot.entries | inherited)

    clone.merge_base(choice.commit)  # Deepens a shallow clone until it holds the whole branch.
    files = ("*.json", *(f"*{name}" for name in FILES), f":(literal){repository.prefix}{settings.baseline}")
    commits = repository.lines("rev-list", "--reverse", "--topo-order", *clone.heads, f"^{choice.commit}", "--", *files)
    for commit in commits:
        entries = take_snapshot(repository, commit, settings, names).entries
        if entries is not None:
            why = f"{base.title} has no baseline, so this sets the ceilings"
            return replace(
                base, label="the branch's first baseline", why=why, commit=commit, entries=entries, ceilings_only=True
            )
    return replace(base, notes=("The base has no baseline, so this is the first: it sets the bar for later changes.",))


def _changed_repeatedly(clone: Clone, before: str, snapshot: Snapshot, settings: Settings) -> frozenset[str]:
    """Return the surfaces whose entry was changed by more than one first-parent commit since `before`."""
    repository = clone.repository
    if repository.parents("HEAD")[:1] == [before] or not clone.reach_first_parents(before):
        return frozenset()
    paths = [f":(literal){path}" for path in (snapshot.path, repository.prefix + settings.baseline)]
    commits = repository.lines("rev-list", "--first-parent", "--reverse", "HEAD", f"^{before}", "--", *paths)
    if len(commits) < 2:
        return frozenset()
    changes: Counter[str] = Counter()
    earlier = None
    for commit in (*repository.parents(commits[0])[:1], *commits):
        entries = take_snapshot(repository, commit, settings, snapshot.entries or ()).entries or {}
        if earlier is not None:
            changes.update(name for name in earlier.keys() | entries.keys() if earlier.get(name) != entries.get(name))
        earlier = entries
    return frozenset(name for name, times in changes.items() if times > 1)


def _own_base(repository: Repository | None, settings: Settings, committed: Entries | None, cause: str) -> Base:
    """Outside CI the committed baseline serves as the base: HEAD's where there is one, else the file."""
    base = Base("the committed baseline", "no base was found", entries=committed or {}, notes=(f"No base: {cause}",))
    if repository and repository.head:
        head = repository.head
        snapshot = take_snapshot(repository, head, settings, committed or ())
        if snapshot.entries is not None:
            waivers = read_waiver_texts(repository, head, settings, snapshot)
            return replace(base, commit=head, entries=snapshot.entries, waiver_files=waivers)
    return base if committed else replace(base, notes=(*base.notes, "There is no baseline yet, so this is the first."))
