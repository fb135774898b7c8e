"""Globs, read as in `.gitignore`."""

import re
from collections.abc import Callable, Sequence

from ..errors import InputError


def matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """Return a test of whether a path fits the globs."""
    if not globs:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    lines = [f"/{glob[2:]}" if glob.startswith("./") else glob for glob in globs]
    try:
        return GitIgnoreSpec.from_lines(lines).match_file
    except (ValueError, re.error) as error:
        raise InputError(f"{', '.join(globs)}: not a valid glob ({error}). Write it as in .gitignore.") from None
