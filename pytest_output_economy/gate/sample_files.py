"""`--output-economy-samples`: one file for each measured text."""

import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ..errors import InputError
from ..metrics.measurement import Measurement
from ..secrets import mask, mask_json, mask_name
from .samples import render_sample, sample_of

_MAX_STEM = 100
_UNSAFE = re.compile(r"[^A-Za-z0-9._-]+")
# Hidden files, options, Windows devices, and the `test*.txt` that pytest would run as a doctest.
_BAD_START = re.compile(r"[.-]|test|(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)


def save_sample(folder: Path, name: str, measurement: Measurement) -> None:
    """Write the measured text, masked. Workers that record one surface at once each put a whole file in its place."""
    is_json = len(measurement.parts) == 1 and measurement.parts[0].is_json
    # The long suffix keeps a surface named `package` off a package.json that shares the folder.
    path = folder / f"{file_stem(mask_name(name))}.sample.{'json' if is_json else 'txt'}"
    if is_json:
        text = mask_json(measurement.text)
    elif measurement.kind == "result" and len(measurement.parts) > 1:
        text = render_sample(sample_of(measurement))  # Without headings, `measure` could not tell the blocks apart.
    else:
        text = mask(measurement.text)
    draft = folder / f".{os.urandom(8).hex()}.tmp"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(text.encode())
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise InputError(f"--output-economy-samples: {path} cannot be written: {error.strerror}.") from None


def file_stem(name: str) -> str:
    """Return a stem that no other name has, even where case is ignored. It depends on nothing but `name`."""
    stem = _UNSAFE.sub("_", name)[:_MAX_STEM]
    if _BAD_START.match(stem):
        stem = f"_{stem}"
    return stem if stem == name == name.lower() else f"{stem}~{sha256(name.encode()).hexdigest()[:16]}"
