"""Knowledge: its checks, its file, and matching it to a table's columns."""

import pytest

from causal_engine import Graph
from causal_engine.building.knowledge import building_physics
from causal_engine.discovery.knowledge import Knowledge
from causal_engine.errors import BadInput

KNOWN = Knowledge(
    required=[("Höhe", "Volume")],
    forbidden=[("Colour", "Volume")],
    tiers=[["Höhe", "Colour"], ["Volume"], ["Load"]],
    phases={"Höhe": "massing"},
    aliases={"Load": ["heating demand"]},
)


def test_a_file_makes_the_round_trip(tmp_path):
    path = tmp_path / "our office é.json"
    KNOWN.save(path)
    assert Knowledge.read(path) == KNOWN
    for encoding in ("utf-8-sig", "utf-16"):  # as Notepad saves
        (tmp_path / "edited.json").write_text(path.read_text(encoding="utf-8"), encoding=encoding)
        assert Knowledge.read(tmp_path / "edited.json") == KNOWN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"required": [["a", "b"],]}', "not JSON"),
        ('{"requierd": []}', "Did you mean 'required'"),
        ('{"required": ["a", "b"]}', "not a pair"),
        ('{"tiers": ["a", "b"]}', "not a list"),
        ('{"tiers": [["a"], ["a"]]}', "twice"),
        ('{"version": 2}', "Update Katydid"),
        ('{"phases": {"a": "masing"}}', "Did you mean 'massing'"),
        ('{"required": [["a", "b"]], "forbidden": [["a", "b"]]}', "required, but is forbidden"),
        ('{"required": [["a", "b"]], "tiers": [["b"], ["a"]]}', "back to tier 1"),
        ('{"required": [["a", "b"], ["b", "a"]]}', "cycle"),
        ("[]", "not knowledge"),
    ],
)
def test_a_faulty_file_is_refused_with_the_reason(tmp_path, text, message):
    (tmp_path / "k.json").write_text(text, encoding="utf-8")
    with pytest.raises(BadInput, match=message):
        Knowledge.read(tmp_path / "k.json")


def test_violations_are_listed():
    graph = Graph([("Colour", "Volume"), ("Load", "Höhe")])
    assert KNOWN.violations(graph) == [
        "Höhe -> Volume is required, but is not in the graph.",
        "Colour -> Volume is forbidden.",
        "Load -> Höhe runs from tier 3 back to tier 1.",
    ]
    assert not KNOWN.violations(Graph([("Höhe", "Volume"), ("Other", "Höhe")]))


def test_columns_match_by_spelling_alias_or_mapping():
    applied, notes = KNOWN.applied_to(["HÖHE [m]", "V", "Heating Demand (kWh)", "Age"], {"V": "Volume"})
    assert applied.required == (("HÖHE [m]", "V"),)
    assert applied.tiers == (("HÖHE [m]",), ("V",), ("Heating Demand (kWh)",))
    assert "says nothing of Age" in " ".join(notes)
    assert "No column matches Colour" in " ".join(notes)
    assert not KNOWN.applied_to(["Höhe", "Volume"], {"Volume": ""})[0].required
    with pytest.raises(BadInput, match="Did you mean 'Volume'"):
        KNOWN.applied_to(["V"], {"V": "Volum"})


def test_building_physics_matches_common_headers_and_leaves_doubtful_ones():
    doubtful = ["Area", "X1", "Heating Season", "Floor"]
    applied, _ = building_physics().applied_to(
        ["u-Value (Wall)", "WWR (South)", "Volume [m³]", "Heating Load", "Heating COP", "Cooling[kWh]", *doubtful]
    )
    assert ("u-Value (Wall)", "Heating Load") in applied.required
    assert applied.allows("Volume [m³]", "Heating Load")
    assert not applied.allows("Heating Load", "Volume [m³]")
    assert not applied.allows("WWR (South)", "Volume [m³]")
    assert not applied.allows("Cooling[kWh]", "Heating Load")
    assert not set(doubtful) & set(applied.names)


def test_building_physics_allows_every_edge_of_the_starter(starter):
    applied, _ = building_physics().applied_to(starter.variables)
    assert len(applied.names) > 30
    assert [edge for edge in starter.named_graph.edges if not applied.allows(*edge)] == []
