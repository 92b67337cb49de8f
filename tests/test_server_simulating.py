"""Verify and Simulate through a real server: by HTTP, on a stand-in canvas, and by Hops."""

import json
import os
from contextlib import ExitStack
from unittest.mock import patch

import psutil
import pytest
from pytest import approx
from remote_canvas import one
from simulation_fixtures import REFUSES, eventually, have_ended, installed_fake, started, stored
from test_components import solve  # noqa: F401
from test_hops import Hops
from test_server_learning import refusal

from benchmarks.timing import server
from causal_engine import Study
from katydid_gh.builder.definition import Definition
from katydid_gh.builder.objects import ScriptNode
from katydid_gh.builder.scripts import component_script
from katydid_gh.client import Client
from katydid_server.canvas import COMPONENTS
from katydid_server.canvas.component import Canvas
from katydid_server.canvas.running import Gathering, Switch
from katydid_server.canvas.studies import chosen
from katydid_server.library import Library

pytest_plugins = ["plugin_fixtures", "simulation_fixtures"]

SIZE = {"floors": 1, "floor_height": 3, "footprint_area": 96}
FACTS = [f"{name}={value}" for name, value in SIZE.items()]
LIGHTS = {"change": {"lighting_gain": [6, 7]}, "given": SIZE}


@pytest.fixture(scope="module")
def faked(tmp_path_factory):
    """A server whose user has pointed it to their own EnergyPlus: its address and home, and that folder."""
    home = tmp_path_factory.mktemp("home é")
    folder = installed_fake(home / "EnergyPlus")
    with ExitStack() as stack:
        with patch.dict(os.environ, KATYDID_ENERGYPLUS=str(folder)):
            address, _ = stack.enter_context(server(home))
        yield address, home, folder


@pytest.fixture
def client(faked):
    connected = Client(faked[0])
    yield connected
    connected.close()


@pytest.fixture
def held(faked):
    """The stand-in's folder. Its runs do not end until the file "hold" goes."""
    for earlier in faked[2].glob("started.*"):
        earlier.unlink()
    (faked[2] / "hold").touch()
    yield faked[2]
    (faked[2] / "hold").unlink(missing_ok=True)


@pytest.fixture(scope="module")
def real(runs_home):
    with server(runs_home) as (address, _):
        yield address


def test_a_batch_is_a_job_that_can_be_cancelled_while_answers_go_on(client, held):
    body = {"given": SIZE, "ranges": {"u_wall": [0.2, 1]}, "runs": 3, "save_as": "stopped"}
    route = f"/v1/jobs/{client.request('POST', '/v1/studies/starter/simulate', json.dumps(body).encode())['job']}"
    running = eventually(lambda: started(held))
    assert client.request("GET", route)["caption"].startswith("0 of 3 runs")
    assert client.whatif({"floors": [2, 3]})["outcomes"]["heating"]["effect"] > 0
    assert client.request("DELETE", route) == {"cancelled": True}
    assert have_ended(running) and "stopped" not in client.request("GET", "/v1/studies")["studies"]


def test_requests_are_refused_with_their_cause(client):
    assert refusal(client.ask, "starter", "simulate").field == "save_as"
    assert refusal(client.ask, "starter", "simulate", save_as="new", runs=0).field == "runs"
    assert "KATYDID_SCHEDULER" in str(refusal(client.ask, "starter", "simulate", save_as="new", cluster=True))
    assert "no such key" in str(refusal(client.ask, "starter", "verify", **LIGHTS, energyplus="another"))
    assert refusal(client.ask, "starter", "verify", **LIGHTS, keep="here").field == "keep"
    failed = refusal(client.ask, "starter", "verify", change={"lighting_gain": REFUSES}, given=SIZE)
    assert failed.code == "simulation_failed" and "The zone has no floor" in str(failed)


def test_verify_gives_pythons_answer_and_can_add_its_runs(real, journal, starter):
    client, change = Client(real), {"u_wall": [1, 0.2]}
    reply = client.ask("starter", "verify", change=change, given=SIZE, save_as="checked")
    found = starter.verify(change, SIZE)
    assert reply == json.loads(json.dumps(found.to_dict()))
    assert Study.open(journal / "studies" / "checked.katydid").own_runs == {run.key: "" for run in found.simulations}
    assert any(line.startswith("Refined by 2") for line in client.whatif(change, "checked", given=SIZE)["assumptions"])
    client.close()


def test_the_verify_component_keeps_its_files_once_and_speaks_ip(solve, tmp_path):
    study = solve("study", ip=True)["study"]
    question = solve("what_if", study=study, also="lighting_gain=6 W/m2:7 W/m2", given="floors=1")["question"]
    assert (solve("verify", question=question)["caption"], solve("verify", question=question)["effect"]) == ("Off", [])
    for _ in range(2):
        found = solve("verify", question=question, run=True, keep="files", folder=str(tmp_path))
    assert (found["errors"], found["outcome"]) == ([], ["heating", "cooling"])
    assert found["effect"] == approx([8760 * 3.412, 0], rel=1e-3) and len(found["estimate"]) == 2
    assert sorted(folder.name for folder in (tmp_path / "files").iterdir()) == ["after", "before"]


