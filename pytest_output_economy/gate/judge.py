"""The seven rules, as one pure function."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..settings import Settings, matches
from ..wording import listing
from .base import Base
from .baseline import Entries
from .changes import Change, apply_waivers, compare
from .entry import Entry, is_optional, with_optional
from .run import Record, Run
from .verdict import Finding, Mode, Verdict
from .waiver_files import Waiver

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


def judge(inputs: GateInputs, run: Run, mode: Mode) -> Verdict:
    base, committed = inputs.base, inputs.committed or {}
    waivers = defaultdict(list)
    for waiver in inputs.unspent:
        waivers[waiver.surface].append(waiver)
    records, clashes = _one_record_per_name(run.records)

    optional = inputs.settings.optional
    overlaid = committed | {name: record.entry for name, record in records.items()}
    candidate = {
        name: with_optional(entry, bool(optional) and matches(name, optional)) for name, entry in overlaid.items()
    }

    unmeasured, dropped, not_checked = set(), [], {}
    for name in sorted(committed.keys() - records.keys()) if mode is not Mode.DIFF else ():
        excuse = _excuse(candidate[name], run, mode, inputs.in_ci)
        is_retired = any(waiver.removed or waiver.renamed_to for waiver in waivers.get(name, ()))
        if mode is Mode.UPDATE and (is_retired or not excuse):
            del candidate[name]
            if not is_retired and (name not in base.entries or base.ceilings_only):
                dropped.append(name)
        elif excuse:
            not_checked[name] = excuse
        else:
            unmeasured.add(name)

    changes, bases = _against_base(base, candidate, waivers)
    findings = []
    for name in sorted(candidate.keys() | changes.keys()):
        head = candidate.get(name)
        stale = mode is not Mode.UPDATE and head != committed.get(name)
        if stale or name in changes or name in unmeasured or name in clashes or head != base.entries.get(name):
            findings.append(
                Finding(
                    name,
                    base=bases.get(name) or base.entries.get(name),
                    committed=committed.get(name),
                    head=head,
                    changes=tuple(changes.get(name, ())),
                    stale=stale,
                    unmeasured=name in unmeasured,
                    clash=clashes.get(name, ()),
                    record=records.get(name),
                )
            )
    problems = tuple(_problems(inputs, run, mode, is_empty=not candidate and not findings))
    return Verdict(
        mode, base, inputs.settings.baseline, run, candidate, tuple(findings), problems, not_checked, tuple(dropped)
    )


def _one_record_per_name(records: Iterable[Record]) -> tuple[dict[str, Record], dict[str, tuple[Record, ...]]]:
    first: dict[str, Record] = {}
    clashes: dict[str, tuple[Record, ...]] = {}
    # Sorted, so that the order in which workers finish decides nothing.
    for record in sorted(records, key=lambda record: record.test):
        earlier = first.setdefault(record.name, record)
        if earlier is not record and earlier.entry != record.entry:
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
    base: Base, candidate: Entries, waivers: _WaiversBySurface
) -> tuple[dict[str, list[Change]], dict[str, Entry]]:
    """Rules 2 and 3. Return the changes by surface, and the base entry of each renamed surface."""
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
        found = [apply_waivers(each, own, base.merged) for each in compare(entry, candidate[heir], base.ceilings_only)]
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
        step = next((w for w in waivers.get(trail[-1], ()) if w.renamed_to and w.renamed_to not in trail), None)
        if step is None or step.renamed_to is None:
            break
        trail.append(step.renamed_to)
        route.append(step)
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
