"""The `katydid` command. Each command imports what it needs when it runs, so that all of them start quickly."""

import io
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from causal_engine import KatydidError, __version__
from katydid_gh.address import DEFAULT_PORT, HOST
from katydid_gh.assignments import read_assignments
from katydid_gh.client import ClientError

from .commands import checking, learning, occupants, simulating
from .commands.shared import (
    AsJson,
    ContextLayers,
    Layer,
    MassingFile,
    North,
    StudyFile,
    Unit,
    WeatherFile,
    massing_from,
    opened,
    print_json,
)

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _katydid(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """What would this change do to the building's energy?"""


@app.command()
def demo() -> None:
    """Start a server, send it a sample .3dm, and ask about taller floors."""
    from .demo import run_demo

    run_demo()


@app.command()
def serve(
    studies: Annotated[list[Path] | None, typer.Argument(metavar="[STUDY]...", help=".katydid files to open.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = DEFAULT_PORT,
    background: Annotated[bool, typer.Option("--background", help="As components start it: until `stop`.")] = False,
) -> None:
    """Answer Grasshopper and scripts on this machine, until Ctrl+C."""
    from .background import serve_in_background, stop_background_server
    from .library import Library
    from .serving import Server, announced

    library = Library(studies or [])
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if background:
        return serve_in_background(library, port)
    stop_background_server(port)  # components carry on with this one
    server = Server(library, port)
    with announced(server.address):
        print(
            f"Katydid answers at http://{HOST}:{server.address.port} for: {', '.join(library.shelf.names)}.", flush=True
        )
        server.run()


@app.command()
def stop() -> None:
    """Stop the server that components started. They start it again when they need it."""
    from .background import stop_background_server

    print("Stopped the server." if stop_background_server() else "No server is running in the background.")


@app.command()
def whatif(
    change: Annotated[list[str], typer.Option(metavar="NAME=[FROM:]TO", help="What to change. Repeat for more.")],
    study: StudyFile = None,
    given: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A fact about the design.")] = None,
    hold: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A descendant to keep as it was.")] = None,
    outcome: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="What to report, such as carbon. Repeat for more.")
    ] = None,
    massing: MassingFile = None,
    layer: Layer = None,
    context: ContextLayers = None,
    north: North = None,
    unit: Unit = None,
    weather: WeatherFile = None,
    phase: Annotated[str | None, typer.Option(help="massing, facade, materials or operation.")] = None,
    second_opinion: Annotated[bool, typer.Option("--second-opinion", help="Ask DoWhy's regression too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the effect of a change, with its interval and paths. It needs no server."""
    changes = simulating.read_changes(change)
    form = massing_from(massing, layer, context, north, unit)
    asked = opened(study, weather).at_phase(phase) if phase else opened(study, weather)
    question = changes, read_assignments(given or [], "given"), hold, form, outcome
    answer = asked.whatif(*question)
    opinions = asked.second_opinion(*question) if second_opinion else {}
    if as_json:
        return print_json(answer.to_dict() | {"second_opinion": opinions} if opinions else answer)
    from .display import show_answer

    show_answer(answer.to_dict())
    for name, opinion in opinions.items():
        print(f"Second opinion on {answer[name].label}: {opinion}")


@app.command()
def variables(study: StudyFile = None, as_json: AsJson = False) -> None:
    """List what a question can name."""
    from .display import show_variables

    (print_json if as_json else show_variables)(opened(study, None).describe())


_COMMANDS: list[Any] = [*learning.COMMANDS, checking.check, *simulating.COMMANDS, occupants.occupants]
for command in _COMMANDS:
    app.command()(command)


@app.command()
def install(
    folder: Annotated[Path | None, typer.Option(help="Grasshopper's UserObjects. Default: Rhino 8's.")] = None,
    examples: Annotated[Path | None, typer.Option(help="Default: 'Katydid examples' in your Documents.")] = None,
) -> None:
    """Put the components and examples in place for Rhino 8, and record how to start the server."""
    from .plugin import installing

    print(*installing.install(folder, examples), sep="\n")


@app.command()
def uninstall() -> None:
    """Undo `install`. Files that you have changed stay."""
    from .plugin import installing

    print(*installing.uninstall(), sep="\n")


@app.command()
def doctor() -> None:
    """Check everything between Grasshopper and an answer, and say what to do about each fault."""
    from .plugin.doctor import findings

    sound = True
    for finding in findings():
        print(f"{'ok   ' if finding.sound else 'FAULT'} {finding.subject}: {finding.sentence}", flush=True)
        sound &= finding.sound
    raise typer.Exit(0 if sound else 1)


@app.command()
def build(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Write the .ghuser components, the .ghx examples and a .yak package, without installing them."""
    from .plugin import building

    print(*building.build(folder), sep="\n")


def main() -> None:
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # our matrices are too small to share out, and Rhino needs the cores
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe's code page may lack ² or a name's letters
    try:
        app(prog_name="katydid")
    except (KatydidError, ClientError) as error:
        sys.exit(f"Error: {error}")