def test_hops_waits_for_energyplus_and_needs_the_key(faked):
    hops = Hops(faked[0], faked[0].token)
    question = hops("whatif", also="lighting_gain=6:8", given=FACTS)["question"]
    assert hops("verify", question=question, run=True)["effect"] == approx([2 * 8760, 0])
    assert "API key" in Hops(faked[0])("verify", question=question, run=True)["errors"][0]
    assert "API key" in Hops(faked[0])("simulate", run=True)["errors"][0]
    failed = hops("simulate", given=[*FACTS, f"lighting_gain={REFUSES}"], ranges="u_wall=0.2:1", runs=1, run=True)
    assert "The zone has no floor" in failed["errors"][0]


@pytest.fixture(scope="module")
def definition(tmp_path_factory):
    """Simulate, What If and Verify, each wired to the one before."""
    scripts = {name: component_script(COMPONENTS[name].declaration, b"icon") for name in COMPONENTS}
    made = Definition("refining", "")
    group = made.group("All", "", 0)
    study = group.add(ScriptNode(scripts["simulate"]))["study"]
    question = group.add(ScriptNode(scripts["what_if"], study=study))["question"]
    group.add(ScriptNode(scripts["verify"], question=question))
    path = tmp_path_factory.mktemp("definition") / "refining.ghx"
    path.write_bytes(made.archive(b"icon").to_xml())
    return path


def opened(rhino, home, definition):
    canvas = rhino(home)
    canvas.open(definition, "Meters")
    canvas.wire("What If", {"also": one("u_wall=0.8:0.4"), "given": one(*FACTS)})
    canvas.wire("Simulate", {"given": one(*FACTS), "ranges": one("u_wall=0.2:1"), "runs": one(2)})
    return canvas, canvas.settle()


def stepped_until(canvas, look):
    return eventually(lambda: look(state := canvas.step()) and state)


def test_the_canvas_stays_live_and_its_toggles_stop_energyplus(rhino, faked, held, definition):
    canvas, before = opened(rhino, faked[1], definition)
    canvas.wire("Simulate", {"run": one(True)})
    state = stepped_until(
        canvas, lambda state: started(held) and "0 of 2" in state["components"]["Simulate"]["caption"]
    )
    assert state("What If", "effect") == before("What If", "effect") and state["waiting"]

    canvas.wire("Simulate", {"given": one(*FACTS, "wwr_south=0.3")})
    stepped_until(canvas, lambda state: "have changed" in str(state.messages("Remark")))
    running = started(held)
    assert all(map(psutil.pid_exists, running))
    canvas.wire("Simulate", {"run": one(False)})
    assert canvas.settle()["components"]["Simulate"]["caption"] == "Off" and have_ended(running)

    canvas.wire("Verify", {"run": one(True)})
    stepped_until(canvas, lambda state: len(started(held)) > len(running))
    canvas.wire("Verify", {"run": one(False)})
    assert canvas.settle().messages("Error") == {} and have_ended(started(held))


def test_answers_on_the_canvas_are_refined_and_stay_so(rhino, real, journal, definition):
    canvas, before = opened(rhino, journal, definition)
    earlier = stored(journal)
    canvas.wire("Simulate", {"run": one(True)})
    state = canvas.settle()
    assert state.messages("Error") == {} and state["components"]["Simulate"]["caption"] == "Refined by 2 runs"
    assert "Refined by 2" in str(state("What If", "report")) and "Refined" not in str(before("What If", "report"))

    canvas.wire("Simulate", {"given": one(*FACTS, "wwr_south=0.3")})
    assert canvas.settle()("What If", "effect") == state("What If", "effect")
    canvas.wire("Simulate", {"run": one(False)})
    assert canvas.settle()("What If", "effect") == state("What If", "effect")
    assert len(stored(journal) - earlier) == 2


@pytest.mark.parametrize("is_copy", [False, True])
def test_a_file_gathers_each_refinement_once_and_no_other_is_touched(home, tmp_path, starter, is_copy):
    """An edit stands for the refit."""
    canvas, file = Canvas(Library(), native=False), str(tmp_path / "gathered.katydid")

    def take(wired, name):
        gathering = Gathering(canvas, wired, file, Switch(canvas, True, name))
        gathering.take(name, lambda job, study: study.edit(f"{name} = 2 * floors"))
        return Study.open(file)

    if is_copy:
        starter.save(file)
    for name in ("first", "second", "first"):
        study = take(chosen(canvas), name)
    assert {"first", "second"} <= study.variables.keys() and study.revision == starter.revision + 2
    assert take(chosen(canvas, file), "third").revision == study.revision + 1
    with pytest.raises(ValueError, match="left alone"):
        take(chosen(canvas, weather="miami"), "fourth")
