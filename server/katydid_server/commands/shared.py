"""What several commands take and print."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from causal_engine import Massing, Study

StudyFile = Annotated[Path | None, typer.Argument(metavar="[STUDY]", help="A .katydid file. Default: the starter.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print what the HTTP API would reply.")]
WeatherFile = Annotated[
    str | None,
    typer.Option("--weather", metavar="FILE|NAME", help="An EPW, or a climate such as miami. Default: the study's."),
]
# The options that `massing_from` takes.
MassingFile = Annotated[Path | None, typer.Option("--massing", metavar="FILE", help="A .3dm with closed solids.")]
Layer = Annotated[str | None, typer.Option("--layer", help="The massing's layer. Default: all that is visible.")]
ContextLayers = Annotated[
    list[str] | None, typer.Option("--context", metavar="LAYER", help="A layer of neighbours. Repeat for more.")
]
North = Annotated[float | None, typer.Option("--north", help="Degrees anticlockwise from +Y. Default: the file's.")]
Unit = Annotated[str | None, typer.Option("--unit", help="The massing's unit, such as mm. Default: the file's.")]


def is_starter(file: Path | None) -> bool:
    return file in (None, Path("starter"))


def opened(file: Path | None, weather: str | None = None) -> "Study":
    from causal_engine import Study

    study = Study.starter() if file is None or is_starter(file) else Study.open(file)
    return study if weather is None else study.at(weather)


def massing_from(
    file: Path | None, layer: str | None, context: list[str] | None, north: float | None, unit: str | None
) -> "Massing | None":
    from causal_engine import BadInput, Massing

    if file is not None:
        return Massing.from_3dm(file, layer, context=context, north=north, unit=unit)
    if context or (layer, north, unit) != (None, None, None):
        raise BadInput(
            "--layer, --context, --north and --unit describe a massing, but there is none. Add --massing FILE."
        )
    return None


def print_json(result: Any) -> None:
    import orjson

    sys.stdout.buffer.write(orjson.dumps(result, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
