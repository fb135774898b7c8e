"""Read a shell command: which program it runs, and whether it made a commit, which closes a unit of work."""

import re

_SHELL_WRAPPER = re.compile(r"""(?:\S*/)?(?:ba|z)?sh\s+-\w{0,3}c\s+(['"])(.*)\1\s*""", re.DOTALL)
# Text that the shell does not run. An unclosed quote or here-document runs to the end, which keeps the scan linear.
_QUOTED = re.compile(
    r"""\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?|(?<!\S)\#[^\n]*"""
    r"""|(?<!<)<<-?[ ]?['"]?(\w++)['"]?(?P<rest>[^\n]*+)(?:\n(?![ \t]*+\1\b)[^\n]*+)*+""",
    re.DOTALL,
)
# What may stand before a program's name.
_LEAD_IN = r"\s*+(?:(?:\w+=\S*+|then|do|else|env|time|sudo|command|rtk|timeout\s+\w+|(?:uv|poetry)\s+run|\{)\s++)*+"
_COMMIT = re.compile(_LEAD_IN + r"(?:\S*/)?git(?:\.exe)?\s++(?:(?:-[cC]\s++\S++|-\S++)\s++)*+commit(?!\S)")
_PROGRAM = re.compile(_LEAD_IN + r"(?:[^\s=]*/)?([A-Za-z][\w.+-]{0,39})(?!\S)")
_SEPARATOR = re.compile(r"[;&|\n)]|(?<!=)\(")
# These set the scene for the program whose output matters.
_PRELUDES = {"cd", "done", "echo", "export", "fi", "for", "if", "mkdir", "printf", "set", "sleep", "source", "while"}
_PROGRAM_WITHIN = 400
_NO_NEW_COMMIT = {"--amend", "--dry-run", "--help", "-h"}
# These start with a line break because searching for one is ten times as fast as searching for `^`.
_RECEIPT = re.compile(r"\n\[[^\]\n]{1,200} [0-9a-f]{7,64}\] ")
_REFUSAL = re.compile(r"\n(?:fatal: |Aborting commit|no changes added to commit|nothing added to commit)")
_JSON_OUTPUT = re.compile(r'"output": ?"')

#: A quick test on undecoded JSON: a command that lacks this word makes no commit.
may_commit = re.compile(b"commit").search


def commits_made(command: str, output: str, ok: bool | None) -> int:
    """Return how many commits a shell `command` made, judging by its `output`. `ok` is whether it succeeded."""
    if "commit" not in command:
        return 0
    code = _code(command)
    if not any(map(_is_new_commit, _SEPARATOR.split(code))):
        return 0
    if _JSON_OUTPUT.search(output):  # Codex may give the output as a string in JSON.
        output = _JSON_OUTPUT.sub("\n", output).replace("\\n", "\n")
    output = f"\n{output}"
    # The exit code is that of the line's last command: a push can fail after a commit, and a pipe can hide a failure.
    receipts = len(_RECEIPT.findall(output))
    if receipts:
        return receipts
    refused = _REFUSAL.search(output) or ("nothing to commit" in output and "git status" not in code)
    return 1 if ok and not refused else 0


def _is_new_commit(command: str) -> bool:
    return bool(_COMMIT.match(command)) and _NO_NEW_COMMIT.isdisjoint(command.split())


def program_of(command: str) -> str:
    """Return the name of the first program that a shell command runs, or an empty string. It is never an argument."""
    for each in _SEPARATOR.split(_code(command[:_PROGRAM_WITHIN])):
        found = _PROGRAM.match(each)
        if found and found[1] not in _PRELUDES:
            return found[1]
    return ""


def _code(command: str) -> str:
    """Return a command with `_` in place of each quoted text, comment and here-document."""
    wrapped = _SHELL_WRAPPER.fullmatch(command)
    if wrapped:
        command = wrapped[2]
    return _QUOTED.sub(_blanked, command)


def _blanked(quoted: re.Match[str]) -> str:
    if quoted[0] == "\\\n":
        return " "
    return "_" + (quoted["rest"] or "")
