"""The base: the entries that a change is held to, and where they came from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from ..errors import InputError
from ..git import Repository
from ..settings import FILES, Settings
from .baseline import Entries
from .branches import Clone
from .choice import Choice, NoBase, choose, choose_named
from .events import in_ci, read_event
from .snapshot import read_waiver_texts, take_snapshot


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

    @property
    def title(self) -> str:
        return f"{self.label} ({self.commit[:7]})" if self.commit else self.label


def find_base(settings: Settings, environ: Mapping[str, str], ref: str | None, committed: Entries | None) -> Base:
    """Apply rule 7. `ref` is the base named on the command line, if any."""
    ci = in_ci(environ)
    ref = ref or environ.get("OUTPUT_ECONOMY_BASE")
    repository = Repository.holding(settings.root)
    try:
        if repository is None:
            if ref:
                raise InputError(f"The base {ref!r} cannot be read: git finds no repository here.")
            raise NoBase("git finds no repository here (is git installed, and is this folder a safe.directory?).")
        clone = Clone(repository, may_fetch=ci and settings.fetch)
        event = read_event(environ, settings.base)
        choice = choose_named(clone, ref) if ref else choose(clone, event, settings.base)
    except NoBase as cause:
        if ci:
            return Base("no base", "none found", problem=f"No base to hold this change to: {cause}")
        return _own_base(repository, settings, committed, str(cause))
    return _base_at(clone, choice, settings, committed or ())


def _base_at(clone: Clone, choice: Choice, settings: Settings, names: Collection[str]) -> Base:
    repository = clone.repository
    snapshot = take_snapshot(repository, choice.commit, settings, names)
    waivers = read_waiver_texts(repository, choice.commit, settings, snapshot)
    base = Base(choice.label, choice.why, choice.commit, {}, waivers, merged=choice.merged, notes=snapshot.notes)
    if snapshot.entries is not None:
        return replace(base, entries=snapshot.entries)

    clone.merge_base(choice.commit)  # Deepens a shallow clone until it holds the whole branch.
    files = ("*.json", *(f"*{name}" for name in FILES), f":(literal){repository.prefix}{settings.baseline}")
    for commit in repository.lines(
        "rev-list", "--reverse", "--topo-order", *clone.heads, f"^{choice.commit}", "--", *files
    ):
        if (entries := take_snapshot(repository, commit, settings, names).entries) is not None:
            why = f"{base.title} has no baseline, so this sets the ceilings"
            return replace(
                base, label="the branch's first baseline", why=why, commit=commit, entries=entries, ceilings_only=True
            )
    return replace(base, notes=("The base has no baseline, so this is the first: it sets the bar for later changes.",))


def _own_base(repository: Repository | None, settings: Settings, committed: Entries | None, cause: str) -> Base:
    """Outside CI the committed baseline serves as the base: HEAD's where there is one, else the file."""
    base = Base("the committed baseline", "no base was found", entries=committed or {}, notes=(f"No base: {cause}",))
    if repository and (head := repository.commit("HEAD")):
        snapshot = take_snapshot(repository, head, settings, committed or ())
        if snapshot.entries is not None:
            waivers = read_waiver_texts(repository, head, settings, snapshot)
            return replace(base, commit=head, entries=snapshot.entries, waiver_files=waivers)
    return base if committed else replace(base, notes=(*base.notes, "There is no baseline yet, so this is the first."))
