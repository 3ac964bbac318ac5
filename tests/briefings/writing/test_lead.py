"""What a briefing says first: the event with its subject and figures, guidance, and the price's reaction."""

from datetime import timedelta

import pytest

from briefings.notifications.push_text import push_text
from research.financials.figure import Basis
from tests.briefings.writing.pools import CALLED, RELEASED, TODAY, briefing_of, fact, lines_of, quote, result
from tests.debate.decisions.deals import event

HEADLINE = "ACME reported quarterly revenue of $412 million, up 18.0%, and diluted EPS of $0.62."
FIGURES = (result("revenue", "412e6", "349.1e6"), result("eps", "0.62"))
ROSE = "ACME rose 6.1% on 2026-04-30, while SPY fell 0.7%."
MOVE = f"{ROSE} The move was all its own."
TOMORROW = TODAY + timedelta(days=1)


def test_a_lock_screen_shows_the_results_the_reaction_and_the_call():
    briefing = briefing_of(
        fact("price.move", MOVE, core=ROSE),
        fact("event.earnings", RELEASED),
        fact("results.headline", HEADLINE, figures=FIGURES),
        fact(
            "results.adjusted",
            "In the quarter ended 2026-03-31, ACME's adjusted EPS was $0.70. Its EBITDA rose.",
            figures=(result("eps", "0.70", basis=Basis.ADJUSTED),),
        ),
        fact(
            "results.guidance",
            "ACME's guidance for revenue growth in 2026 is about 9%.",
            0.9,
            figures=(result("revenue_growth", 9),),
        ),
        fact(
            "results.guidance_change",
            "ACME's guidance for revenue in 2026 was raised to $1.65 billion.",
            figures=(result("revenue", "1.65e9"),),
        ),
        fact("price.move_size", "That is 10.4 standard deviations, judged by its previous 60 trading days."),
        events=[MOVE, RELEASED],
    )
    _, body = push_text("ACME", "", briefing)
    assert briefing.headline == "Acme Sensors, Inc. (ACME): no clear call"
    assert body.splitlines() == [
        "Acme Sensors reported quarterly revenue of $412 million, up 18.0%, and diluted EPS of $0.62.",
        "ACME rose 6.1% on Apr 30, while SPY fell 0.7%.",
        "Results: Adjusted EPS was $0.70.",
        "Guidance: ACME's guidance for revenue in 2026 was raised to $1.65 billion.",
        "Forecast for the next three months: 5 of 5 analysts expect it to match SPY.",
        "Watch: Next results: around Jul 30, going by the last ones.",
    ]
    assert len(lines_of(briefing, "guidance")) == 1
    assert briefing.text.startswith("Acme Sensors reported") and "deviations" not in briefing.text


@pytest.mark.parametrize(
    "segments",
    [
        quote("Revenues increased by 28%.", materiality=0.95),
        quote("Revenues increased by 28% to $90 million.", materiality=0.95),
        quote("Revenues increased by 28%.", materiality=0.95, segment="Aerospace"),
        quote("In Aerospace, revenue was $400 million, up 28%.", materiality=0.95),
        quote("Revenue for the first half was $800 million, up 28%.", materiality=0.95),
        quote("We expect revenue of $450 million, up 28%.", materiality=0.95),
    ],
)
def test_the_companys_total_leads_and_a_part_never_passes_for_it(segments):
    total = "Revenue for the first quarter was $412 million, up 3%."
    briefing = briefing_of(fact("event.call", CALLED), segments, quote(total, materiality=0.5))
    assert briefing.lead.text == f"Acme Sensors reported its results: “{total}”"
    assert ("28%" in briefing.text) == ("Aerospace: “Revenues increased by 28%.”" in briefing.text)


def test_an_amount_far_below_the_filed_revenue_does_not_lead():
    filed = fact("fundamentals.growth", "Old.", day=TODAY - timedelta(days=80), values={"revenue": 400e6})
    briefing = briefing_of(fact("event.call", CALLED), quote("Revenue was $90 million, up 28%."), filed)
    assert briefing.lead.text == CALLED and "28%" not in briefing.text


