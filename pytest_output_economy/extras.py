"""What a run knows of a surface beyond its entry. Reports show it, and neither the baseline nor the verdict has it."""

import re
from typing import Any

from .gate.entry import Entry
from .metrics.measurement import Measurement
from .settings import Settings
from .wording import listing


def report_extras(
    name: str, measurement: Measurement, stored: Entry | None, is_unchanged: bool, settings: Settings
) -> dict[str, Any]:
    """Return the extras of the surface `name`. `stored` is its committed entry, which may still stand `is_unchanged`.

    Most of them cost more than measuring does, so only a surface that has changed pays for those.
    """
    extras: dict[str, Any] = {}
    if measurement.tokenizer:
        extras.update(tokens=measurement.tokens, tokenizer=measurement.tokenizer)
    if measurement.kind == "tools":
        from .hosts.tool_lists import tool_list_sizes

        extras["shown_bytes"] = tool_list_sizes(measurement.text)["loaded"]
    warnings = _warnings(measurement)
    if not is_unchanged and "hosts" not in settings.table:
        from .hosts.limits import host_notice

        if notice := host_notice(name, measurement):
            warnings.append(notice)
    if warnings:
        extras["warnings"] = warnings
    if stored is None or is_unchanged:
        return extras
    if measurement.bytes > stored["bytes"]:
        from .advice.waste import top_hint

        if hint := top_hint(measurement):
            extras["hint"] = hint
    from .capture.volatile import KNOWN_PATTERNS

    if scrubs := [pattern for pattern in KNOWN_PATTERNS if re.search(pattern, measurement.text)]:
        extras["scrubs"] = scrubs
    return extras


def _warnings(measurement: Measurement) -> list[str]:
    """Return what is wrong with an output although no floor can hold it, since it is wrong already."""
    warnings = []
    if measurement.lacks_structured:
        warnings.append("the tool declares an outputSchema but returns no structuredContent, which clients refuse")
    invalid: dict[str, list[str]] = {}
    for name, part in (measurement.part_facts or {}).items():
        for problem in part.get("problems", ()):
            invalid.setdefault(problem, []).append(name)
    warnings += [f"not valid: {listing(names, 3)} ({problem})" for problem, names in invalid.items()]
    return warnings[:3]
