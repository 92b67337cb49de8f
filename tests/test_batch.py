"""Batches, with a stand-in for EnergyPlus that fails on demand."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import DESIGN, ROOT
from pytest import approx
from simulation_fixtures import CRASHES, HANGS, REFUSES, SHED, STOPS_SHORT, eventually, have_ended, started, stored

from causal_engine import BadInput, KatydidError
from causal_engine.building.energyplus import program
from causal_engine.building.energyplus.batch import Running, case_of, run_batch
from causal_engine.building.energyplus.runner import Cancelled, SimulationFailed
from causal_engine.building.starter import named_climate

pytest_plugins = ["simulation_fixtures"]


def cases(*gains):
    design = DESIGN | {"use": "office"}
    return [case_of(SHED, design | {"lighting_gain": gain}, named_climate("chicago")) for gain in gains]


def batch(fake, *gains, progress=None, **running):
    return run_batch(cases(*gains), len(gains), Running(**{"workers": 2, "energyplus": fake} | running), progress)


def test_failures_are_recorded_in_energypluss_words_and_stop_nothing(fake):
    done = batch(fake, 6, CRASHES, HANGS, REFUSES, STOPS_SHORT, 7, time_limit=2)
    first, crashed, hung, refused, short, last = done.simulations
    assert [run.loads.totals["heating"] for run in (first, last)] == approx([6 * 8760, 7 * 8760])
    assert "crashed" in crashed.failure and "Warming up {7}" in crashed.failure
    assert "hung, and was stopped after 2 s" in hung.failure and "Warming up {7}" in hung.failure
    assert "** Severe ** The zone has no floor. See GetSurfaceData." in refused.failure
    assert "without a whole year" in short.failure
    assert done.notes[0] == "2 of 6 runs finished." and len(done.notes) == 5
    assert have_ended(started(fake))


def test_a_warm_up_is_enough_once_the_temperatures_have_settled(fake):
    settled, drifting = batch(fake, 5.25, 5.5).simulations
    assert settled.loads and "CheckWarmupConvergence" in drifting.failure


def test_a_finished_run_is_never_repeated_and_a_failed_one_is(fake):
    first, second = batch(fake, 6, REFUSES), batch(fake, 6, REFUSES, 7)
    assert (second.reused, len(started(fake))) == (1, 4)
    assert second.simulations[0].loads.totals == first.simulations[0].loads.totals


def test_another_release_has_its_own_runs_and_is_named_when_it_fails(fake):
    batch(fake, 6)
    (fake / "release").write_text("9.6.0", encoding="utf-8")
    os.utime(fake / "energyplus", (0, 0))
    older = batch(fake, 6, REFUSES)
    assert older.reused == 0 and "9.6.0" in older.failures[0].failure and "written for 25.2" in older.notes[1]


def test_progress_counts_up_and_estimates_the_time(fake):
    said = []
    batch(fake, 6, 7, REFUSES, 8, workers=1, progress=lambda *report: said.append(report))
    shares = [share for share, _ in said]
    assert shares == sorted(shares) and (shares[0], said[-1]) == (0, (1, "4 of 4 runs, 1 failed"))
    assert any(words.startswith("1 of 4 runs, about ") and words.endswith(" left") for _, words in said)


def test_a_run_is_stored_while_the_caller_is_busy(fake, tmp_path):
    def slowly():
        yield from cases(6)
        eventually(lambda: stored(tmp_path / "home"))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_batch(slowly(), 2, Running(energyplus=fake))
    assert batch(fake, 6).reused == 1


def test_cancel_stops_the_runs_and_keeps_those_that_finished(fake, tmp_path):
    cancel = threading.Event()
    with ThreadPoolExecutor() as thread:
        work = thread.submit(batch, fake, HANGS, 6, cancel=cancel)
        eventually(lambda: stored(tmp_path / "home") and len(started(fake)) == 2)
        cancel.set()
        with pytest.raises(Cancelled, match="are kept"):
            work.result()
    assert have_ended(started(fake)) and batch(fake, 6).reused == 1


def test_a_killed_caller_leaves_no_process_and_no_files(fake, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    code = f"import sys, test_batch; test_batch.batch(sys.argv[1], {HANGS})"
    surroundings = os.environ | {
        "TMPDIR": str(scratch),
        "PYTHONPATH": os.pathsep.join([str(ROOT / "tests"), str(ROOT)]),
    }
    with subprocess.Popen([sys.executable, "-c", code, fake], env=surroundings) as caller:
        try:
            running = eventually(lambda: started(fake))
            assert list(scratch.iterdir())
        finally:
            caller.kill()
    assert have_ended(running) and eventually(lambda: not list(scratch.iterdir()))


def test_a_damaged_journal_says_what_to_do(fake, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "runs.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(KatydidError, match="delete it"):
        batch(fake, 6)


@pytest.mark.parametrize(
    ("running", "words"),
    [
        ({"workers": 0}, "workers: it cannot be 0"),
        ({"time_limit": float("nan")}, "time_limit"),
        ({"energyplus": "no such folder"}, "there is no EnergyPlus at"),
        ({"energyplus": sys.executable}, "says 'Python"),
        ({"energyplus": __file__}, "cannot run"),
        ({"scheduler": "tcp://127.0.0.1:1"}, "a cluster has its own"),
        ({"scheduler": " "}, "is no address"),
    ],
)
def test_bad_settings_are_refused(fake, running, words):
    with pytest.raises(BadInput, match=words):
        batch(fake, 6, **running)


def test_without_the_packaged_one_an_installed_energyplus_is_found(fake, starter, monkeypatch):
    monkeypatch.setattr(program, "is_packaged", lambda: False)
    monkeypatch.setattr(program, "USUAL_FOLDERS", ())
    monkeypatch.delenv(program.VARIABLE, raising=False)
    with pytest.raises(SimulationFailed, match=r"Install EnergyPlus 25\.2"):
        starter.verify({"lighting_gain": (6, 7)}, massing=SHED)
    monkeypatch.setattr(program, "USUAL_FOLDERS", (str(fake / "absent"), str(fake)))
    assert starter.verify({"lighting_gain": (6, 7)}, massing=SHED)["heating"].effect == approx(8760)
    monkeypatch.setenv(program.VARIABLE, f'"{fake / "absent"}"')
    with pytest.raises(BadInput, match=program.VARIABLE):
        program.program_at()


def test_katydid_answers_where_energyplus_cannot_be_imported(tmp_path):
    code = """import sys; sys.modules["pyenergyplus"] = None
from causal_engine import Study
from katydid_server import app, cli
from katydid_server.plugin.doctor import _energyplus
print(Study.starter("miami").whatif({"floors": (2, 3)})["cooling"].effect > 0, _energyplus())"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert printed.startswith(b"True All but Verify and Simulate work")


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [
        *[("win32", "AMD64", True), ("darwin", "arm64", True), ("linux", "x86_64", True)],
        *[("win32", "ARM64", False), ("darwin", "x86_64", False), ("linux", "aarch64", False)],
    ],
)
def test_energyplus_is_required_only_where_it_has_a_wheel(system, machine, has_wheel):
    import tomllib

    from packaging.requirements import Requirement

    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    (marker,) = [needed.marker for needed in map(Requirement, listed) if "energyplus" in needed.name]
    assert marker.evaluate({"sys_platform": system, "platform_machine": machine}) == has_wheel
