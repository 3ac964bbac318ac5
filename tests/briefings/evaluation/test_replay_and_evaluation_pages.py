"""The pages of a briefing's replay and of past evaluations."""

import pytest

from audit.models import ModelCall
from briefings.models import Briefing, Evaluation
from debate.models import Opinion
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results


@pytest.fixture
def page(owner_client):
    return lambda address: owner_client.get(address).content.decode()


def test_a_replay_shows_sameness_a_what_if_and_an_alteration(page):
    hold_with_results()
    run_json("brief")
    address = f"/briefings/{Briefing.objects.get().pk}/replay/"
    assert address in page(Briefing.objects.get().get_absolute_url())
    assert "Identical:" in page(address)
    assert "<ins>risk: It was left out of this replay.</ins>" in page(f"{address}?without=risk")
    assert "less than or equal to 1" in page(f"{address}?pass_mark=70")
    assert "not one of the available choices" in page(f"{address}?model=claude-opus-5-5")
    assert not ModelCall.objects.exists()

    Opinion.objects.filter(persona="bull").update(stance="<b>bearish</b>")
    assert "<del>bull: &lt;b&gt;bearish" in page(address)


def test_past_evaluations_are_listed_and_shown(page):
    assert "No evaluation yet" in page("/evaluations/")
    run_json("eval", "beat-and-raise", "costly-acquisition")
    assert "right on 1 of 2 days, 0 false alarms" in page("/evaluations/")
    shown = page(Evaluation.objects.get().get_absolute_url())
    for words in (
        "model-labelled",
        "costly-acquisition",
        "Quillmarrow Instruments Inc. (ZZQM)",
        "1/2",
    ):
        assert words in shown


@pytest.mark.parametrize("address", ["/evaluations/", "/evaluations/1/", "/briefings/1/replay/"])
def test_they_need_a_login(client, address):
    assert client.get(address).url.startswith("/login/")
