"""What counts as a closed unit of work by default: a `git commit` that made a new commit."""

import re

_SHELL_WRAPPER = re.compile(r"""(?:\S*/)?(?:ba|z)?sh\s+-\w{0,3}c\s+(['"])(.*)\1\s*""", re.DOTALL)
# Text that the shell does not run. An unclosed quote or here-document runs to the end, which keeps the scan linear.
_INERT = re.compile(
    r"""\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?|(?<!\S)\#[^\n]*"""
    r"""|(?<!<)<<-?[ ]?['"]?(\w++)['"]?(?P<rest>[^\n]*+)(?:\n(?![ \t]*+\1\b)[^\n]*+)*+""",
    re.DOTALL,
)
_COMMIT = re.compile(
    r"\s*+(?:(?:\w+=\S*+|then|do|else|env|time|sudo|command|rtk|timeout\s+\w+|(?:uv|poetry)\s+run|\{)\s++)*+"
    r"(?:\S*/)?git(?:\.exe)?\s++(?:(?:-[cC]\s++\S++|-\S++)\s++)*+commit(?!\S)"
)
_NO_NEW_COMMIT = {"--amend", "--dry-run", "--help", "-h"}
# A search runs to the next line break ten times as fast as to the next `^`.
_RECEIPT = re.compile(r"\n\[[^\]\n]{1,200} [0-9a-f]{7,64}\] ")
_REFUSAL = re.compile(r"\n(?:fatal: |Aborting commit|no changes added to commit|nothing added to commit)")

#: Searches undecoded JSON where it lies, for the word without which there is no commit.
may_commit = re.compile(b"commit").search


def commits_made(command: str, output: str, ok: bool | None) -> int:
    """Return how many commits a shell command made."""
    if "commit" not in command:
        return 0
    if wrapped := _SHELL_WRAPPER.fullmatch(command):
        command = wrapped[2]
    code = _INERT.sub(lambda text: " " if text[0] == "\\\n" else "_" + (text["rest"] or ""), command)
    if not any(
        _COMMIT.match(each) and _NO_NEW_COMMIT.isdisjoint(each.split()) for each in re.split(r"[;&|()\n]", code)
    ):
        return 0
    output = f"\n{output}"
    # The exit code is that of the line's last command: a push can fail after a commit, and a pipe can hide a failure.
    if receipts := len(_RECEIPT.findall(output)):
        return receipts
    refused = _REFUSAL.search(output) or ("nothing to commit" in output and "git status" not in code)
    return int(bool(ok) and not refused)
