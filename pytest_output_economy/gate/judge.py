"""The seven rules, as one pure function."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..settings import Settings, matches
from ..wording import listing
from .base import Base
from .baseline import Entries
from .changes import Change
from .entry import Entry, is_optional, with_optional
from .run import Record, Run
from .staleness import is_same_output, settled
from .verdict import Finding, Mode, Verdict, is_downgrade
from .waiver_files import Waiver
from .waiver_rules import Leeway, judge_changes

_WaiversBySurface = Mapping[str, list[Waiver]]


@dataclass(frozen=True)
class GateInputs:
    """What a run is judged against. `committed` is None where there is no baseline file."""

    settings: Settings
    base: Base
    committed: Entries | None
    #: The waivers that can still allow something.
    unspent: tuple[Waiver, ...] = ()
    spent: tuple[Waiver, ...] = ()
    in_ci: bool = False

    def changed_since_base(self) -> list[str]:
        """Return the surfaces whose committed entries are not the base's."""
        return [name for name, entry in (self.committed or {}).items() if entry != self.base.entries.get(name)]


@dataclass
class _Unmeasured:
    """The committed surfaces that the run did not measure, by what becomes of each."""

    #: A check fails for these.
    failing: set[str] = field(default_factory=set)
    #: These stay as they are, each for the reason given.
    excused: dict[str, str] = field(default_factory=dict)
    #: An update takes these out of the baseline.
    removed: list[str] = field(default_factory=list)
    #: Those of the removed that neither the base nor a waiver knows, which the summary names.
    dropped: list[str] = field(default_factory=list)


def judge(inputs: GateInputs, run: Run, mode: Mode) -> Verdict:
    """Apply the rules to what `run` measured. It reads no file and writes none."""
    committed = inputs.committed or {}
    waivers = defaultdict(list)
    for waiver in inputs.unspent:
        waivers[waiver.surface].append(waiver)
    records, clashes = _one_record_per_name(run.records)
    heads = _with_optional(committed | {name: record.entry for name, record in records.items()}, inputs.settings)

    absent = {} if mode is Mode.DIFF else {name: heads[name] for name in sorted(committed.keys() - records.keys())}
    unmeasured = _sort_unmeasured(absent, inputs, run, mode, waivers)
    for name in unmeasured.removed:
        del heads[name]
    candidate = _candidate(heads, inputs, mode)
    changes, renamed_bases = _against_base(inputs.base, candidate, heads, waivers)

    findings = []
    for name in sorted(candidate.keys() | changes.keys()):
        head, base = candidate.get(name), renamed_bases.get(name) or inputs.base.entries.get(name)
        stale = mode is not Mode.UPDATE and head != committed.get(name)
        is_in_trouble = stale or name in changes or name in unmeasured.failing or name in clashes
        if is_in_trouble or not is_same_output(base, head) or is_downgrade(base, head):
            finding = Finding(
                name,
                base=base,
                committed=committed.get(name),
                head=head,
                changes=tuple(changes.get(name, ())),
                stale=stale,
                unmeasured=name in unmeasured.failing,
                clash=clashes.get(name, ()),
                record=records.get(name),
            )
            findings.append(finding)
    return Verdict(
        mode,
        inputs.base,
        inputs.settings,
        run,
        candidate,
        tuple(findings),
        problems=tuple(_problems(inputs, run, mode, is_empty=not candidate and not findings)),
        not_checked=unmeasured.excused,
        dropped=tuple(unmeasured.dropped),
    )


def _with_optional(entries: Entries, settings: Settings) -> Entries:
    globs = settings.optional
    return {name: with_optional(entry, bool(globs) and matches(name, globs)) for name, entry in entries.items()}


def _sort_unmeasured(
    absent: Entries, inputs: GateInputs, run: Run, mode: Mode, waivers: _WaiversBySurface
) -> _Unmeasured:
    """Rules 5 and 6."""
    unmeasured = _Unmeasured()
    for name, entry in absent.items():
        excuse = _excuse(entry, run, mode, inputs.in_ci)
        is_retired = any(waiver.removed or waiver.renamed_to for waiver in waivers.get(name, ()))
        if mode is Mode.UPDATE and (is_retired or not excuse):
            unmeasured.removed.append(name)
            if not is_retired and (name not in inputs.base.entries or inputs.base.ceilings_only):
                unmeasured.dropped.append(name)
        elif excuse:
            unmeasured.excused[name] = excuse
        else:
            unmeasured.failing.add(name)
    return unmeasured


