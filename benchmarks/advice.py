"""What `measure --apply` saves beside GCF, TOON and headroom, in o200k_base tokens, and what it costs.

    python benchmarks/advice.py [FOLDER]

FOLDER holds results and tool lists, one JSON file each. Without it, the results are the example responses of at least
1,000 bytes that botocore ships, and the time is measured too. The peers are gcf-python, toon-format and headroom-ai.
One that is not installed is shown as unavailable.
"""

import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from timing import COMMAND, best_of, cost_of, print_table

from pytest_output_economy.advice.applying import apply_fixes
from pytest_output_economy.metrics.definition import define
from pytest_output_economy.metrics.mcp import mcp_sample
from pytest_output_economy.metrics.tokens import load_tokenizer

TOKENIZER = load_tokenizer("o200k_base", Path.cwd())
# The command, as if the extra `tokens` were not installed.
WITHOUT_EXTRA = "import sys; sys.modules['toktok'] = None; from pytest_output_economy.__main__ import main; main()"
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


def read_folder(folder: Path) -> tuple[list[Any], list[Any]]:
    """Return the results and the tool lists.

    Of an MCP result, take the JSON in its first block, so that dropping a copy is not counted for us alone.
    """
    results, lists = [], []
    for path in sorted(folder.glob("*.json")):
        value = json.loads(path.read_bytes())
        sample = mcp_sample(value)
        if sample is None:
            results.append(value)
        elif sample.kind == "tools":
            lists.append(sample.parts[0].content)
        else:
            results.append(json.loads(sample.parts[0].content))
    return results, lists


def botocore_examples() -> list[Any]:
    package = find_spec("botocore")
    if package is None or package.origin is None:
        print("Skipped: the saving, since botocore is not installed.\n")
        return []
    responses = {}
    for path in sorted(Path(package.origin).parent.glob("data/*/*/examples-1.json")):
        for examples in json.loads(path.read_bytes())["examples"].values():
            for example in examples:
                responses[compact(example.get("output"))] = example.get("output")
    return [response for text, response in responses.items() if len(text) >= 1_000]


def saving_rows(values: list[Any], encoders: dict[str, Callable[[Any], str]]) -> Iterator[tuple[str, ...]]:
    before = [TOKENIZER.count(compact(value)) for value in values]
    yield "compact JSON", f"{sum(before):,}", "", ""
    for name, encode in encoders.items():
        try:
            after = [TOKENIZER.count(encode(value)) for value in values]
        except ImportError:
            yield name, "unavailable", "", ""
            continue
        larger = sum(new > old for old, new in zip(before, after, strict=True))
        yield name, f"{sum(after):,}", f"{1 - sum(after) / sum(before):.1%}", str(larger)


def time_rows(scratch: Path) -> Iterator[list[str]]:
    commands = {
        "peer": (sys.executable, "-m", "json.tool", "--compact"),
        "bytes": (sys.executable, "-c", WITHOUT_EXTRA, "measure", "-", "--apply"),
        "tokens": (COMMAND, "measure", "-", "--apply"),
    }
    for make, counts in ((tools, (106, 1_060, 5_300)), (issues, (475, 4_700, 23_300))):
        for count in counts:
            data = compact(make(count)).encode()
            costs = best_of(3, {name: partial(cost_of, argv, scratch, stdin=data) for name, argv in commands.items()})
            row = [f"{len(data):,} bytes of {make.__name__}"]
            for cost in costs.values():
                row.append(f"{cost.cpu:.2f} s ({cost.cpu / costs['peer'].cpu:.1f}x)")
            yield row


if __name__ == "__main__":
    results, lists = read_folder(Path(sys.argv[1])) if sys.argv[1:] else (botocore_examples(), [])
    figures = ("Tokens", "Saved", "Made larger")
    if results:
        print_table((f"{len(results)} results", *figures), saving_rows(results, ENCODERS))
    if lists:
        print_table((f"{len(lists)} tool lists", *figures), saving_rows(lists, {"`--apply`": ours}))
    if not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as name:
            columns = ("CPU time on", "`json.tool --compact`", "`--apply`, by bytes", "`--apply`, by tokens")
            print_table(columns, time_rows(Path(name)))
