"""Both kinds of error in masking: made-up secrets that are missed, and lines of real source that are changed.

    python benchmarks/masking.py [--gitleaks FILE] [--noseyparker FOLDER] [--kingfisher FOLDER] [SOURCE_FOLDER...]

Each option names a scanner's rules, in its repository: config/gitleaks.toml of gitleaks/gitleaks (this one needs rstr),
crates/noseyparker/data/default/builtin/rules of praetorian-inc/noseyparker, and data/rules of mongodb/kingfisher.
The default source is Python's own library.
"""

import argparse
import random
import re
import sysconfig
import tomllib
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml
from timing import print_table

from pytest_output_economy.secrets import find_secrets

EACH = 20
SOURCE = (".py", ".js", ".ts", ".go", ".rs", ".json", ".md", ".yml", ".yaml", ".toml")
TEST_PATH = re.compile(r"test|fixture|example", re.IGNORECASE)
# How most of gitleaks' rules spell the link between a vendor's name and its secret, and what may follow a secret.
LINK = r"""[\x60'"\s=]{0,5}"""
END = r"""(?:[\x60'"\s;]|\\[nr]|$)"""
# These find an identifier, a public key, or a whole command or file, and not one secret.
NO_SINGLE_SECRET = re.compile(r"-id$|-pub-|public|^curl-|^kubernetes-|^nuget-|^generic-|^private-key|^pkcs12|^freemius")

#: A rule, a text, and where its secret ends. Of a rule's groups, such as a user and a password, any may be the secret.
Case = tuple[str, str, list[int]]


def gitleaks_cases(file: Path) -> Iterator[Case]:
    """Yield secrets of each rule's form: after a name if the rule needs one, and otherwise in a sentence."""
    from rstr.xeger import Xeger

    generator = Xeger(random.Random(0))
    for rule in tomllib.loads(file.read_text())["rules"]:
        if NO_SINGLE_SECRET.search(rule["id"]):
            continue
        before, link, form = rule["regex"].removesuffix(END).rpartition(LINK)
        form = form.replace("(?i)", "").replace("[[:alnum:]]", "[A-Za-z0-9]")
        variable = rule["id"].upper().replace("-", "_")
        try:
            secrets = [generator.xeger(form).strip() for _ in range(EACH)]
        except (re.error, KeyError, ValueError):
            print(f"Skipped {rule['id']}: no text can be made from its pattern.")
            continue
        for secret in secrets:
            text = f"{variable}={secret}" if link and before else f"request with {secret} failed"
            yield rule["id"], text, [text.index(secret) + len(secret)]


def example_cases(folder: Path) -> Iterator[Case]:
    """Yield the examples that come with the rules, which Nosey Parker and Kingfisher write alike."""
    for file in sorted(folder.glob("*.yml")):
        for rule in yaml.safe_load(file.read_text())["rules"]:
            if not rule.get("visible", True) or {"identifier", "hashed"} & set(rule.get("categories", ())):
                continue
            try:
                pattern = re.compile(rule["pattern"])
            except (re.error, FutureWarning):
                print(f"Skipped {rule['id']}: its pattern is not Python's.")
                continue
            for example in map(str, rule.get("examples", ())):
                match = pattern.search(example)
                if match and match.lastindex:
                    yield rule["id"], example, [match.end(group + 1) for group in range(pattern.groups)]


def missed(scanner: str, cases: Iterator[Case]) -> list[object]:
    """A secret is missed unless masking reaches its last two characters."""
    rules, leaky = [], []
    for rule, text, ends in cases:
        rules.append(rule)
        if not any(found.start < end <= found.end + 1 for found in find_secrets(text, ()) for end in ends):
            leaky.append(rule)
    share = f"{len(leaky):,} ({len(leaky) / len(rules):.1%})"
    return [scanner, len(set(rules)), f"{len(rules):,}", share, len(set(leaky))]


def changed(folder: Path) -> list[object]:
    """Count apart the lines of tests and examples, where many secrets are made up on purpose."""
    lines, masked = {False: 0, True: 0}, {False: 0, True: 0}
    for path in folder.rglob("*"):
        within = path.relative_to(folder).as_posix()
        if path.suffix in SOURCE and path.is_file() and not within.startswith("site-packages"):
            text = path.read_text(errors="replace")
            is_test = TEST_PATH.search(within) is not None
            lines[is_test] += text.count("\n")
            masked[is_test] += len({text.rfind("\n", 0, secret.start) for secret in find_secrets(text, ())})
    return [folder.name, *(f"{masked[is_test]:,} of {lines[is_test]:,}" for is_test in (False, True))]


def main() -> None:
    warnings.simplefilter("error", FutureWarning)  # Python only warns of a class such as [[:alnum:]].
    parser = argparse.ArgumentParser(description=__doc__)
    scanners: dict[str, Callable[[Path], Iterator[Case]]] = {
        "gitleaks": gitleaks_cases,
        "noseyparker": example_cases,
        "kingfisher": example_cases,
    }
    for scanner in scanners:
        parser.add_argument(f"--{scanner}", type=Path)
    parser.add_argument("sources", nargs="*", type=Path, default=[Path(sysconfig.get_path("stdlib"))])
    arguments = parser.parse_args()
    rows = []
    for scanner, cases in scanners.items():
        if rules := getattr(arguments, scanner):
            rows.append(missed(scanner, cases(rules)))
        else:
            print(f"Skipped the secrets of {scanner}'s rules: give --{scanner}.")
    if rows:
        print_table(["Scanner", "Rules", "Secrets", "Missed", "Rules with a miss"], rows)
    print_table(["Source", "Lines changed", "In tests and examples"], map(changed, arguments.sources))


if __name__ == "__main__":
    main()
