"""The commands that run EnergyPlus."""

import logging
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from causal_engine import BadInput
from causal_engine.files import stamp
from katydid_gh.assignments import read_assignments

from .learning import Overwrite, Texts, _check_writable
from .shared import (
    AsJson,
    ContextLayers,
    Layer,
    MassingFile,
    North,
    StudyFile,
    Unit,
    WeatherFile,
    is_starter,
    massing_from,
    opened,
    print_json,
)

if TYPE_CHECKING:
    from causal_engine import Study

Given = Annotated[Texts, typer.Option(metavar="NAME=VALUE", help="A fact about the design.")]
Phase = Annotated[str | None, typer.Option(help="massing, facade, materials or operation.")]
EnergyPlus = Annotated[Path | None, typer.Option(metavar="PATH", help="Your own executable, or its folder.")]
TimeLimit = Annotated[float | None, typer.Option(metavar="SECONDS", help="For one run. Default: by its size.")]


def verify(
    change: Annotated[list[str], typer.Option(metavar="NAME=[FROM:]TO", help="What to change. Repeat for more.")],
    study: StudyFile = None,
    given: Given = None,
    hold: Annotated[Texts, typer.Option(metavar="NAME", help="A descendant to keep as it was.")] = None,
    outcome: Annotated[Texts, typer.Option(metavar="NAME", help="Report this variable instead.")] = None,
    massing: MassingFile = None,
    layer: Layer = None,
    context: ContextLayers = None,
    north: North = None,
    unit: Unit = None,
    weather: WeatherFile = None,
    phase: Phase = None,
    keep: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Keep the input files and reports.")] = None,
    energyplus: EnergyPlus = None,
    time_limit: TimeLimit = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="STUDY", help="Also save the study with these runs added.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Simulate a change in EnergyPlus, and print its effect beside the estimate."""
    from ..display import progress_bar
    from ..display_simulating import show_verified

    save = output and _saving(study, output, overwrite)
    form, asked = massing_from(massing, layer, context, north, unit), _opened(study, weather, phase)
    question = read_changes(change), read_assignments(given or [], "given"), hold, form, outcome
    with progress_bar() as progress:
        found = asked.verify(*question, keep=keep, energyplus=energyplus, time_limit=time_limit, progress=progress)
    (print_json if as_json else show_verified)(found.without_runs())
    if save:
        with progress_bar() as progress:
            save(asked.refined(found.simulations, progress))
        print(f"Wrote {output}, with these runs added.", file=sys.stderr if as_json else sys.stdout)


def simulate(
    study: StudyFile = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="STUDY", help="Default: refine the study in place.")
    ] = None,
    ranges: Annotated[
        Texts, typer.Option("--range", metavar="NAME=LOW:HIGH", help="A lever to vary. Default: all of them.")
    ] = None,
    runs: Annotated[int | None, typer.Option(help="How many to add. Default: 64.")] = None,
    method: Annotated[str, typer.Option(help="sobol, or lhs for a Latin hypercube.")] = "sobol",
    seed: Annotated[int, typer.Option(help="The same seed gives the same designs.")] = 0,
    given: Given = None,
    massing: MassingFile = None,
    layer: Layer = None,
    context: ContextLayers = None,
    north: North = None,
    unit: Unit = None,
    weather: WeatherFile = None,
    phase: Phase = None,
    workers: Annotated[int | None, typer.Option(help="Runs at once. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this dask cluster.")] = None,
    energyplus: EnergyPlus = None,
    time_limit: TimeLimit = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Simulate designs around yours, add the runs to a study and refit it. Run it again to resume."""
    from ..display_simulating import batch_progress
    from ..simulating import simulated

    target = output or (None if is_starter(study) else study)
    if target is None:
        raise BadInput("output: the starter itself never changes. Name your copy of it with -o FILE.katydid.")
    save = _saving(study, target, overwrite)
    design: dict[str, Any] = {
        "ranges": read_changes(ranges or [], "range"),
        "given": read_assignments(given or [], "given"),
        "massing": massing_from(massing, layer, context, north, unit),
    }
    asked = _opened(study, weather, phase)
    plan = asked.design_space(**design).notes
    if not as_json:
        print(*plan, sep="\n", flush=True)
    options: dict[str, Any] = {"method": method, "seed": seed} | ({} if runs is None else {"runs": runs})
    options |= {"workers": workers, "scheduler": scheduler, "energyplus": energyplus, "time_limit": time_limit}
    if scheduler:
        logging.disable(logging.ERROR)  # dask prints tracebacks for what the error then says in a sentence
    try:
        with batch_progress() as progress:
            refined, reply = simulated(asked, target.stem, design, **options, progress=progress)
    except KeyboardInterrupt:
        print("Stopped. The finished runs are kept: run the same command to carry on.", file=sys.stderr)
        raise
    save(refined)
    if as_json:
        return print_json(reply)
    print(*reply.notes[len(plan) :], f"Wrote {target}.", sep="\n")


COMMANDS: list[Callable[..., None]] = [verify, simulate]


def read_changes(lines: list[str], field: str = "change") -> dict[str, Any]:
    """NAME=VALUE or NAME=FIRST:SECOND."""
    texts = read_assignments(lines, field)
    for name, text in texts.items():
        if re.fullmatch(r"[\d.]+, ?[\d.]+", text):
            raise BadInput(f"{field}: {name} cannot be {text!r}. Give a number with a decimal point, or FROM:TO.")
    return {name: text.split(":") if ":" in text else text for name, text in texts.items()}


def _opened(file: Path | None, weather: str | None, phase: str | None) -> "Study":
    return opened(file, weather).at_phase(phase) if phase else opened(file, weather)


def _saving(source: Path | None, target: Path, overwrite: bool) -> Callable[["Study"], None]:
    """Refuses before the work. A study may take runs in place, but not over a change that was made meanwhile."""
    from causal_engine.storage import check_replaceable

    in_place = source is not None and not is_starter(source) and source.resolve() == target.resolve()
    _check_writable(target, overwrite or in_place)
    check_replaceable(target)
    before = stamp(target)

    def save(study: "Study") -> None:
        if stamp(target) != before:
            raise BadInput(
                f"output: {target} was changed meanwhile, so this was not saved. The runs are kept: try again."
            )
        study.save(target)

    return save
