import importlib.util
import os
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does: more threads only contend

import numpy as np
import pandas as pd
import pytest

from benchmarks.timing import server
from causal_engine import Massing, Study
from causal_engine.building.inputs import LEVERS
from katydid_gh.client import Client

pytest.register_assert_rewrite("simulation_fixtures")

ROOT = Path(__file__).parent.parent
L_PLAN = [(0, 0), (36, 0), (36, 14), (14, 14), (14, 30), (0, 30)]
DESIGN = {name: round(sum(lever.preset) / 2, 2) for name, lever in LEVERS.items()}
ENVELOPE = {name: value for name, value in DESIGN.items() if LEVERS[name].variable.phase != "massing"}


def unavailable(reason):
    """Skip, except in CI, where everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def needs(*modules):
    for module in modules:
        if importlib.util.find_spec(module) is None:
            unavailable(f"{module} is not installed")


@pytest.fixture(scope="session")
def shared():
    """Other people's data, which is not part of the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        unavailable("the outside data in ../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def epw_files():
    needs("pyenergyplus")
    from causal_engine.building.energyplus.runner import packaged_weather

    return packaged_weather()


@pytest.fixture(scope="session")
def starter():
    return Study.starter()


@pytest.fixture(scope="session")
def l_shape():
    return Massing.from_plan(L_PLAN, 9)


@pytest.fixture(scope="session")
def sheds():
    """Load = U × Area × a factor by colour, with Area = Width × Depth."""
    random = np.random.default_rng(5)
    table = pd.DataFrame({"Width": random.uniform(4, 12, 200), "Depth": random.uniform(4, 12, 200)})
    table["U"], table["Colour"] = random.uniform(0.2, 1, 200), random.choice(["dark", "grey", "white"], 200)
    table["Area"] = table["Width"] * table["Depth"]
    factor = table["Colour"].map({"dark": 0.8, "grey": 1.0, "white": 1.1})
    table["Load"] = table["U"] * table["Area"] * factor * np.exp(random.normal(0, 0.01, 200))
    return table


@pytest.fixture(scope="session")
def shed_study(sheds):
    return Study.from_table(sheds, ["Load"], graph="dag { {Width Depth} -> Area {Area U Colour} -> Load }", per="Area")


@pytest.fixture(scope="session")
def live(tmp_path_factory, shed_study):
    """A real `katydid serve`: its address, and the folder with its address file."""
    home = tmp_path_factory.mktemp("home with spaces é")
    shed_study.save(home / "sheds é.katydid")
    with server(home, home / "sheds é.katydid") as (address, _):
        yield address, home


@pytest.fixture
def client(live):
    connected = Client(live[0])
    yield connected
    connected.close()
