from datetime import date, timedelta

import pytest

from briefings.scorecard.spans import Span
from briefings.scorecard.tally import Bet, tally, wilson


def bet(excess, direction="bullish", *, ticker="ACME", day=0, bell="close"):
    start = date(2025, 9, 1) + timedelta(days=day)
    span = Span(5, "scored", start=start, bell=bell, end=start + timedelta(days=7), excess_pct=excess)
    return Bet(ticker, direction, span)


@pytest.mark.parametrize(
    ("hits", "count", "interval"),
    [(0, 10, (0, 0.2775)), (10, 10, (0.7225, 1)), (5, 10, (0.2366, 0.7634)), (81, 263, (0.2553, 0.3662))],
)
def test_the_interval_is_wilsons(hits, count, interval):
    assert wilson(hits, count) == pytest.approx(interval, abs=1e-4)


def test_a_bearish_call_gains_when_the_stock_trails_and_a_tie_is_no_hit():
    bets = [bet(-6, "bearish", ticker="A"), bet(2, "bearish", ticker="B"), bet(4, ticker="C"), bet(0)]
    result = tally(bets, 5)
    assert (result.hits, result.counted, result.mean_gain_pct) == (2, 4, 2)


def test_calls_that_overlap_on_one_stock_count_once():
    result = tally([bet(-1), bet(9, day=1), bet(9, day=7, bell="open"), bet(3, day=7), bet(9, day=13)], 5)
    assert (result.hits, result.counted, result.overlapping, result.mean_gain_pct) == (1, 2, 3, 1)


def test_what_has_no_score_is_counted_as_such():
    result = tally(
        [Bet("A", "bullish", Span(5, status)) for status in ("waiting", "unscored", "unscored")], 5
    )
    assert (result.counted, result.waiting, result.unscored, result.hit_rate) == (0, 1, 2, None)


@pytest.mark.parametrize(
    ("hits", "count", "reading"),
    [
        (29, 29, "too few to tell"),
        (20, 30, "no different from a coin toss"),
        (21, 30, "better than a coin toss"),
        (9, 30, "worse than a coin toss"),
    ],
)
def test_it_claims_no_more_than_the_sample_shows(hits, count, reading):
    assert tally([bet(1 if n < hits else -1, ticker=str(n)) for n in range(count)], 5).reading == reading
