"""From a light-switching experiment to a building's loads. The experiment is synthetic: no person took part."""

from causal_engine import Occupants, Study
from causal_engine.occupants import synthetic

events = synthetic.experiment()
print(f"A synthetic experiment of {len(events)} events:", events.head(), "", sep="\n")

occupants = Occupants.from_table(events, pilot=synthetic.PILOT, target=synthetic.field_target())
print(occupants, "", sep="\n")

largest = occupants.report.review.ranking[0]
print(largest.effect, "", sep="\n")

for leaving in ("none", "long"):
    chance = occupants.probability(200, {"occupancy": "occupied", "leaving": leaving})
    print(f"At 200 lux in an occupied room, with leaving {leaving}, the lights are on {chance:.0%} of the time.")

starter = Study.starter()
mix = {"occupancy": {"occupied": 0.8}, "leaving": {"long": 0.1}}
change, outcomes = {"wwr_north": (0.2, 0.6)}, ["heating", "cooling", "electricity"]
for title, study in (("on a schedule", starter), ("switched by people", starter.with_occupants(occupants, mix))):
    answer = study.whatif(change, {"floors": 3, "footprint_area": 400}, outcomes=outcomes)
    print(f"\nMore north glazing, with the lights {title}:")
    for effect in map(answer.__getitem__, outcomes):
        lighting = sum(path.effect for path in effect.paths if path.via in (["mean_lighting"], ["internal_gain"]))
        print(
            f"  {effect.label}: {effect.effect:+,.0f} {effect.unit} ({effect.low:+,.0f} to {effect.high:+,.0f}), "
            f"of which {lighting:+,.0f} straight from the lights"
        )
