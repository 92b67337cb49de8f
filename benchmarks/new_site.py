"""From an EPW that Katydid has never seen to the first answer, through each interface, beside one EnergyPlus run."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from causal_engine import Study
from causal_engine.building.energyplus.runner import packaged_weather
from katydid_gh.client import Client, Upload

from .canvas import solve
from .timing import one_run, report, server, side_by_side

_TALLER = {"floor_height": [3.0, 3.2]}
_ROUNDS = 3


def main() -> None:
    files = [str(path) for path in packaged_weather().values()]

    def running(*arguments: str) -> None:
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    def on_the_canvas(number: int) -> None:
        solve(client, "what_if", study=solve(client, "study", weather=files[-1 - number])["study"])

    script = f"import sys; from causal_engine import Study; Study.starter(sys.argv[1]).whatif({_TALLER})"
    command = ("-m", "katydid_server", "whatif", "--change", "floor_height=3:3.2", "--weather")
    with tempfile.TemporaryDirectory() as home, server(Path(home)) as (address, _):
        client = Client(address)
        calls: dict[str, Callable[[int], object]] = {
            **one_run(),
            "Python, in a running session": lambda n: Study.starter(files[n]).whatif(_TALLER),
            "Python, from a cold start": lambda n: running("-c", script, files[n]),
            "katydid whatif --weather, from a cold start": lambda n: running(*command, files[n]),
            "HTTP: the upload and a what-if": lambda n: client.whatif(_TALLER, weather=Upload.weather(files[n])),
            "Components: Study and What If": on_the_canvas,
        }
        seconds = side_by_side(calls, _ROUNDS)
    report("A new EPW, to the first answer", seconds, next(iter(calls)), digits=2)


if __name__ == "__main__":
    main()
