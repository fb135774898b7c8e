"""`output-economy context`."""

import os
from pathlib import Path

import click

from ..context.audit import audit, scopes_for
from ..context.report import audit_page, audit_text, fix_text
from ..context.tree import Tree
from ..hosts.table import HOSTS
from ..metrics.tokens import tokenizer_for
from ..settings import load
from .options import emit, json_option


@click.command()
@click.argument("folder", default=".", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--host", "hosts", multiple=True, type=click.Choice(list(HOSTS)), help="Only this host. Repeatable.")
@click.option("--turns", default=50, type=click.IntRange(min=1), show_default=True, help="The turns in a session.")
@click.option("--format", "form", default="text", type=click.Choice(["text", "json", "html"]), help="What to print.")
@click.option("--fix", "fixing", is_flag=True, help="Remove table padding, blank runs and repeated paragraphs.")
@click.option("--brackets", is_flag=True, help="With --fix: turn an index's tables into key=value rows.")
@click.option("--dry-run", is_flag=True, help="With --fix: print the diff and write nothing.")
@json_option
def command(
    folder: Path,
    hosts: tuple[str, ...],
    turns: int,
    form: str,
    fixing: bool,
    brackets: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Audit what each agent host loads on every turn of a session that starts in FOLDER."""
    if (brackets or dry_run) and not fixing:
        raise click.UsageError("--brackets and --dry-run go with --fix.")
    if form == "html" and (fixing or as_json):
        raise click.UsageError("--format html draws the audit: leave out --fix and --json.")
    as_json = as_json or form == "json"
    settings = load(folder)
    tree = Tree(settings.root)
    cwd = Path(os.path.relpath(folder, settings.root)).as_posix()
    chosen = [host for host in HOSTS if host in hosts or not hosts]

    if fixing:
        from ..context.fixing import fix

        done = fix(tree, scopes_for(tree, list(HOSTS), cwd), chosen, brackets=brackets, dry_run=dry_run)
        emit(as_json, done, fix_text(done))
        raise SystemExit(1 if done.refused else 0)
    result = audit(tree, scopes_for(tree, chosen, cwd), turns, tokenizer_for(settings))
    emit(as_json, result, audit_page(result) if form == "html" else audit_text(result))
    raise SystemExit(1 if any(host.problems for host in result.hosts.values()) else 0)
