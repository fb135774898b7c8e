"""`output-economy doctor`."""

import os
from pathlib import Path

import click

from ..scaffold.doctor import diagnose, diagnosis_data, diagnosis_text
from ..settings import load
from .options import base_option, emit, json_option, variant_option


@click.command()
@base_option
@variant_option
@json_option
def command(base: str | None, variant: str | None, as_json: bool) -> None:
    """Show the settings in force, the base and why it was chosen, the state of the waivers, and what is missing."""
    diagnosis = diagnose(load(Path.cwd(), variant), os.environ, base)
    emit(as_json, diagnosis_data(diagnosis), diagnosis_text(diagnosis))
    if diagnosis.inputs.base.problem:
        raise SystemExit(1)
