"""The command that tests a study."""

from typing import Annotated

import typer

from katydid_gh.assignments import read_assignments

from .learning import Texts
from .shared import (
    AsJson,
    ContextLayers,
    Layer,
    MassingFile,
    North,
    StudyFile,
    Unit,
    WeatherFile,
    massing_from,
    print_json,
)
from .simulating import Given, Phase, _opened, read_changes


def check(
    study: StudyFile = None,
    change: Annotated[Texts, typer.Option(metavar="NAME=[FROM:]TO", help="Test the answer to this too.")] = None,
    given: Given = None,
    hold: Annotated[Texts, typer.Option(metavar="NAME", help="A descendant to keep as it was.")] = None,
    outcome: Annotated[Texts, typer.Option(metavar="NAME", help="Test the effect on this instead.")] = None,
    massing: MassingFile = None,
    layer: Layer = None,
    context: ContextLayers = None,
    north: North = None,
    unit: Unit = None,
    weather: WeatherFile = None,
    phase: Phase = None,
    as_json: AsJson = False,
) -> None:
    """Test a study's graph and mechanisms against its runs, and the answer to a change.

    The exit status is 0 for passed, 3 for caution, 4 for failed, 5 for refused and 6 for untested.
    """
    from causal_engine.checks.verdict import EXIT_STATUS

    from ..display import progress_bar

    form = massing_from(massing, layer, context, north, unit)
    question = read_changes(change or []), read_assignments(given or [], "given"), hold, form, outcome
    with progress_bar() as progress:
        verdict = _opened(study, weather, phase).check(*question, progress=progress)
    (print_json if as_json else print)(verdict)
    raise typer.Exit(EXIT_STATUS[verdict.status])
