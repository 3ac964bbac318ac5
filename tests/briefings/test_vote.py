from itertools import permutations

import pytest

from briefings.vote import JudgeRun, is_borderline, judge_passes, outcome_of
from debate.decisions.rulebook import Ruling

PASSED = Ruling("strong", "bullish", False, (), True, ("three_strong", "pass_strong"))
STOPPED = Ruling("none", "", False, (), False, ("no_majority", "stop_nothing_new"))
ERROR = JudgeRun(error="It timed out.")


def run(score):
    return JudgeRun("judge", 1.0, score, 1.0)


@pytest.mark.parametrize(
    ("score", "rerun"), [(0.0, False), (0.599, False), (0.6, True), (0.7, True), (0.8, True), (0.801, False)]
)
def test_only_borderline_scores_are_rerun(score, rerun):
    assert is_borderline(run(score)) is rerun


@pytest.mark.parametrize("scores", list(permutations((0.5, 0.9, 1.0))))
def test_the_lowest_of_the_three_scores_counts(scores):
    assert JudgeRun("judge", *scores).score == 0.5


@pytest.mark.parametrize(
    ("runs", "passes"),
    [
        ([run(0.81)], True),
        ([run(0.59)], False),
        ([run(0.6), run(0.7), run(0.7), run(0.0)], True),
        ([run(0.8), run(0.699), run(0.699), run(1.0)], False),
        ([run(0.8), run(0.9), run(0.9), ERROR], True),
        ([run(0.8), run(0.9), ERROR, ERROR], False),
        ([ERROR], False),
    ],
)
def test_the_majority_of_the_reruns_decides(runs, passes):
    assert judge_passes(runs) is passes


@pytest.mark.parametrize(
    ("ruling", "runs", "outcome"),
    [
        (PASSED, [run(0.9)], "briefed"),
        (PASSED, [run(0.3)], "held_back"),
        (PASSED, [run(0.7), ERROR, ERROR, run(0.9)], "held_back"),
        (PASSED, [ERROR], "unjudged"),
        (PASSED, [], "unjudged"),
        (STOPPED, [], "quiet"),
    ],
)
def test_each_way_of_not_being_told_has_its_own_name(ruling, runs, outcome):
    assert outcome_of(ruling, runs)[0] == outcome


def test_a_debate_with_a_failed_check_behind_it_is_not_quiet():
    assert outcome_of(STOPPED, [], failed_checks=["Filings: down."]) == ("not_checked", "Filings: down.")
