"""The verdict on a study and an answer, through every interface."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import needs
from pytest import approx

from causal_engine import BadInput, Graph, Study
from causal_engine.checks.refuters import Refuters
from katydid_gh.builder.definition import Definition
from katydid_gh.builder.objects import Panel, ScriptNode
from katydid_gh.builder.scripts import component_script
from katydid_server.canvas import COMPONENTS
from katydid_server.cli import main

pytest_plugins = ["plugin_fixtures"]

RETROFIT = {"Retrofit": ("no", "yes")}


@pytest.fixture(scope="module")
def homes():
    """Old homes are retrofitted more often. That takes 2 from the leaks, and so 4 from the load."""
    random = np.random.default_rng(0)
    age, size, leaks, load = random.normal(size=(4, 400))
    done = random.random(400) < 1 / (1 + np.exp(-age))
    leaks += age - 2 * done
    table = {"Age": age, "Size": size, "Retrofit": np.where(done, "yes", "no"), "Leaks": leaks}
    graph = "dag { Age -> Retrofit {Age Retrofit} -> Leaks {Leaks Size} -> Load }"
    return Study.from_table(pd.DataFrame(table | {"Load": 30 + 2 * leaks + size + load / 2}), ["Load"], graph=graph)


def test_a_sound_answer_passes_and_only_the_black_box_is_wrong(homes):
    needs("dowhy")
    shares = []
    verdict = homes.check(RETROFIT, progress=lambda share, doing: shares.append(share))
    assert (verdict.status, verdict.edits) == ("passed", [])
    for check in ("Graph", "Mechanisms", "Support", "Weighting", "Second opinion", "Placebo", "Random cause", "Subset"):
        assert verdict[check].status == "passed"
    found = verdict.estimates["Load"]
    assert found.effect == homes.whatif(RETROFIT)["Load"].effect
    others = [found.regression, found.weighted, found.doubly_robust, found.random_common_cause, found.subset]
    assert others == approx([-4] * 5, abs=0.6)
    assert [found.placebo, found.black_box] == approx([0, 0], abs=0.3)
    assert "leaves Leaks unchanged" in verdict["Black box"].reason and "Age is allowed for" in str(verdict)
    assert {"Overlap", "Balance"} <= {line.partition(":")[0] for line in verdict["Weighting"].details}
    assert shares == sorted(shares) and 0 <= shares[0] < shares[-1] < 1


def test_without_dowhy_the_rest_still_runs(homes, monkeypatch):
    for name in ("dowhy", "dowhy.causal_identifier"):
        monkeypatch.setitem(sys.modules, name, None)
    verdict = homes.check(RETROFIT)
    assert verdict.summary.endswith("Not tested: Shuffled graphs, Second opinion and Refuters.")
    assert all("pip install" in verdict[check].reason for check in ("Shuffled graphs", "Second opinion"))
    assert verdict.status == verdict["Graph"].status == verdict["Weighting"].status == "passed"
    assert verdict.estimates["Load"].regression is None and "Black box" in verdict


def test_the_regression_starts_from_what_the_facts_make_likely(homes):
    needs("dowhy")
    # At this age 27% are not yet retrofitted, against half of all.
    assert homes.second_opinion({"Retrofit": "yes"}, {"Age": 1})["Load"].effect == approx(-4 * 0.27, abs=0.3)


def test_the_refuters_catch_estimators_that_deserve_it():
    needs("dowhy")
    runs = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=["A", "placebo"])

    def refuted(estimate):
        refuters = Refuters(Graph([("A", "placebo")]), runs, ["A"], "placebo", estimate)
        return [each().refuted for each in (refuters.placebo, refuters.random_common_cause, refuters.subset)]

    def slope(graph, runs):
        return runs["A"].cov(runs["placebo"])

    assert refuted(slope) == [False, False, False]
    assert refuted(lambda graph, runs: slope(graph, runs) + 5) == [True, False, False]
    assert refuted(lambda graph, runs: slope(graph, runs) + len(graph.nodes) - 2) == [False, True, False]
    assert refuted(lambda graph, runs: slope(graph, runs) + len(runs) - 100) == [False, False, True]


def test_a_refusal_is_a_verdict_and_bad_input_is_not(homes):
    far = homes.check({"Age": (0, 99)})
    assert (far.status, far["Support"].status, far["Graph"].status) == ("refused", "refused", "passed")
    with pytest.raises(BadInput, match="Did you mean 'Age'"):
        homes.check({"Aeg": 1})


def test_a_hidden_cause_is_refused_or_got_round():
    z, u, a, y = np.random.default_rng(1).normal(size=(4, 300))
    a = z + 0.8 * u + a / 2
    table = pd.DataFrame({"Z": z, "A": a, "Y": -1.5 * a + u + y})
    logs = Study.from_table(table[["A", "Y"]], ["Y"], graph="dag { A <-> Y A -> Y }").check({"A": (0, 1)})
    assert (logs.status, logs["Identification"].status, logs.estimates) == ("refused", "refused", {})
    verdict = Study.from_table(table, ["Y"], graph="dag { A <-> Y Z -> A -> Y }").check({"A": (0, 1)})
    assert (verdict.status, verdict["Refuters"].status) == ("caution", "untested")
    assert "instrument" in verdict["Identification"].reason
    assert verdict.estimates["Y"].effect == approx(-1.5, abs=0.2)


def test_groups_that_do_not_overlap_are_never_passed():
    age, load = np.random.default_rng(2).normal(size=(2, 200))
    table = pd.DataFrame({"Age": age, "Retrofit": np.where(age + load[::-1] / 4 > 0, "yes", "no"), "Load": age + load})
    verdict = Study.from_table(table, ["Load"], graph="dag { Age -> Retrofit {Age Retrofit} -> Load }").check(RETROFIT)
    assert verdict["Weighting"].status == "caution" and "overlap" in verdict["Weighting"].reason


def test_the_starter_is_never_passed(starter):
    assert starter.check().status == "untested"
    verdict = starter.check({"floor_height": (3, 3.2)})
    assert verdict.status == "untested" and "katydid verify" in verdict.summary
    assert verdict.estimates["heating"].effect == starter.whatif({"floor_height": (3, 3.2)})["heating"].effect


def test_the_command_exits_with_the_verdict(homes, tmp_path, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["katydid", "check", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().out

    homes.save(file := tmp_path / "homes.katydid")
    assert run(file) == (0, f"{homes.check()}\n")
    assert (run(file, "--change", "Age=0:99")[0], run()[0]) == (5, 6)
    homes.edit("remove Size -> Load").save(file)
    status, printed = run(file, "--json")
    assert (status, json.loads(printed)["edits"]) == (4, ["add Size -> Load"])


def test_the_route_is_a_job_that_gives_pythons_verdict(client, shed_study):
    pending = client.request("POST", "/v1/studies/sheds%20%C3%A9/check", b'{"change": {"U": [0.4, 0.6]}}')
    assert "progress" in pending
    reply = client.finished(pending)
    assert reply == shed_study.check({"U": (0.4, 0.6)}).to_dict() and reply["status"] == "passed"


def test_the_component_fails_a_graph_and_gives_its_edit(rhino, live, shed_study, tmp_path):
    def node(name, **wires):
        return group.add(ScriptNode(component_script(COMPONENTS[name].declaration, b"icon"), **wires))

    definition = Definition("check", "")
    group = definition.group("All", "", 0)
    shed_study.edit("remove Colour -> Load").save(file := tmp_path / "gap.katydid")
    texts = {"study": str(file), "lever": "U", "after": "0.6"}
    what_if = node("what_if", **{port: group.add(Panel(port, text, 100)) for port, text in texts.items()})
    node("check", question=what_if["question"])
    (path := tmp_path / "check.ghx").write_bytes(definition.archive(b"icon").to_xml())

    canvas = rhino(live[1])
    canvas.open(path, "Meters")
    state = canvas.settle()
    assert (state("Check", "verdict"), state("Check", "edits")) == (["failed"], ["add Colour -> Load"])
    assert state.messages("Warning")["Check"] == state("Check", "report")[:1]
