"""A sample: the measured text of a surface, masked and laid out for a line diff. It explains, and never judges.

It has a section for each tool, file, stream or block. The heading of a section gives its size and a checksum, so a
sample that was edited, or that has fallen behind its entry, is known and left unused.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, cast, get_args
from zlib import crc32

import msgspec

from ..metrics.columns import encode
from ..metrics.measurement import Measurement
from ..metrics.sample import Kind, Part, Sample
from ..secrets import mask, mask_json, mask_name
from .entry import Entry

#: No sample is kept of an output that is larger.
MAX_SAMPLE_BYTES = 1024 * 1024

_TITLE = "# A sample for review, written by pytest --output-economy-update. Kind: "
# The name has a line to itself, which never changes. Git can then merge a new section with an edit of the next one.
_HEADING = re.compile(r'=== (".*")\n([a-zA-Z ]+), (\d{1,12}) bytes, (\d{1,9}) lines, ([0-9a-f]{8})')
#: Text that is JSON on one line is spread out. This has the `indent` that puts each such form back as it was.
_ONE_LINE_FORMS = {"compact JSON text": -1, "spaced JSON text": 0}


class SampleSection(NamedTuple):
    name: str
    #: `text`, `JSON`, or one of the forms of JSON text.
    form: str
    bytes: int
    body: str

    @property
    def content(self) -> str:
        """The text as it was measured, but for its secrets."""
        if self.form != "text":
            with suppress(ValueError, RecursionError):
                return msgspec.json.format(self.body, indent=_ONE_LINE_FORMS.get(self.form, -1))
        return self.body


class SampleText(NamedTuple):
    kind: Kind
    sections: list[SampleSection]

    def describes(self, entry: Entry) -> bool:
        """Whether its sizes are those of the entry."""
        if "parts" not in entry:
            return sum(section.bytes for section in self.sections) == entry["bytes"]
        sizes: Counter[str] = Counter()
        for section in self.sections:
            sizes[section.name] += section.bytes
        return dict(sizes) == entry.get("shape", {})

    @property
    def text(self) -> str:
        """The whole output, as it was measured. A list is in the order of its names."""
        contents = [section.content for section in self.sections]
        return f"[{','.join(contents)}]" if self.kind == "tools" else "".join(contents)


def sample_of(measurement: Measurement) -> SampleText:
    """Return the sample of a measurement. A surface that has parts has them by name, so that branches merge."""
    if measurement.part_facts is None or measurement.kind == "files":
        sections = list(map(_section_of, measurement.parts))
    else:
        sections = list(_item_sections(measurement))
    if measurement.part_facts is not None:
        sections.sort(key=lambda section: section.name)
    return SampleText(measurement.kind, sections)


def render_sample(sample: SampleText) -> str:
    """Return the text of a sample's file."""
    blocks = [f"{_TITLE}{sample.kind}\n\n"]
    for name, form, size, body in sample.sections:
        lines = body.count("\n") + 1
        blocks.append(f"=== {encode(name).decode()}\n{form}, {size} bytes, {lines} lines, {checksum(body)}\n{body}\n\n")
    return "".join(blocks)


def read_sample(text: str) -> SampleText | None:
    """Return the sample in the text of a file, or None if it is no sample, or is not as it was written."""
    title, *lines = text.replace("\r\n", "\n").split("\n")
    kind = title.removeprefix(_TITLE)
    if kind == title or kind not in get_args(Kind):
        return None
    sections, number = [], 0
    while number < len(lines):
        if not lines[number]:
            number += 1
            continue
        heading = _HEADING.fullmatch("\n".join(lines[number : number + 2]))
        if heading is None:
            return None
        number += 2
        body = "\n".join(lines[number : number + int(heading[4])])
        number += int(heading[4])
        if checksum(body) != heading[5]:
            return None
        try:
            sections.append(SampleSection(msgspec.json.decode(heading[1]), heading[2], int(heading[3]), body))
        except msgspec.DecodeError:
            return None
    return SampleText(cast(Kind, kind), sections)


def parse_sample(text: str) -> Sample | None:
    """Return the output that a sample's file holds, ready to measure, or None if the text is no sample."""
    sample = read_sample(text)
    if sample is None:
        return None
    if sample.kind == "tools":
        return Sample((Part(msgspec.json.decode(sample.text), is_json=True),), "tools", False, list_kind="tools")
    parts = []
    for section in sample.sections:
        content: Any = msgspec.json.decode(section.body) if section.form == "JSON" else section.content
        channel = "structured" if section.name == "structured" else "text"
        parts.append(Part(content, section.form == "JSON", section.name, channel if sample.kind == "result" else ""))
    return Sample(tuple(parts), sample.kind)


def checksum(text: str) -> str:
    """Return eight hex digits that change when a text does."""
    return f"{crc32(text.encode()):08x}"


def _section_of(part: Part) -> SampleSection:
    name, size = mask_name(part.label), len(part.content.encode())
    if part.is_json:
        return SampleSection(name, "JSON", size, _spread(part.content))
    if part.content.startswith(("{", "[")):
        for form, indent in _ONE_LINE_FORMS.items():
            with suppress(ValueError, RecursionError):
                if msgspec.json.format(part.content, indent=indent) == part.content.removesuffix("\n"):
                    return SampleSection(name, form, size, _spread(part.content))
    return SampleSection(name, "text", size, mask(part.content))


def _item_sections(measurement: Measurement) -> Iterator[SampleSection]:
    from ..metrics.parts import named_items

    assert measurement.list_kind
    for name, item in named_items(measurement.list_kind, msgspec.json.decode(measurement.text)):
        compact = encode(item)
        yield SampleSection(mask_name(name), "JSON", len(compact) + 1, _spread(compact.decode()))


def _spread(json: str) -> str:
    return mask_json(msgspec.json.format(json, indent=2))
