"""Time the audit of context files against git's listing of the same repository, and skillsaw if it is on PATH."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import COMMAND, best_of, cost_of, git, print_table

RULES = "# Rules\n\n" + "".join(
    f"- Rule {n}: keep `module_{n}` free of imports from the layer above.\n" for n in range(80)
)
SKILL = "---\nname: task-{0}\ndescription: >\n  Does task {0}. Use when: the user asks for it.\n---\n" + RULES


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def build(root: Path, files: int) -> None:
    """Make a repository with a package for each 1,000 files. Each has its own rules file, and adds a skill."""
    for number in range(files):
        write(root / f"packages/p{number // 1000}/src/m{number // 25}/file_{number}.py", "")
    for number in range(max(files // 1000, 1)):
        write(root / f"packages/p{number}/AGENTS.md", RULES + str(number))
        write(root / f"packages/p{number}/CLAUDE.md", "@AGENTS.md\n")
        write(root / f".claude/skills/task-{number}/SKILL.md", SKILL.format(number))
    for number in range(10):
        write(root / f".claude/rules/r{number}.md", f"Rule set {number}.\n\n{RULES}")
        write(root / f".cursor/rules/r{number}.mdc", f"---\nglobs: **/*.py\nalwaysApply: false\n---\n{RULES}")
    write(root / "AGENTS.md", RULES)
    write(root / "CLAUDE.md", "@AGENTS.md\n")
    write(root / "GEMINI.md", "@AGENTS.md\n")
    git(root, "init")
    git(root, "add", "--all")
    git(root, "-c", "gc.auto=0", "commit", "-m", "Start")


def rows(files: int) -> Iterator[tuple[str, ...]]:
    commands = {
        "git ls-files": ["git", "ls-files", "--cached", "--others", "--exclude-standard"],
        "context": [COMMAND, "context"],
        "context --format html": [COMMAND, "context", "--format", "html"],
        "context --fix --dry-run": [COMMAND, "context", "--fix", "--dry-run"],
    }
    if shutil.which("skillsaw"):
        commands["skillsaw tree"] = ["skillsaw", "tree"]
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), files)
        costs = best_of(3, {name: partial(cost_of, argv, Path(folder)) for name, argv in commands.items()})
    for name, cost in costs.items():
        ratio = cost.cpu / costs["context"].cpu
        yield f"{files:,}", f"`{name}`", f"{cost.wall:.2f}", f"{cost.cpu:.2f}", f"{ratio:.2f}", f"{cost.megabytes:.0f}"


if __name__ == "__main__":
    columns = ("Files", "Command", "Wall (s)", "CPU (s)", "CPU against the audit", "Peak MB")
    print_table(columns, (row for files in (1_000, 100_000) for row in rows(files)))
