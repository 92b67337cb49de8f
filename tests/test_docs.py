import re

import pytest
from conftest import ROOT

from causal_engine.building.inputs import ALL_LEVERS, LEVERS
from causal_engine.building.outcomes import FURTHER_OUTCOMES
from causal_engine.building.starter import CLIMATES
from katydid_server.canvas import COMPONENTS
from katydid_server.demo import write_sample
from katydid_server.operations import OPERATIONS


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/python.md",
        "docs/massings.md",
        "docs/grasshopper.md",
        "docs/identification.md",
        "docs/learning.md",
        "docs/checks.md",
        "docs/confounding.md",
        "docs/occupants.md",
    ],
)
def test_the_snippets_run_and_print_what_is_shown(name, live, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KATYDID_HOME", str(live[1]))
    write_sample(tmp_path / "tower.3dm")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)), {})
    printed = capsys.readouterr().out
    assert printed
    for shown in re.findall(r"```text\n(.*?)```", page(name), re.DOTALL):
        assert all(line in printed for line in shown.splitlines() if line != "…")


def test_every_lever_and_route_is_listed():
    for name, (variable, preset, simulated) in ALL_LEVERS.items():
        default = "" if variable.default is None else f"{variable.default:g}"
        spans = ["{:g} to {:g}".format(*span) for span in (preset, simulated)]
        cells = [f"`{name}`", variable.label, variable.unit, default, spans[0], spans[1] if name in LEVERS else "Exact"]
        assert f"| {' | '.join(cells)} |" in page("docs/starter.md")
    for name in FURTHER_OUTCOMES:
        assert f"`{name}`" in page("docs/starter.md")
    for name in CLIMATES:
        assert f"`{name}`" in page("docs/python.md")
    for component in COMPONENTS.values():
        assert f"| {component.declaration.title} |" in page("docs/grasshopper.md")
    for operation in OPERATIONS.values():
        assert f"`{operation.method} {operation.route}`" in page("docs/server.md")
