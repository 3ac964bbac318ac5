"""The tuning half only: a floor on the held-out half would steer the code."""

from benchmarks.claim_check import measure

FLOORS = {
    "true sentence stands": 0.99,
    "small change struck": 0.98,
    "large change struck": 0.98,
    "scale word struck": 0.95,
    "direction struck": 0.95,
    "FinDVer supported stands": 0.92,
    "TAT-QA result stands": 0.92,
    "TAT-QA wrong result struck": 0.95,
    "results: true claim stands": 0.99,
    "results: true claim undoubted": 0.95,
    "results: twin named": 0.65,
    "events: true claim stands": 0.99,
    "events: true claim undoubted": 0.85,
    "events: twin named": 0.7,
}


def test_the_rates_hold(samples):
    outcomes = measure(samples, "tuning")
    for prefix, floor in FLOORS.items():
        names = [name for name in outcomes if name.startswith(prefix)]
        assert names
        for name in names:
            assert len(outcomes[name]) >= 40, name
            assert sum(outcomes[name]) / len(outcomes[name]) >= floor, name
