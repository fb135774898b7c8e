"""When a rule or a skill loads, going by its front matter."""

import posixpath
from dataclasses import dataclass

from ..hosts.table import Catalogue, Host, Rules
from ..markdown import FrontMatter

_EVERY_FILE = {"*", "**", "**/*", "**/**"}


@dataclass(frozen=True)
class Trigger:
    """Whether the body is eager, and why. `summary` is what the agent is always shown of a lazy one."""

    eager: bool
    why: str
    summary: str = ""
    summary_why: str = ""


def of_rule(rules: Rules, front: FrontMatter) -> Trigger:
    globs = front.globs(rules.globs)
    if front.flag(rules.always):
        return Trigger(True, f"rule with {rules.always}")
    if _EVERY_FILE.intersection(globs):
        return Trigger(True, "rule for every file")
    if rules.eager_by_default and not globs:
        return Trigger(True, f"rule with no {rules.globs}")
    if rules.eager_by_default and front.late:
        return Trigger(True, "rule whose front matter is not on line 1")
    if globs:
        return Trigger(False, f"rule for {', '.join(globs)}")
    if rules.described and (description := front.text("description")):
        return Trigger(False, "rule that the agent chooses", description, "rule description")
    return Trigger(False, "rule attached by hand")


def of_entry(catalogue: Catalogue, front: FrontMatter, host: Host, label: str) -> Trigger:
    why = f"{catalogue.noun} body"
    if front.flag(host.unlisted_key):
        return Trigger(False, why)
    name = front.text("name") or posixpath.basename(label.removesuffix(catalogue.suffix))
    description = " ".join(filter(None, map(front.text, host.description_keys)))
    description = description or front.body.lstrip().partition("\n")[0]
    # The cut is documented for skills, which commands are, and not for subagents.
    limit = None if catalogue.noun == "subagent" else host.description_characters
    summary = f"{name}: {description[:limit]}" + (f" ({label})" if host.lists_paths else "")
    return Trigger(False, why, summary, f"{catalogue.noun} description")
