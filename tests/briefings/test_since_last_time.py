from datetime import timedelta
from functools import partial

from briefings.models import Briefing
from finagent.management.base import moment
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results, publish
from tests.support.panel import claim, items_in, opinion, scores

MONDAY = moment("2026-03-02T08:00")


def sections_on(day):
    run_json("brief", "--as-of", (MONDAY + timedelta(days=day)).isoformat())
    composition = Briefing.objects.latest("id").composition()
    return {section.title: [line.text for line in section.lines] for section in composition.sections}


def file_8k(company, day, item):
    at = MONDAY + timedelta(days=day, hours=-1)
    publish(company, f"A report under item {item}.", at, "filing", form="8-K", items=(item,))


def test_a_briefing_opens_with_what_is_new_and_says_why_the_call_changed(panel):
    company = hold_with_results(at=MONDAY)
    assert next(iter(sections_on(0))) == "What is new"

    file_8k(company, 1, "2.01")
    panel.roles["judge"] = scores(0.2)
    assert sections_on(1)["Against last time"] == ["The call is the same as on Mar 2: strong bullish."]

    file_8k(company, 2, "2.06")
    panel.roles.update(dict.fromkeys(("bear", "market", "risk"), partial(opinion, stance="bearish")))
    sections = sections_on(2)
    assert next(iter(sections.items())) == (
        "New since you were last told, on Mar 2",
        [
            "Acme Sensors Inc. filed an 8-K reporting a material impairment. “A report under item 2.06.”",
            "Not pushed on Mar 3: Acme Sensors Inc. filed an 8-K reporting an acquisition or disposal.",
        ],
    )
    change, reason = sections["Against last time"]
    assert change.startswith(
        "The call changed from strong bullish on Mar 2 to strong bearish. Who moved: bear"
    )
    turned = Briefing.objects.latest("id").debate.opinions.filter(stance="bearish")
    assert reason in [opinion.claims[0]["text"] for opinion in turned]


def test_a_veto_on_the_same_ground_is_told_once(panel):
    def veto(asked):
        item_id = next(item_id for item_id, text in items_in(asked).items() if "Tariffs" in text)
        return opinion(
            asked, veto=True, claims=[claim("Tariffs added $9 million.", item_id, leans="bearish")]
        )

    company = hold_with_results(at=MONDAY)
    panel.roles["risk"] = veto
    assert "Risk's veto" in sections_on(0)
    file_8k(company, 1, "2.06")
    assert sections_on(1).keys() & {"Risk's veto", "Risk's veto, unchanged"} == {"Risk's veto, unchanged"}
