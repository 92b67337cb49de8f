import json
import os
import subprocess
import sys

import pytest
from test_server import same

from causal_engine import Massing
from katydid_server.cli import main
from katydid_server.demo import write_sample


def katydid(*arguments, **environment):
    command = [sys.executable, "-m", "katydid_server", *map(str, arguments)]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8", "COLUMNS": "200"} | environment
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", env=environment, timeout=120
    )


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    write_sample(path := tmp_path_factory.mktemp("sample") / "office.3dm")
    return path, Massing.from_3dm(path)


def test_the_demo(tmp_path, starter, office):
    done = katydid("demo", KATYDID_HOME=str(tmp_path))
    assert (done.returncode, done.stderr) == (0, "")
    effect = starter.whatif({"floor_height": (3.0, 3.2)}, massing=office[1])["heating"].effect
    assert f"Heating rises by {effect:,.0f} kWh/year" in done.stdout
    assert "Window conduction" in done.stdout
    assert not list(tmp_path.iterdir())


def test_json_is_the_answer_that_python_gives(starter, office):
    question = "--change floor_height=3:3.2 --change u_wall=0.2 --given wwr_south=0.4 --hold window_area --json"
    more = "--weather san-francisco --given use=housing --outcome heating --outcome carbon"
    reply = json.loads(katydid("whatif", *question.split(), *more.split(), "--massing", office[0]).stdout)
    change, given = {"floor_height": (3, 3.2), "u_wall": 0.2}, {"wwr_south": 0.4, "use": "housing"}
    answer = starter.at("san francisco").whatif(change, given, ["window_area"], office[1], ["heating", "carbon"])
    assert same(reply, answer)


def test_a_saved_study_and_names_that_look_like_markup(tmp_path, sheds, shed_study):
    study = type(shed_study).from_table(
        sheds.rename(columns={"U": "[/U]: a=b"}), ["Load"], inputs=["[/U]: a=b", "Area"]
    )
    study.save(tmp_path / "sheds.katydid")
    assert (
        "[/U]: a=b from 0.3 to 0.5"
        in katydid("whatif", tmp_path / "sheds.katydid", "--change", "[/U]: a=b=0.3:0.5").stdout
    )
    assert "[/U]: a=b" in katydid("variables", tmp_path / "sheds.katydid").stdout


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_any_code_page_will_do(encoding):
    done = katydid("whatif", "--change", "u_wall=0.3:0.2", PYTHONIOENCODING=encoding)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Heating falls" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("whatif --change floor_hight=3", "'floor_hight'. Did you mean 'floor_height'?"),
        ("whatif --change floor_height", "'floor_height' is not NAME=VALUE"),
        ("whatif --change floor_height=3,2", "floor_height cannot be '3,2'. Give a number"),
        ("whatif --change floors=2:3:4", "one value, or a pair"),
        ("whatif --change floors=2 --change floors=3", "there twice"),
        ("whatif --change floors=2 --massing nowhere.3dm", "massing: cannot read nowhere.3dm"),
        ("whatif --change floors=2 --weather nowhere.epw", "weather: cannot read nowhere.epw"),
        ("whatif --change floors=2 --weather atlantis", "no named climate. Give an EPW, or chicago"),
        ("whatif --change floors=2 --north 30", "Add --massing"),
        ("whatif", "--change"),
        ("serve nowhere.katydid --port 0", "study: cannot read nowhere.katydid"),
    ],
)
def test_bad_input_exits_with_a_sentence(arguments, words):
    done = katydid(*arguments.split())
    assert done.returncode != 0
    assert words in done.stderr
    assert "Traceback" not in done.stderr


def test_a_port_in_use(live, tmp_path):
    done = katydid("serve", "--port", live[0].port, KATYDID_HOME=str(tmp_path))
    assert done.returncode == 1
    assert f"cannot listen on {live[0].port}" in done.stderr


def test_a_table_is_learned_edited_and_drawn(tmp_path, sheds, monkeypatch, capsys):
    def run(*arguments):
        """In this process, which has imported the libraries that learn already."""
        monkeypatch.setattr(sys, "argv", ["katydid", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code or capsys.readouterr().out

    monkeypatch.setenv("COLUMNS", "200")
    table, study = tmp_path / "runs.csv", tmp_path / "sheds é.katydid"
    sheds[:150].to_csv(table, index=False)
    learn = ("learn", table, "--outcome", "Load", "-o", study, "--correct", "Width.unit=m")
    done = katydid(*learn)
    assert (done.returncode, done.stderr) == (0, "") and "Width * Depth" in done.stdout
    assert "--overwrite" in run(*learn)
    assert "is a cycle" in run("edit", study, "Load -> Area")
    assert "revision 2" in run("edit", study, "Side = Width + Depth")
    sheds.to_csv(table, index=False)
    assert "Grow by 50 runs" in run("grow", study, table)
    run("graph", study, "-o", tmp_path / "graph.svg")
    assert ">Side<" in (tmp_path / "graph.svg").read_text(encoding="utf-8")
    found = json.loads(run("identify", study, "--cause", "width", "--json"))
    assert found["adjustment_sets"] == [[]] and "Area" in found["must_not_hold"]
