"""The command that learns occupants' habits from an experiment."""

from pathlib import Path
from typing import Annotated

import typer

from causal_engine import BadInput

from ..columns import read_corrections
from .learning import Corrections, Ignored, Inputs, Overwrite, Texts, _check_writable
from .shared import AsJson, WeatherFile, opened, print_json


def occupants(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV, TSV or xlsx file, with a row for each event.")],
    outcome: Annotated[str | None, typer.Option(metavar="NAME", help="Whether the lights were on.")] = None,
    illuminance: Annotated[str | None, typer.Option(metavar="NAME", help="The lux on the desk.")] = None,
    context: Annotated[Texts, typer.Option(metavar="NAME", help="A factor. Default: all the other columns.")] = None,
    on: Annotated[str | None, typer.Option(metavar="WORD", help="The outcome's word for lights that are on.")] = None,
    pilot: Annotated[Path | None, typer.Option(metavar="FILE", help="The graph to test, in DAGitty text.")] = None,
    curve: Annotated[str, typer.Option(metavar="NAME", help="To start from: hunt or reinhart.")] = "hunt",
    target: Annotated[str | None, typer.Option(metavar="FILE|NAME", help="Lux and share lit, or a curve.")] = None,
    trust: Annotated[float | None, typer.Option(metavar="EVENTS", help="What the target is worth.")] = None,
    inputs: Inputs = None,
    ignore: Ignored = None,
    correct: Corrections = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="STUDY", help="A building to write.")] = None,
    study: Annotated[Path | None, typer.Option(metavar="FILE", help="To copy it from. Default: the starter.")] = None,
    weather: WeatherFile = None,
    mix: Annotated[Texts, typer.Option(metavar="FACTOR.LEVEL=SHARE", help="Of the time in that building.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Augment a light-switching curve with an experiment, rank its context, and give the habits to a building."""
    from ..occupants import OccupantsReply, learned_into, shares_of

    if output:
        _check_writable(output, overwrite)
    elif study or weather:
        raise BadInput("output: --study and --weather describe a building to write. Name it with -o FILE.katydid.")
    report, made = learned_into(
        opened(study, weather) if output else None,
        table,
        shares_of(mix or []),
        outcome=outcome,
        illuminance=illuminance,
        context=context,
        on=on,
        pilot=pilot,
        curve=curve,
        target=target,
        trust=trust,
        inputs=inputs,
        ignore=ignore,
        corrections=read_corrections(correct or []),
    )
    reply = OccupantsReply(report)
    if output and made:
        made.save(output)
        reply = OccupantsReply(report, output.stem, made.version)
    if as_json:
        return print_json(reply)
    print(report, *([f"Wrote {output}."] if output else []), sep="\n")
