"""What `measure --apply` saves beside GCF, TOON and headroom, in o200k_base tokens, and what it costs.

    python benchmarks/advice.py [FOLDER]

FOLDER holds results, one JSON file each. Without it, made-up ones are used, which show only that the method works.
The peers are gcf-python, toon-format and headroom-ai. One that is not installed is shown as unavailable.
"""

import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from timing import COMMAND, best_of, cost_of, print_table

from pytest_output_economy.advice.applying import apply_fixes
from pytest_output_economy.metrics.definition import define
from pytest_output_economy.metrics.mcp import mcp_sample
from pytest_output_economy.metrics.tokens import load_tokenizer

TOKENIZER = load_tokenizer("o200k_base", Path.cwd())
WORDS = ["cache", "deploy", "fails", "login", "slow", "retry", "queue", "index", "search", "upload"]


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def ours(value: Any, prefixes: bool = False) -> str:
    return apply_fixes(compact(value), define(), TOKENIZER, prefixes)


def gcf(value: Any) -> str:
    from gcf import encode_generic

    return encode_generic(value)


def toon(value: Any) -> str:
    from toon_format import encode

    return encode(value)


def headroom(value: Any) -> str:
    from headroom.transforms.smart_crusher import SmartCrusher

    text = SmartCrusher(lossless_only=True).crush(compact(value)).compressed
    # It gives a whole table as one JSON string, whose quoting a model need not be sent.
    return json.loads(text) if text.startswith('"') else text


ENCODERS: dict[str, Callable[[Any], str]] = {
    "`--apply`": ours,
    "with `--prefixes`": partial(ours, prefixes=True),
    "GCF": gcf,
    "TOON": toon,
    "headroom, lossless": headroom,
}


def issues(count: int) -> list[dict[str, Any]]:
    chance = random.Random(count)
    rows = []
    for number in range(count):
        login = chance.choice(WORDS)
        rows.append(
            {
                "id": number,
                "url": f"https://tracker.example/api/projects/shop/issues/{number}",
                "title": " ".join(chance.sample(WORDS, 5)),
                "state": "open",
                "due": None,
                "user": {"login": login, "url": f"https://tracker.example/api/users/{login}"},
            }
        )
    return rows


def tools(count: int) -> dict[str, Any]:
    definitions = {word: {"title": word.title(), "type": "object", "properties": {}} for word in WORDS}
    properties = {word: {"title": word.title(), "type": "string", "default": None} for word in WORDS[:4]}
    schema = {"type": "object", "properties": properties | {"of": {"$ref": "#/$defs/cache"}}, "$defs": definitions}
    return {"tools": [{"name": f"tool_{n}", "description": "  Find it.", "inputSchema": schema} for n in range(count)]}


def read_results(folder: Path) -> dict[str, Any]:
    """Of an MCP result, take the JSON in its first block, so that dropping a copy is not counted for us alone."""
    results = {}
    for path in sorted(folder.glob("*.json")):
        value = json.loads(path.read_bytes())
        sample = mcp_sample(value)
        results[path.stem] = json.loads(sample.parts[0].content) if sample and sample.kind == "result" else value
    return results


def saving_rows(results: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    before = [TOKENIZER.count(compact(value)) for value in results.values()]
    yield "compact JSON", f"{sum(before):,}", "", ""
    for name, encode in ENCODERS.items():
        try:
            after = [TOKENIZER.count(encode(value)) for value in results.values()]
        except ImportError:
            yield name, "unavailable", "", ""
            continue
        larger = sum(new > old for old, new in zip(before, after, strict=True))
        yield name, f"{sum(after):,}", f"{1 - sum(after) / sum(before):.1%}", str(larger)


def time_rows(scratch: Path) -> Iterator[tuple[str, ...]]:
    commands = {"ours": (COMMAND, "measure", "-", "--apply"), "peer": (sys.executable, "-m", "json.tool", "--compact")}
    for make, counts in ((tools, (100, 1_000, 5_000)), (issues, (450, 4_500, 22_500))):
        for count in counts:
            data = compact(make(count)).encode()
            costs = best_of(3, {name: partial(cost_of, argv, scratch, stdin=data) for name, argv in commands.items()})
            mine, peer = costs["ours"].cpu, costs["peer"].cpu
            yield f"{len(data):,} bytes of {make.__name__}", f"{mine:.2f} s", f"{peer:.2f} s", f"{mine / peer:.1f}"


if __name__ == "__main__":
    made_up = {"one": issues(1)[0], "page": issues(30), "many": {"items": issues(500)}}
    inputs = read_results(Path(sys.argv[1])) if sys.argv[1:] else made_up
    print_table((f"{len(inputs)} results", "Tokens", "Saved", "Made larger"), saving_rows(inputs))
    if not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as name:
            print_table(("`measure --apply` on", "CPU", "`json.tool --compact`", "Ratio"), time_rows(Path(name)))
