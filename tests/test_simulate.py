"""Sampling a design space, and `katydid simulate`."""

import json
import subprocess
import sys

import numpy as np
import psutil
import pytest
from pytest import approx
from simulation_fixtures import REFUSES, SHED, eventually, have_ended, started, stored
from test_cli import katydid

from causal_engine import BadInput, Study
from causal_engine.building.energyplus.program import SimulationFailed
from causal_engine.building.inputs import LEVERS

pytest_plugins = ["simulation_fixtures"]


@pytest.mark.parametrize("method", ["sobol", "lhs"])
def test_a_sample_has_one_design_in_each_slice_of_a_range(starter, method):
    space = starter.design_space({"wwr_south": (0, 0.8), "floor_height": (2.8, 4.4)}, {"u_wall": 0.3}, SHED)
    massings, designs = zip(*space.designs(8, method, seed=3), strict=True)
    assert sorted(int(design["wwr_south"] / 0.1) for design in designs) == list(range(8))
    assert sorted(int((massing.height - 2.8) / 0.2) for massing in massings) == list(range(8))
    assert {design["u_wall"] for design in designs} == {0.3} and len({design["u_roof"] for design in designs}) > 4
    assert [massing.footprint_area for massing in massings] == approx([96] * 8)
    assert [[design for _, design in space.designs(8, method, seed)] == list(designs) for seed in (3, 4)] == [
        True,
        False,
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_default_space_surrounds_any_design_and_can_be_built(starter, seed):
    random = np.random.default_rng(seed)
    given = {name: float(lever.at(random.random(), lever.simulated)) for name, lever in LEVERS.items()}
    space = starter.design_space(None, given)
    assert space.ranges.keys() == LEVERS.keys()
    for name, (low, high) in space.ranges.items():
        least, most = LEVERS[name].variable.domain
        assert least <= low <= given[name] <= high <= most
    for massing, design in space.designs(4):
        assert (massing.floors, massing.footprint_area) == approx((design["floors"], design["footprint_area"]))


def test_a_later_batch_has_new_designs(starter):
    space = starter.design_space({"u_wall": (0.1, 0.4)}, massing=SHED)
    first, both = ([case.simulation.key for case in space.cases(runs, "sobol", 0)] for runs in (2, 4))
    assert first + [case.simulation.key for case in space.cases(2, "sobol", 0, first)] == both


def test_a_small_space_is_not_simulated_twice(fake, starter):
    given = {name: lever.preset[1] for name, lever in LEVERS.items() if lever.variable.phase != "massing"}
    space = starter.design_space({"floors": (1, 2)}, given, SHED)
    assert sorted(run.massing.floors for run in starter.batch(space, 8, energyplus=fake).simulations) == [1, 2]


def test_a_batch_that_only_fails_says_why(fake, starter):
    with pytest.raises(SimulationFailed, match=r"0 of 2 runs.*The zone has no floor"):
        starter.simulate({"u_wall": (0.1, 0.4)}, {"lighting_gain": REFUSES}, SHED, runs=2, energyplus=fake)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"ranges": {"u_wal": (0.1, 0.4)}}, "Did you mean 'u_wall'"),
        ({"ranges": {"volume": (100, 400)}}, "not simulated over a range"),
        ({"ranges": {"u_wall": 0.1}}, "Give a pair"),
        ({"ranges": {"u_wall": (0.4, 0.1)}}, "low end first"),
        ({"ranges": {"wwr_south": (0, 40)}}, "wwr_south"),
        ({"ranges": {"heating_setpoint": (20, 26)}}, "Keep them apart"),
        ({"runs": 10**9}, "from 1 to 2,048"),
        ({"runs": 2.5}, "whole number"),
        ({"method": "sobel"}, "Did you mean 'sobol'"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_requests_are_refused_before_any_run(fake, starter, arguments, words):
    with pytest.raises(BadInput, match=words):
        starter.simulate(massing=SHED, **arguments, energyplus=fake)
    assert not started(fake)


def test_the_command_refuses_before_it_works(fake, tmp_path):
    (taken := tmp_path / "notes.katydid").write_text("mine", encoding="utf-8")
    assert "-o FILE" in katydid("simulate", "--energyplus", fake).stderr
    assert "left alone" in katydid("simulate", "-o", taken, "--energyplus", fake).stderr
    assert "not a" in katydid("simulate", "-o", taken, "--overwrite", "--energyplus", fake, "--runs", 1).stderr
    assert not started(fake) and taken.read_text(encoding="utf-8") == "mine"


def test_a_killed_command_resumes_loses_no_run_and_refines(journal, starter, tmp_path, monkeypatch):
    monkeypatch.setenv("KATYDID_HOME", str(tmp_path))
    given, file = {"floors": 1, "floor_height": 3, "footprint_area": 96}, tmp_path / "shed é.katydid"
    arguments = ["simulate", "-o", file, "--runs", "4", "--range", "u_wall=0.2:1", "--workers", "2", "--json"]
    arguments += [part for name, value in given.items() for part in ("--given", f"{name}={value}")]
    with subprocess.Popen([sys.executable, "-m", "katydid_server", *arguments], stderr=subprocess.DEVNULL) as command:
        try:
            eventually(lambda: stored(tmp_path))
            running = [child.pid for child in eventually(psutil.Process(command.pid).children)]
        finally:
            command.kill()
    finished = stored(tmp_path)
    assert have_ended(running) and 0 < len(finished) < 4 and not file.exists()

    resumed = katydid(*arguments)
    reply, study = json.loads(resumed.stdout), Study.open(file)
    assert (reply["runs"], reply["reused"], reply["failures"]) == (4, len(finished), [])
    assert "4 of 4 runs" in resumed.stderr and reply["model"] == study.version != starter.version
    assert finished < study.own_runs.keys() == stored(tmp_path)
    own = study.runs.query("source == 'own'")
    assert own["u_wall"].between(0.2, 1).all() and (own["heating"] > 0).all()
    assert any(line.startswith("Refined by 4") for line in study.whatif({"u_wall": (0.8, 0.4)}, given).assumptions)