def _candidate(heads: Entries, inputs: GateInputs, mode: Mode) -> Entries:
    """Rule 1. Return what the baseline should hold: each committed entry that still stands, else the measured one."""
    committed = inputs.committed or {}
    candidate = {}
    for name, head in heads.items():
        stored = committed.get(name)
        if stored is None or stored == head:
            candidate[name] = head
        elif "version" in stored or mode is Mode.UPDATE:
            candidate[name] = settled(stored, head)
        else:
            # A check asks for no upgrade, unless the base has had one.
            still_stands = is_same_output(stored, head) and not is_downgrade(inputs.base.entries.get(name), stored)
            candidate[name] = stored if still_stands else head
    return candidate


def _one_record_per_name(records: Iterable[Record]) -> tuple[dict[str, Record], dict[str, tuple[Record, ...]]]:
    first: dict[str, Record] = {}
    clashes: dict[str, tuple[Record, ...]] = {}
    # Sorted, so that the order in which workers finish decides nothing.
    for record in sorted(records, key=lambda record: record.test):
        earlier = first.setdefault(record.name, record)
        if earlier is not record and settled(earlier.entry, record.entry) != earlier.entry:
            clashes.setdefault(record.name, (earlier, record))
    return first, clashes


def _excuse(entry: Entry, run: Run, mode: Mode, in_ci: bool) -> str | None:
    """Rules 5 and 6: why an unmeasured entry neither fails a check nor is removed by an update."""
    if is_optional(entry):
        return "optional"
    if run.partial:
        return "partial run"
    if run.narrowed and (mode is Mode.UPDATE or not in_ci):
        return f"narrowed by {', '.join(run.narrowed)}"
    if mode is Mode.UPDATE and (run.failed or run.interrupted):
        return "the run did not finish cleanly"  # The update is refused already, and this is no removal.
    return None


def _against_base(
    base: Base, candidate: Entries, heads: Entries, waivers: _WaiversBySurface
) -> tuple[dict[str, list[Change]], dict[str, Entry]]:
    """Rules 2 and 3. Return the changes by surface, and the base entry of each renamed surface.

    The `heads` are compared, and not the `candidate`, whose rough counts come from a file that anyone can edit.
    """
    changes: dict[str, list[Change]] = defaultdict(list)
    bases = {}
    for name, entry in base.entries.items():
        if candidate.get(name) == entry:
            continue
        trail, route = _follow(name, candidate, waivers)
        own = [waiver for each in trail for waiver in waivers.get(each, ())]
        heir = trail[-1]
        if heir not in candidate:
            if not base.ceilings_only:
                changes[name].append(Change("removed", waivers=tuple(waiver for waiver in own if waiver.removed)))
            continue
        if base.merged and any(waiver.removed for waiver in own):
            continue  # One reviewed change in the push removed it, and a later one added it anew.
        repeatedly = not base.changed_repeatedly.isdisjoint(trail)
        found = judge_changes(entry, heads[heir], own, Leeway(base.merged, repeatedly, base.ceilings_only))
        if route:
            found.insert(0, Change("renamed", names=(name,), waivers=tuple(route)))
            bases[heir] = entry
        if found:
            changes[heir] += found
    return changes, bases


def _follow(name: str, candidate: Entries, waivers: _WaiversBySurface) -> tuple[list[str], list[Waiver]]:
    """Follow renames until a name is in the candidate. Return the names passed, and the waivers that led there."""
    trail, route = [name], []
    while trail[-1] not in candidate:
        for waiver in waivers.get(trail[-1], ()):
            if waiver.renamed_to and waiver.renamed_to not in trail:
                trail.append(waiver.renamed_to)
                route.append(waiver)
                break
        else:
            break
    return trail, route


def _problems(inputs: GateInputs, run: Run, mode: Mode, is_empty: bool) -> Iterable[str]:
    if inputs.base.problem:
        yield inputs.base.problem
    if mode is Mode.UPDATE:
        if run.failed:
            yield f"An update needs passing tests, and {listing(run.failed, 1)} failed."
        if run.interrupted:
            yield f"An update needs a finished run: {'; '.join(run.interrupted)}."
    elif is_empty and not run.refused and (inputs.committed is None or not inputs.base.entries):
        yield (
            f"There is no surface, and none in {inputs.settings.baseline}, so the gate guards nothing. "
            "Record one with output_economy.check(name, value), or run: output-economy init -- COMMAND"
        )
