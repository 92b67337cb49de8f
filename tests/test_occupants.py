"""Augmenting Hunt's curve with an experiment, and closing the loop."""

import re
import runpy

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from pytest import approx

from causal_engine import BadInput, Graph, NotIdentifiable, Occupants
from causal_engine.occupants import synthetic
from causal_engine.occupants.curves import CURVES
from causal_engine.occupants.experiment import read_target

EVENTS = synthetic.experiment()
AWAY = {"occupancy": "vacant", "leaving": "long"}


def chances(occupants, events):
    return [occupants.probability(row.pop("illuminance"), row) for row in events.iloc[:, :4].to_dict("records")]


def test_hunt_gives_the_published_values():
    lux = np.array([6, 10, 50, 100, 200, 500, 660])
    assert CURVES["hunt"](lux) == approx([1, 0.984, 0.628, 0.320, 0.111, 0.011, 0], abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_error_against_the_truth_is_halved_on_new_events(seed):
    occupants = Occupants.from_table(synthetic.experiment(seed=seed), target=synthetic.field_target(seed))
    new = synthetic.experiment(300, [seed, 2])
    true, hunt = synthetic.in_context(new), CURVES["hunt"](new["illuminance"].to_numpy())
    assert np.abs(chances(occupants, new) - true).mean() < np.abs(hunt - true).mean() / 2
    assert occupants.report.augmented_error < occupants.report.published_error


def test_many_events_give_the_truth_and_its_ranking():
    occupants = Occupants.from_table(synthetic.experiment(5000), pilot=synthetic.PILOT)
    assert chances(occupants, EVENTS) == approx(synthetic.in_context(EVENTS), abs=0.07)
    review = occupants.report.review
    assert sorted(review.edits) == ["add leaving -> lights_on", "add outdoor_light -> illuminance"]
    assert ("leaving", "lights_on") in Graph.from_dagitty(review.graph).edges and not review.unsupported
    for factor in review.ranking:
        before, after = (
            synthetic.in_context(synthetic.experiment(10000, fixed={factor.name: side.level})).mean()
            for side in factor.effect.overlap
        )
        assert factor.effect.doubly_robust.effect == approx(after - before, abs=0.04)
    sizes = [abs(factor.effect.doubly_robust.effect) for factor in review.ranking]
    assert sizes == sorted(sizes, reverse=True)


def test_a_misleading_target_is_left_out_unless_it_is_trusted():
    target = {lux: float(CURVES["hunt"](3 * lux)) for lux in synthetic.LUX}
    doubted = Occupants.from_table(EVENTS, target=target)
    assert doubted.report.trust == 0 and "left out" in str(doubted)
    assert doubted.probability(100, AWAY) == Occupants.from_table(EVENTS).probability(100, AWAY)
    trusted = Occupants.from_table(EVENTS, target=target, trust=1e5)
    assert [point.augmented for point in trusted.report.points] == approx(list(target.values()), abs=0.04)


def test_a_table_as_a_lab_saves_it(tmp_path):
    names = {"illuminance": "Work plane illuminance [lx]", "lights_on": "Choice", "outdoor_light": "Outdoor lux"}
    saved = EVENTS.replace({"yes": "Switch on", "no": "Leave off"}).rename(columns=names)
    saved.insert(0, "Participant", np.arange(180) % 5 + 1)
    saved.to_csv(tmp_path / "évents.csv", sep=";", index=False, encoding="cp1252")
    (tmp_path / "target.csv").write_text("Lux;Lights on\n50;75%\n100;56,5%\n500;15%\n", encoding="utf-8-sig")
    read = Occupants.from_table(tmp_path / "évents.csv", "choice", target=tmp_path / "target.csv")
    plain = Occupants.from_table(EVENTS, target={50: 0.75, 100: 0.565, 500: 0.15})
    assert read.probability("80 lux", AWAY) == approx(plain.probability(80, AWAY))
    assert "Participant is not taken as context" in str(read) and "Delete" not in str(read)


def test_rows_without_their_lux_are_set_aside_and_named(tmp_path):
    header, first, *rest = EVENTS.to_csv(index=False).splitlines()
    (tmp_path / "events.csv").write_text("\n".join([header, re.sub(r"\d+", "n/a", first), *rest]), encoding="utf-8")
    (tmp_path / "target.csv").write_text("lux,share\n,1\n20,0.9\n50,0.8\n90,0.6\n500,0.1\n", encoding="utf-8")
    report = Occupants.from_table(tmp_path / "events.csv", target=tmp_path / "target.csv").report
    assert (report.events, len(report.points)) == (179, 4) and report.notes[-1].startswith("In the target: ")


def test_a_number_is_banded_and_what_follows_the_choice_is_no_context():
    random = np.random.default_rng(0)
    events = EVENTS.assign(
        warmth=random.normal(22, 2, 180), pleased=EVENTS["lights_on"].where(EVENTS.index % 4 > 0, "no")
    )
    events["blinds"] = np.where(events["illuminance"] * random.random(180) > 80, "down", "up")
    pilot = "dag { {illuminance occupancy leaving warmth} -> lights_on -> pleased  illuminance -> blinds }"
    occupants = Occupants.from_table(events, "lights_on", pilot=pilot, ignore=["outdoor_light"])
    assert {factor.name for factor in occupants.report.review.ranking} == {"occupancy", "leaving", "warmth"}
    assert "warmth is taken in bands" in str(occupants) and "warmth -> lights_on" in occupants.report.review.unsupported


def test_a_factor_that_the_pilot_forgot_is_tested_too():
    occupants = Occupants.from_table(synthetic.experiment(600), pilot="dag { {Illuminance Occupancy} -> Lights_On }")
    assert {"add leaving -> lights_on", "add outdoor_light -> illuminance"} <= set(occupants.report.review.edits)
    assert "no edges: leaving and outdoor_light" in str(occupants)


def test_a_target_in_per_cent_or_only_headed_so():
    for shares in ([75, 15], [0.75, 0.15]):
        target = pd.DataFrame({"Lux": [50, 500], "Lit [%]": shares})
        assert read_target(target).shares == approx([0.75, 0.15])


def test_a_confounded_factor_is_the_one_to_vary_and_stays_out_of_a_building(starter):
    pilot = "dag { {illuminance occupancy leaving outdoor_light} -> lights_on  leaving <-> lights_on }"
    occupants = Occupants.from_table(EVENTS, pilot=pilot)
    review = occupants.report.review
    assert (review.vary_next, review.ranking[-1].name, review.ranking[-1].effect) == ("leaving", "leaving", None)
    with pytest.raises(NotIdentifiable, match="shares a cause with leaving"):
        starter.with_occupants(occupants)


def test_two_factors_that_the_design_tied_are_not_told_apart():
    events = synthetic.experiment(400)
    events["leaving"] = events["leaving"].where(events["occupancy"] == "vacant", "none").replace("short", "long")
    review = Occupants.from_table(events, inputs=["occupancy", "leaving"]).report.review
    assert "add occupancy <-> leaving" in review.edits
    assert all("no overlap" in factor.refusal for factor in review.ranking[1:])


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (EVENTS[:20], {}, "only 20 rows"),
        (EVENTS[["illuminance", "lights_on"]], {}, "no column describes it"),
        (EVENTS.rename(columns={"illuminance": "E"}), {}, "Name it as the illuminance"),
        (EVENTS.rename(columns={"illuminance": "Illuminance (fc)"}), {}, "not a number in lux"),
        (EVENTS.replace({"yes": "A", "no": "B"}), {}, "whether 'A' or 'B' means"),
        (EVENTS, {"on": "no"}, "the brighter the desk"),
        (EVENTS, {"context": ["leavng"]}, "Did you mean 'leaving'"),
        (EVENTS.assign(illuminance=100), {"illuminance": "illuminance"}, "the same in every run"),
        (EVENTS, {"pilot": "dag { occupancy -> lights_on }"}, "illuminance must be a cause"),
        (EVENTS, {"pilot": "dag { iluminance -> lights_on }"}, "Did you mean 'illuminance'"),
        (EVENTS, {"curve": "hunts"}, "Did you mean 'hunt'"),
        (EVENTS, {"target": {100: 56}}, "from 0 to 1"),
        (EVENTS, {"target": pd.DataFrame({"lux": [50, 200]})}, "Give two of numbers"),
        (EVENTS, {"trust": 100}, "no target"),
    ],
)
def test_bad_input_is_named(table, options, words):
    with pytest.raises(BadInput, match=words):
        Occupants.from_table(table, **options)


def test_the_example(capsys):
    runpy.run_path(str(ROOT / "examples" / "occupants.py"))
    printed = capsys.readouterr().out
    assert "synthetic" in printed and "add leaving -> lights_on" in printed and "switched by people" in printed
