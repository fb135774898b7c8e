"""Find the flags and subcommands that a help text offers."""

import re
from collections.abc import Iterator

_IS_HELP = re.compile(r"\n[ \t│]{0,4}(?:[Uu]sage|USAGE|Options|OPTIONS|SYNOPSIS)(?::| of \S+:| *\n)")
_LONGEST_PREAMBLE = 4_000
_BORDER = str.maketrans(dict.fromkeys("│╭╮╰╯─┃━", " "))
_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z?][\w-]*")
_SYNOPSIS = re.compile(r"\s*(?:usage|synopsis|options|flags)\b:?", re.IGNORECASE)
_DEFINITION = re.compile(r"[\s*\[]{0,10}-{1,2}[A-Za-z?\[]")
# What a flag does starts after a gap, unless another spelling of the flag follows the gap.
_GAP = re.compile(r"(?<=\S)(?: {2,}|\t)\s*+(?!-)")
_CHOICES = re.compile(r"^\s*\{([\w,.:-]+)\}|\{([\w,.:-]+)\} \.\.\.", re.MULTILINE)
_COMMAND_NAME = r"[a-z][\w.-]*(?::[\w-]+)*"
_COMMANDS = re.compile(rf"\s+({_COMMAND_NAME}(?:(?:, ?|\|){_COMMAND_NAME})*)[,:*]?(?: [\[<(]| {{2}}|\t|$| - )")
_SECTION = re.compile(r" {0,3}[A-Za-z][A-Za-z /-]*:\s*$|[A-Z][A-Z ]+$")


def help_names(text: str) -> set[str]:
    """Return each flag, with its dashes, and each subcommand. Text that is no help has none."""
    if not _IS_HELP.search("\n" + text[:_LONGEST_PREAMBLE]):
        return set()
    names = set(_flags(text.translate(_BORDER).split("\n")))
    for alone, in_usage in _CHOICES.findall(text):
        names.update((alone or in_usage).split(","))
    names.update(_subcommands(text.split("\n")))
    return names


def _flags(lines: list[str]) -> Iterator[str]:
    """Yield the flags that the synopsis or a line of their own gives. One that a sentence only mentions is not held."""
    in_usage = False
    for line in lines:
        opening = _SYNOPSIS.match(line)
        if opening or not line.startswith((" ", "\t")) or not line.strip():
            in_usage = opening is not None and opening[0].strip().lower().startswith(("usage", "synopsis"))
        if _DEFINITION.match(line) and "[" not in line[:11]:
            line = _GAP.split(line, maxsplit=1)[0]
        elif not (opening or in_usage or _DEFINITION.match(line)):
            continue
        yield from _FLAG.findall(line.replace("[no-]", ""))


def _subcommands(lines: list[str]) -> Iterator[str]:
    """Yield the first word of each line under a heading about commands, at the indent of the first such line."""
    least_indent = indent = None  # Outside such a section, there is no least indent.
    for boxed in lines:
        line = boxed.translate(_BORDER).rstrip()
        is_heading = bool(_SECTION.match(line)) or boxed.startswith("╭")
        if is_heading or (line.endswith(":") and not line.startswith(" ")):
            # argparse lists subcommands below their placeholder, and further in than the other arguments.
            least_indent = 1 if "command" in line.lower() else 4 if line == "positional arguments:" else None
            indent = None
        elif least_indent and (commands := _COMMANDS.match(line)):
            if indent is None and least_indent <= commands.start(1) <= 8:
                indent = commands.start(1)
            if commands.start(1) == indent:
                yield from re.split(r", ?|\|", commands[1])
