"""What the user asked `record` for. The pass-through loads this, and none of the drafting."""

from pathlib import Path
from typing import NamedTuple


class Destination(NamedTuple):
    #: The workflow's name.
    name: str
    #: The file to write. If it exists, a number is added to its name and to the workflow's.
    path: Path
    #: The server's command; empty for the calls of a program.
    command: tuple[str, ...]
    #: Whether to replay the steps that are not known to be read-only.
    writes: bool
