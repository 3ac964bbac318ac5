"""A briefing's page and its card on Today gain what the story brings later. Its judged text does not."""

from briefings.models import Briefing
from finagent.management.base import moment
from tests.support.commands import run_json
from tests.support.holdings import publish
from tests.support.pages import parsed, words
from tests.support.weeks import START, hold_through, tick

RELEASE = """Acme Works reports fourth quarter results.
Revenue for the fourth quarter rose 18% to $412 million."""
CALL = """Acme Works fourth quarter 2025 earnings call
Revenue for the fourth quarter rose 18% to $412 million.
For the first quarter of 2026, we expect revenue of $430 million to $440 million."""


def test_the_call_its_guidance_and_the_reaction_arrive_after_the_debate(
    panel, ntfy, clock, owner_client, settings
):
    settings.FINAGENT_SLOT_MODELS = {**settings.FINAGENT_SLOT_MODELS, "reader": ["rules"]}
    clock(START)
    company = hold_through("2026-03-06", moves={"2026-03-03": -0.8, "2026-03-04": 0.5})
    publish(company, RELEASE, moment("2026-03-02T16:30"), "release")
    clock("2026-03-02T16:45")
    run_json("brief")
    briefing = Briefing.objects.get()
    assert "No price since the news is known yet." in briefing.text
    assert not parsed(owner_client.get("/")).css(".later")

    title = CALL.splitlines()[0]
    call = publish(company, CALL, moment("2026-03-02T18:00"), "transcript", title=title)
    for when in ("2026-03-03T07:00", "2026-03-04T07:00", "2026-03-05T07:00"):
        tick(clock, when)

    today, page = owner_client.get("/"), owner_client.get(briefing.get_absolute_url())
    for later in (words(today, "article .later"), words(page, "#later + ul")):
        assert "Held its earnings call." in later and "$430 million to $440 million" in later
        assert "ACME fell 0.8% on Mar 3" in later and "Mar 4" not in later
    assert parsed(page).css_first(".later a").attributes["href"] == f"/documents/{call.pk}/"
    assert "Later: price −0.8% on Mar 3" in words(page, ".glance")
    stored = Briefing.objects.get()
    assert (stored.text, stored.content) == (briefing.text, briefing.content)
    assert run_json("replay", briefing.debate_id)["identical"]


def test_what_the_debate_saw_is_not_told_again_as_later(panel, clock, owner_client):
    clock(START)
    company = hold_through("2026-03-06", moves={"2026-03-03": -0.8})
    publish(company, RELEASE, moment("2026-03-02T16:30"), "release")
    tick(clock, "2026-03-04T07:00")
    clock("2026-03-06T07:00")
    page = owner_client.get(Briefing.objects.get().get_absolute_url())
    assert "ACME fell 0.8% on Mar 3" in words(page) and not parsed(page).css(".later")
