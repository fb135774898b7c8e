"""Where samples are kept: in `samples/` beside the baseline, and a run's own in the folder for local state."""

import posixpath
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import STATE_FOLDER, read_text, state_folder, write_atomically
from ..git import Repository
from ..metrics.measurement import Measurement
from ..settings import Settings
from .baseline import Entries
from .entry import Entry
from .sample_files import file_stem
from .samples import MAX_SAMPLE_BYTES, SampleText, checksum, read_sample, render_sample, sample_of
from .verdict import Finding, Verdict


def samples_folder(settings: Settings) -> str:
    """Return the folder of the committed samples, from the project's root."""
    return posixpath.join(posixpath.dirname(settings.baseline), "samples", settings.variant or "")


def sample_path(settings: Settings, name: str) -> str:
    """Return the path, from the project's root, of the committed sample of the surface `name`."""
    return posixpath.join(samples_folder(settings), f"{file_stem(name)}.sample.txt")


def keep_run_sample(settings: Settings, name: str, measurement: Measurement, unchanged: Entry | None) -> str | None:
    """Keep the measured text of the surface `name`, for the report and for an update. Return its checksum, if kept.

    `unchanged` is the surface's entry, if the measurement leaves it as it is. Nothing is kept if that entry has a good
    sample already, or if the text is too large.
    """
    if measurement.bytes > MAX_SAMPLE_BYTES or (unchanged and _committed_sample(settings, name, unchanged)):
        return None
    text = render_sample(sample_of(measurement))
    try:
        state_folder(settings.root)
        write_atomically(_run_path(settings, name), text.encode())
    except InputError:
        return None  # A read-only checkout can still be checked.
    return checksum(text)


def write_samples(verdict: Verdict, before: Entries) -> None:
    """After an update, write the samples that the run kept, and delete those of surfaces that have gone.

    `before` has the baseline's entries from before the update.
    """
    settings = verdict.settings
    for name in before.keys() - verdict.candidate.keys():
        (settings.root / sample_path(settings, name)).unlink(missing_ok=True)
    for record in verdict.run.records:
        sample = _run_sample(settings, record.name, record.extras)
        if sample is None:
            continue
        old_entry = before.get(record.name)
        if old_entry:
            old_sample = _committed_sample(settings, record.name, old_entry)
            if old_sample:
                sample = _with_unchanged_sections(sample, verdict.candidate[record.name], old_sample, old_entry)
        write_atomically(settings.root / sample_path(settings, record.name), render_sample(sample).encode())


def sample_pair(verdict: Verdict, finding: Finding) -> tuple[SampleText, SampleText] | None:
    """Return a surface's sample at the base and its sample now, or None unless both are there and are good."""
    settings, commit = verdict.settings, verdict.base.commit
    if finding.base is None or finding.head is None or commit is None:
        return None
    extras = finding.record.extras if finding.record else {}
    new = _run_sample(settings, finding.name, extras) or _committed_sample(settings, finding.name, finding.head)
    if new is None:
        return None
    wanted = f"{commit}:./{sample_path(settings, finding.base_name)}"
    with suppress(InputError):
        blob = Repository(settings.root).read([wanted]).get(wanted, b"")
        old = read_sample(blob.decode("utf-8-sig", "replace"))
        if old and old.describes(finding.base):
            return old, _with_unchanged_sections(new, finding.head, old, finding.base)
    return None


def _with_unchanged_sections(new: SampleText, entry: Entry, old: SampleText, old_entry: Entry) -> SampleText:
    """Keep the old text of each part whose entry is the same. A server may list an enum in a new order each time."""
    parts, old_parts = entry.get("parts", {}), old_entry.get("parts", {})
    same = {name for name in parts if parts[name] == old_parts.get(name)}
    if not same:
        return new
    sections = [section for section in new.sections if section.name not in same]
    sections += [section for section in old.sections if section.name in same]
    return SampleText(new.kind, sorted(sections, key=lambda section: section.name))


def _committed_sample(settings: Settings, name: str, entry: Entry) -> SampleText | None:
    sample = read_sample(_text_at(settings.root / sample_path(settings, name)))
    if sample and sample.describes(entry):
        return sample
    return None


def _run_sample(settings: Settings, name: str, extras: Mapping[str, Any]) -> SampleText | None:
    """Return the sample that the run kept, if its checksum is the one in the record's `extras`."""
    if "sample" not in extras:
        return None
    text = _text_at(_run_path(settings, name))
    if checksum(text) != extras["sample"]:
        return None  # The file is from another run, as when the results came from another machine.
    return read_sample(text)


def _run_path(settings: Settings, name: str) -> Path:
    return settings.root / STATE_FOLDER / "samples" / (settings.variant or "") / f"{file_stem(name)}.sample.txt"


def _text_at(path: Path) -> str:
    try:
        return read_text(path)
    except InputError:
        return ""
