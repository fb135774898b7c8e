"""Time `diff`, `history` and `merge` against the least that a script needs to do each job with git and `json`."""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import COMMAND, best_of, cost_of, git, print_table

BASELINE = "baselines/output-economy.json"
COMMITS = 20
SHARDS = 4

LOAD = f"""
import json, subprocess
def git(*words): return subprocess.check_output(["git", *words], text=True)
def at(commit): return json.loads(git("show", commit + ":{BASELINE}"))["surfaces"]
head = json.load(open("{BASELINE}"))["surfaces"]
"""
PEER_DIFF = f"""{LOAD}
base = at(git("merge-base", "main", "HEAD").strip())
print([name for name in base if head[name]["bytes"] > base[name]["bytes"]])
"""
PEER_HISTORY = f"""{LOAD}
print([at(commit)["surface.0"]["bytes"] for commit in git("log", "--format=%H", "--", "{BASELINE}").split()])
"""
PEER_MERGE = f"""{PEER_DIFF}
records = [record for shard in range({SHARDS}) for record in json.load(open(f"{{shard}}.json"))["records"]]
print([record["name"] for record in records if record["entry"] != head[record["name"]]])
"""


def write_baseline(root: Path, size: int, changed: int, growth: int) -> dict[str, object]:
    """Write `size` entries, of which the first `changed` have grown by `growth` bytes."""
    entries: dict[str, object] = {}
    for index in range(size):
        title = 200 + index % 900 + growth * (index < changed)
        shape = {"$ (object)": 1, "$.rows (array)": 9, "$.rows[*].id (string)": 90, "$.rows[*].title (string)": title}
        figures = {"bytes": sum(shape.values()), "hints": 0, "keeps": ["nextCursor"], "lines": 1, "media": 0, "refs": 9}
        entries[f"surface.{index}"] = figures | {"shape": shape}
    (root / BASELINE).write_text(json.dumps({"version": 1, "surfaces": entries}, indent=2))
    return entries


def write_waivers(root: Path, entries: dict[str, object], growth: int) -> None:
    template = '[[waiver]]\nsurface = "{}"\nreason = "Meant."\nbytes = {{ from = {}, to = {} }}\n'
    blocks = (template.format(name, entry["bytes"] - growth, entry["bytes"]) for name, entry in entries.items())
    (root / "waivers").mkdir()
    (root / "waivers/all.toml").write_text("\n".join(blocks))


def compare(root: Path, case: str, words: list[str], peer: str, code: int = 0) -> tuple[object, ...]:
    ours = partial(cost_of, [COMMAND, *words], root, code=code)
    best = best_of(3, {"ours": ours, "peer": partial(cost_of, [sys.executable, "-c", peer], root)})
    cpu, peer_cpu = best["ours"].cpu, best["peer"].cpu
    command = " ".join(word for word in words if not word.endswith(".json"))
    return f"`{command}`", case, f"{cpu * 1000:,.0f}", f"{peer_cpu * 1000:,.0f}", f"{cpu / peer_cpu:.1f}x"


def rows(root: Path, size: int) -> Iterator[tuple[object, ...]]:
    (root / "baselines").mkdir()
    git(root, "init", "--initial-branch=main")
    for growth in range(COMMITS):
        write_baseline(root, size, size // 100, growth)
        git(root, "add", "--all")
        git(root, "commit", "--message=Grow")
    yield compare(root, f"{size:,} surfaces, {COMMITS} commits", ["history", "surface.0"], PEER_HISTORY)

    for changed in (size // 100, size):
        case, entries = f"{size:,} surfaces, {changed:,} grown", write_baseline(root, size, changed, 50)
        for name in ("text", "markdown", "json", "html"):
            yield compare(root, case, ["diff", "--base=main", f"--format={name}"], PEER_DIFF, code=1)
    write_waivers(root, entries, 50)
    yield compare(root, f"{size:,} surfaces, all waived", ["diff", "--base=main"], PEER_DIFF)

    (root / "waivers/all.toml").unlink()
    records = [{"name": name, "entry": entry} for name, entry in write_baseline(root, size, size // 100, 50).items()]
    for shard in range(SHARDS):
        (root / f"{shard}.json").write_text(json.dumps({"version": 1, "records": records[shard::SHARDS]}))
    words = ["merge", "--base=main", *(f"{shard}.json" for shard in range(SHARDS))]
    yield compare(root, f"{size:,} surfaces, {SHARDS} shards", words, PEER_MERGE, code=1)


def all_rows() -> Iterator[tuple[object, ...]]:
    for size in (100, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            yield from rows(Path(folder), size)


if __name__ == "__main__":
    print_table(["Command", "Case", "CPU ms", "Bare script, CPU ms", "Ratio"], all_rows())
