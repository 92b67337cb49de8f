"""Switching habits as a node of a building study, through every interface."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import DESIGN, ENVELOPE
from pytest import approx
from simulation_fixtures import SHED
from test_cli import katydid
from test_components import solve  # noqa: F401

from causal_engine import BadInput, Design, Occupants, Study
from causal_engine.building.scope import USUAL_SIZE, Scope, form_of
from causal_engine.building.starter import climate_from
from causal_engine.occupants import synthetic
from katydid_gh.client import ClientError, Upload

pytest_plugins = ["simulation_fixtures"]

GLAZING = {"wwr_north": (0.1, 0.7)}
CONTEXT = {"occupancy": "occupied", "leaving": "short", "outdoor_light": "normal"}
MIX = {"leaving": {"long": 0.1}}


@pytest.fixture(scope="module")
def occupants():
    return Occupants.from_table(synthetic.experiment())


@pytest.fixture(scope="module")
def study(starter, occupants):
    return starter.with_occupants(occupants, MIX)


@pytest.mark.parametrize(("site", "glazing"), [("chicago", (0.1, 0.7)), ("phoenix", (0, 0.3))])
def test_the_share_is_the_mean_of_every_office_hour(study, occupants, site, glazing):
    change = {f"wwr_{side}": glazing for side in ("north", "east", "south", "west")}
    answer = study.at(site).whatif(change, DESIGN | CONTEXT, outcomes=["lights_on", "daylight_factor"])
    skies, hours = np.unique(climate_from(site).weather.diffuse.reshape(365, 24)[:, 8:18], return_counts=True)
    for side in ("before", "after"):
        desks = 120 * skies * 0.3 * getattr(answer["daylight_factor"], side) / 100
        by_hour = np.average([occupants.probability(lux, CONTEXT) for lux in desks.tolist()], weights=hours)
        assert getattr(answer["lights_on"], side) == approx(by_hour, abs=0.003)
    assert answer["lights_on"].low < answer["lights_on"].effect < answer["lights_on"].high < 0
    assert answer["lights_on"].per_area is None


def test_the_loads_are_the_starters_with_that_lighting(starter, study):
    outcomes = ["heating", "cooling", "electricity", "lights_on"]
    answer = study.whatif(GLAZING, DESIGN, outcomes=outcomes)
    # Lights are scheduled for 50 hours of the week's 168, and a twentieth of them never go off.
    used = [
        (0.05 + 0.95 * 50 / 168 * on) / (0.05 + 0.95 * 50 / 168)
        for on in (answer["lights_on"].before, answer["lights_on"].after)
    ]
    gains = {"lighting_gain": [DESIGN["lighting_gain"] * share for share in used]}
    plain = starter.whatif(GLAZING | gains, DESIGN, outcomes=outcomes[:3])
    for name in outcomes[:3]:
        assert (answer[name].before, answer[name].effect) == approx((plain[name].before, plain[name].effect), rel=1e-4)
        assert sum(path.effect for path in answer[name].paths) == approx(answer[name].effect)
    path = next(path for path in answer["cooling"].paths if path.via == ["internal_gain"])
    assert path.effect < 0 and {"daylight_factor", "lights_on", "mean_lighting"} <= set(path.through)
    assert "10% long" in " ".join(answer.assumptions)


def test_the_context_is_an_input_and_the_mix_is_its_mean(study):
    def lit(**context):
        return study.whatif(GLAZING, DESIGN | context, outcomes=["lights_on"])["lights_on"].before

    counts = synthetic.experiment()["leaving"].value_counts().drop("long")
    shares = {"long": 0.1, **(0.9 * counts / counts.sum())}
    assert lit() == approx(sum(share * lit(leaving=level) for level, share in shares.items()))
    effect = study.whatif({"leaving": ("none", "long")}, DESIGN, outcomes=["electricity"])["electricity"]
    assert effect.low < effect.effect < effect.high < 0


def test_every_kind_of_question_is_answered(study, l_shape):
    held = study.whatif(GLAZING, hold=["lights_on"], massing=l_shape)["cooling"]
    assert held.effect > study.whatif(GLAZING, massing=l_shape)["cooling"].effect
    surveyed = study.whatif(GLAZING | {"wwr_north": 0.7}, DESIGN | {"lights_on": 0.9}, outcomes=["lights_on"])
    assert surveyed["lights_on"].before == approx(0.9) and surveyed["lights_on"].after < 0.9
    assert "light_transmittance" in [lever.change.name for lever in study.levers().levers]
    pair = Design(DESIGN), Design(DESIGN | {"leaving": "long"})
    predicted = study.predict(pd.DataFrame([DESIGN | {"leaving": "long"}]))["cooling"][0]
    assert study.compare(*pair)["cooling"].after == approx(predicted)
    housing = study.whatif({"use": ("office", "housing")}, DESIGN, outcomes=["lights_on"])["lights_on"]
    assert housing.after > housing.before  # its lights are scheduled for the evening


def test_edits_before_and_after_keep_the_occupants(starter, occupants, study):
    edited = starter.edit("total = heating + cooling").with_occupants(occupants, MIX).edit("off = 1 - lights_on")
    answer = edited.whatif(GLAZING, DESIGN, outcomes=["off", "lights_on", "total"])
    assert answer["off"].effect == approx(-answer["lights_on"].effect)
    undone = edited.undo().undo()
    assert "total" not in undone.variables
    assert undone.whatif(GLAZING, DESIGN)["cooling"].effect == approx(study.whatif(GLAZING, DESIGN)["cooling"].effect)
    with pytest.raises(BadInput, match="occupants already"):
        study.with_occupants(occupants)


def test_a_study_of_a_table_and_a_bad_mix_are_refused(starter, shed_study, occupants):
    with pytest.raises(BadInput, match="no lighting"):
        shed_study.with_occupants(occupants)
    with pytest.raises(BadInput, match=r"add up to 1\.3"):
        starter.with_occupants(occupants, {"leaving": {"long": 0.6, "short": 0.7}})


def test_what_no_run_could_show_is_refused(study):
    with pytest.raises(BadInput, match="runs do not record the occupants"):
        study.second_opinion(GLAZING)
    with pytest.raises(BadInput, match="no building has this lights_on"):
        study.verify(GLAZING, DESIGN, hold=["lights_on"])
    with pytest.raises(BadInput, match="does not settle a design"):
        study.verify(GLAZING, DESIGN | {"lights_on": 0.95})


def test_codes_and_awkward_names_become_inputs(starter, study):
    events = synthetic.experiment()
    events["occupancy"] = 1 * (events["occupancy"] == "occupied")
    coded = Occupants.from_table(events.rename(columns={"occupancy": "Présent (0/1)?", "outdoor_light": "Use"}))
    own = starter.with_occupants(coded, MIX)
    effect = own.whatif({"présent_0_1": (0, 1)}, {"occupant_use": "dark"})["cooling"].effect
    plain = study.whatif({"occupancy": ("vacant", "occupied")}, {"outdoor_light": "dark"})["cooling"].effect
    assert effect == approx(plain)


def test_energyplus_gets_the_lighting_that_the_habits_leave(study, journal):
    given = ENVELOPE | {"light_transmittance": 0.5}
    checked = study.verify({"leaving": ("none", "long")}, given, massing=SHED, outcomes=["cooling", "mean_lighting"])
    gains = sorted(simulation.design["lighting_gain"] for simulation in checked.simulations)
    assert gains[0] / gains[1] == approx(checked["mean_lighting"].after / checked["mean_lighting"].before, rel=1e-4)
    estimate = study.whatif({"leaving": ("none", "long")}, given, massing=SHED)["cooling"]
    assert checked["cooling"].effect == approx(estimate.effect, rel=0.25)
    designs = study.design_space({"wwr_south": (0.1, 0.9)}, ENVELOPE, SHED).designs(4, "sobol", 0)
    lighting = [design["lighting_gain"] for _, design in sorted(designs, key=lambda entry: entry[1]["wwr_south"])]
    assert ENVELOPE["lighting_gain"] > lighting[0] > lighting[1] > lighting[2] > lighting[3]


def test_runs_surround_a_question_by_the_lighting_that_was_simulated(study):
    def refined_at(lighting):
        """As by runs of the design at one lighting gain. Refining for real is too slow here."""
        site, facts = study._contents.site, study._site.defaults_in((0, 2), {})
        spans = {"lighting_gain": (lighting, lighting), "u_wall": (0.1, 0.4)} | {
            name: (DESIGN[name],) * 2 for name in USUAL_SIZE
        }
        forms, runs = np.array([form_of(facts)] * 2), {"peaks": np.zeros(16)}
        scope = Scope(study._site.climate.identity, 0, forms, spans, study.model.ranges, site["weights"], {}, runs)
        return Study(replace(study._contents, site=site | {"refinements": (vars(scope),)}))

    def is_surrounded(lighting, **more):
        said = refined_at(lighting).whatif({"u_wall": (0.2, 0.3)}, DESIGN | more).assumptions
        return "Refined by 16 EnergyPlus runs of this building." in said

    simulated = study.design_space({"u_wall": (0.1, 0.4)}, DESIGN).designs(1)[0][1]["lighting_gain"]
    assert is_surrounded(simulated)
    assert not is_surrounded(DESIGN["lighting_gain"]) and not is_surrounded(simulated, leaving="long")


def test_the_command_writes_a_study_for_the_components(study, solve, tmp_path):
    synthetic.experiment().to_csv(tmp_path / "events.csv", index=False)
    file = tmp_path / "lit.katydid"
    done = katydid("occupants", tmp_path / "events.csv", "--mix", "leaving.long=10%", "-o", file, "--json")
    assert json.loads(done.stdout)["report"]["events"] == 180
    opened = solve("study", file=str(file), weather="denver")
    assert "leaving" in opened["variables"] and "lights_on" in opened["outcomes"]
    given = solve("set", name="occupancy", value="occupied")["given"]
    wired = {"study": opened["study"], "given": given, "outcomes": ["cooling", "lights_on"]}
    reply = solve("what_if", lever="wwr_north", before=0.1, after=0.7, **wired)
    answer = study.at("denver").whatif(GLAZING, {"occupancy": "occupied"}, outcomes=wired["outcomes"])
    assert reply["effect"] == approx([answer[name].effect for name in wired["outcomes"]])


def test_the_component_gives_a_building_its_occupants(study, solve, tmp_path):
    synthetic.experiment().to_csv(tmp_path / "events.csv", index=False)
    denver = solve("study", weather="denver")["study"]
    lit = solve("occupants", study=denver, events=str(tmp_path / "events.csv"), mix="leaving.long=0.1")
    reply = solve("what_if", study=lit["study"], lever="wwr_north", before=0.1, after=0.7, outcomes=["lights_on"])
    assert reply["effect"] == approx([study.at("denver").whatif(GLAZING, outcomes=["lights_on"])["lights_on"].effect])
    assert "leaving" in " ".join(lit["report"])


def test_the_server_learns_and_keeps_one(study, client, tmp_path):
    synthetic.experiment().to_csv(tmp_path / "events.csv", index=False)
    (tmp_path / "target.csv").write_text("lux,share\n10,0.01\n500,0.99\n", encoding="utf-8")
    table, target = (Upload.table(tmp_path / f"{name}.csv") for name in ("events", "target"))
    client.send(table)  # so that only the target is missing
    reply = client.ask("starter", "occupants", table=table, target=target, mix=MIX, save_as="lit")
    assert (reply["name"], reply["report"]["trust"]) == ("lit", 0)
    effect = study.whatif(GLAZING)["cooling"].effect
    assert client.whatif(GLAZING, "lit")["outcomes"]["cooling"]["effect"] == approx(effect)
    with pytest.raises(ClientError, match="Choose another name"):
        client.ask("starter", "occupants", table=table, save_as="lit")
