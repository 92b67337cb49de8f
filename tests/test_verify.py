"""A what-if answered by EnergyPlus."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from simulation_fixtures import REFUSES, SHED, SHED_PLAN, started, stored
from test_cli import katydid

from causal_engine import BadInput, Massing
from causal_engine.building.assumptions import LEAKAGE_DIVISOR
from causal_engine.building.energyplus import program
from causal_engine.building.energyplus.program import SimulationFailed
from causal_engine.building.geometry.triangles import prism
from causal_engine.building.inputs import LEVERS

pytest_plugins = ["simulation_fixtures"]

WALLS = {"u_wall": (1.0, 0.2)}


def rectangle(left, near, right, far):
    return [(left, near), (right, near), (right, far), (left, far)]


@pytest.fixture(scope="module")
def awkward():
    """A courtyard beside a neighbour, under a storey that is set back on one side and juts out on another."""
    ground, upper = (
        prism(rectangle(0, 0, 20, 16), 0, 3, [rectangle(10, 5, 16, 11)]),
        prism(rectangle(-3, 0, 8, 16), 3, 6),
    )
    return Massing.from_meshes([ground, upper], floors=2, context=[prism(rectangle(20, 0, 30, 16), 0, 9)])


def test_sealing_saves_what_degree_hours_say(journal, starter, epw_files):
    """With no windows and hardly any gains, leaking air is heated in every hour that is colder than the set point."""
    given = {f"wwr_{side}": 0 for side in ("north", "east", "south", "west")}
    given |= {"use": "housing", "lighting_gain": 1, "equipment_gain": 1, "area_per_person": 70, "heating_setpoint": 20}
    (chicago,) = [path for name, path in epw_files.items() if "chicago" in name.lower()]
    outdoors = np.loadtxt(chicago, delimiter=",", skiprows=8, usecols=6, encoding="latin-1")
    flow = 10 * (120 + 2 * 96) / LEAKAGE_DIVISOR / 3600
    by_hand = -1.25 * flow * (20 - outdoors).clip(0).sum()  # kJ/m³K of cold air
    found = starter.verify({"permeability": (12, 2)}, given, massing=SHED)
    assert 0.8 < found["heating"].effect / by_hand < 1.02  # the night's setback takes some of it back


def test_an_awkward_massing_is_simulated_as_it_is(journal, starter, awkward, tmp_path):
    change = {"use": "housing", "construction": "passive house", "heating_efficiency": 3}
    outcomes = ["heating", "cooling", "peak_heating", "electricity", "carbon", "cost", "daylight_factor"]
    found = starter.verify(change, {"heating_carbon": 0.3}, None, awkward, outcomes, keep=tmp_path / "files é")
    before, after = found.designs
    assert (before["use"], after["use"], after["u_wall"]) == ("office", "housing", 0.12)
    heating, electricity = found["heating"], found["electricity"]
    fuel, power = heating.before / 0.9, heating.after / 3 + electricity.effect
    assert found["carbon"].effect == approx(0.35 * power - 0.3 * fuel)
    assert found["cost"].effect == approx(0.25 * power - 0.1 * fuel)
    assert found["daylight_factor"].covered is None  # a formula cannot bear itself out
    assert {x.name: x.after for x in found.follows}["heating_energy"] == approx(heating.after / 3)
    for name in ("heating", "cooling", "peak_heating"):
        assert found[name].before == found.simulations[0].loads.totals[name]
        assert found[name].estimate.before == approx(found[name].before, rel=0.3)

    assert found.folders == [str(tmp_path / "files é" / side) for side in ("before", "after")]
    report = (tmp_path / "files é" / "before" / "eplustbl.htm").read_text(encoding="utf-8", errors="replace")
    area = re.search(r"Total Building Area</td>\s*<td[^>]*>\s*([\d.]+)", report)[1]
    assert float(area) == approx(20 * 16 - 36 + 11 * 16, rel=0.005)
    assert any("Party walls: 48 m²" in line for line in found.assumptions)


def test_kept_files_run_on_their_own_and_replace_none(journal, starter, tmp_path):
    (tmp_path / "before").mkdir()
    found = starter.verify(WALLS, massing=SHED, keep=tmp_path)
    assert found.folders[0] == str(tmp_path / "before 2") and not list((tmp_path / "before").iterdir())
    folder = tmp_path / "after 2"
    command = [sys.executable, Path(program.__file__).with_name("packaged.py"), "-w", "in.epw", "-d", "again"]
    subprocess.run([*command, "in.epJSON"], cwd=folder, check=True, capture_output=True)
    meters = [(place / "eplusout.mtr").read_bytes().splitlines()[1:] for place in (folder, folder / "again")]
    assert meters[0] == meters[1]


def test_the_estimate_is_the_what_if_of_the_same_design(journal, starter):
    found = starter.verify(WALLS, massing=SHED)
    live = starter.whatif(WALLS, found.designs[0], massing=SHED)["heating"]
    heating = found["heating"]
    assert (heating.estimate.effect, heating.estimate.low) == approx((live.effect, live.low))
    assert heating.covered == (live.low <= heating.effect <= live.high)
    assert heating.low == heating.effect == heating.high == heating.after - heating.before
    assert "g_value" in found.undecided and found.designs[0]["g_value"] == approx(np.mean(LEVERS["g_value"].preset))
    assert {run.key for run in found.simulations} <= stored(journal) and not starter.own_runs


def test_the_command_gives_pythons_answer(journal, starter):
    given = {"floors": 1, "footprint_area": 96}
    question = "verify", "--change", "u_wall=1:0.2", "--given", "floors=1", "--given", "footprint_area=96"
    reply = json.loads(katydid(*question, "--weather", "denver", "--json").stdout)
    found = starter.at("denver").verify(WALLS, given)
    assert reply["outcomes"]["heating"]["effect"] == found["heating"].effect and "simulations" not in reply
    printed = katydid(*question, "--weather", "denver").stdout
    assert f"{found['heating'].effect:+,.0f}" in printed and "EnergyPlus" in printed and "estimate" in printed


def test_what_is_changed_or_held_moves_the_levers_behind_it(fake, starter):
    def after(change, hold=None, given=None, massing=SHED):
        return starter.verify(change, {"wwr_south": 0.4} | (given or {}), hold, massing, energyplus=fake).designs[1]

    assert after({"floor_height": 4}, ["window_area"])["wwr_south"] == approx(0.3)
    assert after({"window_area_south": 9})["wwr_south"] == approx(9 / 36)
    assert after({"floors": 2}, ["height"], massing=Massing.from_plan(SHED_PLAN, 6, floors=1))[
        "floor_height"
    ] == approx(3)
    sized = after(WALLS, given={"floor_area": 1234}, massing=None)
    assert sized["floors"] * sized["footprint_area"] == approx(1234)
    assert after({"use": "housing"}, given={"area_per_person": 12})["area_per_person"] == 12


def test_a_change_after_the_loads_takes_one_run(fake, starter):
    given, outcomes = {"lighting_gain": 6}, ["heating_energy"]
    found = starter.verify({"heating_efficiency": (1, 4)}, given, None, SHED, outcomes, energyplus=fake)
    assert (found["heating_energy"].effect, len(started(fake))) == (approx(-0.75 * 6 * 8760), 1)


def test_energyplus_answers_where_the_study_cannot(fake, starter):
    found = starter.verify({"lighting_gain": (6, 90)}, massing=SHED, energyplus=fake)
    assert found["heating"].effect == approx(84 * 8760) and found["heating"].estimate is None
    assert "no estimate" in found.warnings[0]


def test_a_failure_names_its_side(fake, starter):
    with pytest.raises(SimulationFailed, match=r"after the change.*The zone has no floor"):
        starter.verify({"lighting_gain": (6, REFUSES)}, massing=SHED, energyplus=fake)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"change": {"heating": 5}}, "what EnergyPlus works out"),
        ({"change": {"floor_area": 900}}, "follows from floors and footprint_area"),
        ({"change": {"window_area": 900}}, "cannot be built"),
        ({"change": {"cooling_setpoint": 19}}, "no thermostat"),
        ({"change": WALLS, "keep": __file__}, "keep: cannot make"),
        ({"change": WALLS, "keep": "x", "scheduler": "tcp://127.0.0.1:1"}, "stay there"),
    ],
)
def test_what_cannot_be_built_is_refused_before_any_run(fake, starter, arguments, words):
    with pytest.raises(BadInput, match=words):
        starter.verify(**arguments, massing=SHED, energyplus=fake)
    assert not started(fake)


def test_a_tables_study_has_nothing_to_simulate(shed_study):
    with pytest.raises(BadInput, match="fitted to a table"):
        shed_study.verify({"U": 0.3})
