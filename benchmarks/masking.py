"""Both kinds of error in masking: secrets that are missed, and lines of real source that are changed.

    pip install rstr
    python benchmarks/masking.py GITLEAKS_TOML FOLDER...

GITLEAKS_TOML is config/gitleaks.toml of github.com/gitleaks/gitleaks. Secrets are made up from its rules.
"""

import random
import re
import sys
import time
import tomllib
from pathlib import Path

from rstr.xeger import Xeger
from timing import print_table

from pytest_output_economy.secrets import find_secrets, mask

EACH = 20
SOURCE = (".py", ".js", ".ts", ".go", ".rs", ".json", ".md", ".yml", ".yaml", ".toml")
# How most rules spell the link between a vendor's name and its secret, and what may follow a secret.
LINK = r"""[\x60'"\s=]{0,5}"""
END = r"""(?:[\x60'"\s;]|\\[nr]|$)"""
# These find an identifier, a public key, or a whole command or file, and not one secret.
LEFT_OUT = re.compile(r"-id$|-pub-|public|^curl-|^kubernetes-|^nuget-|^generic-|^private-key|^pkcs12|^freemius")


def made_up(rule_id: str, pattern: str, generator: Xeger) -> tuple[str, str]:
    """Return a secret of the rule's form, and a line that has it: after a name, if the rule needs one."""
    before, link, form = pattern.removesuffix(END).rpartition(LINK)
    form = form.replace("(?i)", "").replace("[[:alnum:]]", "[A-Za-z0-9]")
    secret = generator.xeger(form).strip()
    if link and before:
        return secret.strip('"'), f"{rule_id.upper().replace('-', '_')}={secret}"
    return secret, f"request with {secret} failed"


def missed(rules_file: Path) -> None:
    generator = Xeger(random.Random(0), star_plus_limit=300)
    shown = {}
    for rule in tomllib.loads(rules_file.read_text())["rules"]:
        if not LEFT_OUT.search(rule["id"]):
            try:
                pairs = [made_up(rule["id"], rule["regex"], generator) for _ in range(EACH)]
            except (re.error, KeyError):
                print(f"not generated, as its pattern is not Python's: {rule['id']}")
                continue
            shown[rule["id"]] = sum(secret[-12:] in mask(line) for secret, line in pairs)
    leaky = ", ".join(f"{name} ({number})" for name, number in shown.items() if number)
    print_table(["rules", "secrets", "missed", "in"], [[len(shown), len(shown) * EACH, sum(shown.values()), leaky]])


def changed(folder: Path) -> list[object]:
    lines = changed_lines = characters = 0
    seconds = 0.0
    for path in folder.rglob("*"):
        if path.suffix in SOURCE and path.is_file():
            text = path.read_text(errors="replace")
            start = time.process_time()
            secrets = find_secrets(text, ())
            seconds += time.process_time() - start
            lines += text.count("\n")
            characters += len(text)
            changed_lines += len({text.rfind("\n", 0, secret.start) for secret in secrets})
    return [folder, f"{lines:,}", changed_lines, f"{characters / seconds / 1e6:.0f}"]


if __name__ == "__main__":
    missed(Path(sys.argv[1]))
    print_table(["source", "lines", "changed", "MB/s"], (changed(Path(folder)) for folder in sys.argv[2:]))
