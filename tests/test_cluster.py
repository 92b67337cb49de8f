"""A real dask scheduler and two workers on loopback, each with a folder of its own."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
from conftest import needs
from simulation_fixtures import SHED, eventually, have_ended, stored
from test_cli import katydid

from causal_engine import BadInput
from causal_engine.building.energyplus import pools

pytest_plugins = ["simulation_fixtures"]


@pytest.fixture
def cluster(journal, tmp_path, monkeypatch):
    needs("distributed")
    monkeypatch.setenv("KATYDID_HOME", str(tmp_path / "client"))
    with ExitStack() as stack:

        def start(name, kind, *arguments):
            (folder := tmp_path / name).mkdir()
            own = os.environ | dict.fromkeys(["TMPDIR", "TEMP", "KATYDID_HOME"], str(folder))
            command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", tmp_path / "address", *arguments]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, env=own, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "scheduler", "--port", "0")
        workers = [start(name, "worker", "--nthreads", "1", "--no-nanny") for name in ("first", "second")]
        eventually(lambda: (tmp_path / "address").exists() and (tmp_path / "address").read_bytes().endswith(b"}"))
        address = json.loads((tmp_path / "address").read_bytes())["address"]
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers)


def simulations_of(worker):
    return [child.pid for child in psutil.Process(worker.pid).children()]


def test_a_batch_outlives_a_worker_and_is_kept_when_the_scheduler_goes(cluster, starter, tmp_path, monkeypatch):
    study = starter.at("phoenix")
    space = study.design_space({"u_wall": (0.2, 1)}, massing=SHED)
    with ThreadPoolExecutor() as thread:
        work = thread.submit(study.batch, space, 3, scheduler=cluster.address)
        eventually(lambda: work.done() or list((tmp_path / "first").glob("katydid-*/eplusout.err")))
        interrupted = simulations_of(cluster.workers[0])
        cluster.workers[0].kill()
        batch = work.result()
        assert interrupted and have_ended(interrupted)
        assert batch.notes == ["3 of 3 runs finished."]
        assert stored(tmp_path / "client") == {run.key for run in batch.simulations}
        assert not stored(tmp_path / "second")

        work = thread.submit(katydid, "simulate", "-o", tmp_path / "new.katydid", "--scheduler", cluster.address)
        eventually(lambda: work.done() or simulations_of(cluster.workers[1]))
        cluster.scheduler.kill()
        assert work.result().returncode == 1 and "are kept" in work.result().stderr
        assert "Traceback" not in work.result().stderr

    assert study.batch(space, 3).reused == 3
    monkeypatch.setenv("KATYDID_HOME", str(tmp_path / "alone"))
    assert study.batch(space, 1).simulations[0].loads.totals == batch.simulations[0].loads.totals


def test_a_scheduler_that_does_not_answer_is_refused(journal, starter, monkeypatch):
    needs("distributed")
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard, pytest.raises(BadInput, match="none answers"):
        unheard.bind(("127.0.0.1", 0))
        starter.verify({"u_wall": 0.2}, massing=SHED, scheduler=f"tcp://127.0.0.1:{unheard.getsockname()[1]}")
