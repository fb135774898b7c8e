"""Fill the working directory with data: python fill.py memory|files|commits N"""

import json
import subprocess
import sys
from pathlib import Path


def memory(n):
    with Path("memory.jsonl").open("w") as file:
        for number in range(n):
            entity = {"name": f"Customer {number}", "entityType": "customer", "observations": ["Pays by invoice"]}
            print(json.dumps({"type": "entity", **entity}), file=file)


def files(n):
    for number in range(n):
        Path(f"note-{number}.md").touch()


def commits(n):
    commit = "commit refs/heads/main\ncommitter Example <example@example.invalid> {} +0000\ndata 6\nTidy.\n\n"
    script = "".join(commit.format(1_767_225_600 + number) for number in range(n))
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], input=script.encode(), check=True)


if __name__ == "__main__":
    {"memory": memory, "files": files, "commits": commits}[sys.argv[1]](int(sys.argv[2]))