def test_a_report_leads_with_its_results_and_not_an_old_trouble():
    briefing = briefing_of(
        fact("event.report", "Acme filed its quarterly report."),
        quote("In April we took a $4 billion charge.", "risk", 0.95),
        quote("Revenue was $46 billion, up 56%."),
    )
    assert briefing.lead.text == "Acme Sensors reported its results: “Revenue was $46 billion, up 56%.”"


def test_last_quarters_figures_do_not_lead_a_later_event():
    briefing = briefing_of(
        fact("event.call", CALLED),
        fact("results.headline", HEADLINE, day=TODAY - timedelta(days=90), figures=FIGURES),
    )
    assert briefing.lead.text == CALLED


def test_a_red_flag_comes_before_the_results():
    flag = "Acme filed an 8-K reporting bankruptcy."
    briefing = briefing_of(
        fact("event.earnings", RELEASED),
        fact("event.red_flag", flag, document_id=2),
        fact("results.headline", HEADLINE, figures=FIGURES),
    )
    assert [line[:21] for line in lines_of(briefing, "new")] == [flag[:21], "Acme Sensors reported"]


def test_a_quoted_event_names_its_subject():
    left = quote("Our finance chief has resigned.", "management")
    assert (
        briefing_of(left, events=[left.text]).lead.text == "Acme Sensors: “Our finance chief has resigned.”"
    )


def test_a_move_with_no_news_leads_and_says_so():
    move = f"{MOVE} No filing or news was found to explain it."
    briefing = briefing_of(fact("price.move", move), events=[move])
    assert briefing.lead.text == move.replace("2026-04-30", "Apr 30")
    assert not lines_of(briefing, "price")


@pytest.mark.parametrize(
    ("later", "reaction"),
    [
        ([], "No price since the news is known yet."),
        ([fact("price.extended", "ACME fell 9.0% after hours.")], "ACME fell 9.0% after hours."),
    ],
)
def test_a_move_from_before_the_news_is_not_its_reaction(later, reaction):
    briefing = briefing_of(
        fact("event.earnings", RELEASED),
        fact("price.move", MOVE, core=ROSE),
        *later,
        sessions={RELEASED: TOMORROW},
    )
    assert lines_of(briefing, "price") == [reaction]


def test_what_to_watch_has_its_dates():
    briefing = briefing_of(
        fact("fundamentals.next_earnings", "ACME's next earnings report is scheduled for 2026-07-28."),
        quote("The FDA will decide by June 12.", "product", span=(0, 9)),
        quote("The trial was scheduled for March 3, 2026.", "legal", span=(10, 19)),
        quote("The dividend will be paid on May 15.", "capital", span=(20, 29)),
    )
    assert lines_of(briefing, "watch") == [
        "Jun 12: “The FDA will decide by June 12.”",
        "ACME's next earnings report is scheduled for Jul 28.",
    ]


def test_a_calendar_that_still_holds_todays_report_is_not_the_next_date():
    stale = fact("fundamentals.next_earnings", "ACME's next earnings report is scheduled for 2026-04-30.")
    assert "around Jul 30" in lines_of(briefing_of(fact("event.earnings", RELEASED), stale), "watch")[0]


def test_a_push_does_not_say_that_guidance_was_raised_and_leave_out_the_figure():
    briefing = briefing_of(
        fact("event.earnings", RELEASED),
        fact("results.guidance_change", "ACME's guidance for the full year was raised."),
        fact("results.guidance", "ACME's guidance for revenue in 2026 is about $2 billion."),
        events=[RELEASED],
    )
    assert (
        "year was raised. ACME's guidance for revenue in 2026 is about"
        in push_text("ACME", "no clear call", briefing)[1]
    )


def test_a_takeover_comes_before_the_results_that_came_with_it():
    bought = "Acme agreed to be bought for $56.00 a share in cash."
    briefing = briefing_of(
        fact("event.earnings", RELEASED),
        fact("event.takeover", bought, event=event("takeover", cash=56)),
        fact("results.headline", HEADLINE, figures=FIGURES),
    )
    assert [line[:21] for line in lines_of(briefing, "new")] == [bought[:21], "Acme Sensors reported"]


def test_an_offerings_expected_proceeds_are_no_guidance():
    sale = fact("event.offering", "Acme is selling shares.", event=event("offering", shares=5e6))
    assert not lines_of(
        briefing_of(sale, quote("We expect net proceeds of $40 million.", "guidance")), "guidance"
    )
