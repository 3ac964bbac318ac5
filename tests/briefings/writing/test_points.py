"""The call, the points on each side, the veto and the thesis."""

from datetime import date

from briefings.notifications.push_text import push_text
from debate.decisions.review import Review
from debate.decisions.rulebook import LastCall
from tests.briefings.writing.pools import briefing_of, fact, lines_of, quote, says

MARGIN = quote("Gross margin fell to 39.0% from 48.5%.", materiality=0.9)
FINE = quote("The regulator fined us $900 million.", "legal", day=date(2025, 11, 4))


def bearish(*claims, veto=False):
    return Review(claims, "bearish", "moderate", veto)


def against(text, *evidence, **parts):
    return says(text, *evidence, leans="bearish", **parts)


def test_points_are_distinct_and_chosen_by_weight():
    briefing = briefing_of(
        MARGIN,
        quote("Our gross margin was 39%, against 48.5% last year.", materiality=0.85, document_id=2),
        quote("Free cash flow fell 60% to $12 million.", materiality=0.8),
        quote("Freight costs rose 2%.", materiality=0.2),
        quote("Inventory rose 30%.", materiality=0.6),
        bear=bearish(against("Gross margin fell to 39.0% from 48.5%.", "E1")),
        risk=bearish(against("The gross margin has shrunk to 39%.", "E2")),
        fundamentals=bearish(
            against("Freight costs rose 2%.", "E4"), against("Free cash flow fell 60%.", "E3")
        ),
        market=bearish(against("Inventory rose 30%.", "E5")),
    )
    assert lines_of(briefing, "against") == [MARGIN.text, "Free cash flow fell 60%.", "Inventory rose 30%."]


def test_two_measures_that_share_a_figure_are_two_points():
    texts = ["Inventory rose 30%.", "Free cash flow fell 30%."]
    claims = [against(text, f"E{number}") for number, text in enumerate(texts, 1)]
    assert lines_of(briefing_of(*map(quote, texts), bear=bearish(*claims)), "against") == texts


def test_a_fact_that_the_lead_states_returns_only_with_an_opinion():
    facts = fact("event.call", "Acme held its call."), quote("Revenue was $412 million, down 3%.")
    bare, argued = (against("Revenue fell 3%.", "E2", why=why) for why in ("", "Demand has turned."))
    assert not briefing_of(*facts, bear=bearish(bare)).claims
    assert (
        "Revenue fell 3%. [E2] Opinion: Demand has turned." in briefing_of(*facts, bear=bearish(argued)).text
    )


def test_a_claim_that_leaves_out_its_segment_is_given_it():
    sales = quote("Revenues increased by 28%.", segment="Aerospace")
    briefing = briefing_of(sales, bull=Review((says(sales.text, "E1"),), "bullish", "weak"))
    assert "For: Revenues increased by 28%. (Aerospace only)" in push_text("ACME", "", briefing)[1]


def test_statistics_stay_out_of_the_briefing():
    size = fact("price.move_size", "That is 10.4 standard deviations.")
    assert not briefing_of(size, market=bearish(against(size.text, "E1"))).claims


def test_the_votes_are_plainly_a_forecast():
    votes = {"bear": bearish(), "risk": bearish(), "market": bearish(), "bull": Review(abstention="Down.")}
    assert briefing_of(**votes).summary == (
        "Forecast for the next three months: 3 of 5 analysts expect it to trail SPY, "
        "1 to match it. 1 abstained."
    )
    assert (
        "expect it to fall, 1 to go nowhere"
        in briefing_of(name="An index fund", ticker="SPY", **votes).summary
    )


def test_an_old_danger_is_dated_and_said_once():
    risk = bearish(against("It was fined $900 million.", "E2"), veto=True)
    briefing = briefing_of(MARGIN, FINE, risk=risk, bear=bearish(against("The fine is $900 million.", "E2")))
    assert (
        "Risk's veto: It was fined $900 million. (known since Nov 4, 2025)"
        in push_text("ACME", "", briefing)[1]
    )
    assert briefing.text.count("$900 million") == 1


def test_a_warning_that_was_told_is_not_pushed_again():
    told = LastCall("", "none", True, day="2026-03-02", warnings={FINE.text: "2026-01-05"})
    briefing = briefing_of(MARGIN, FINE, told=told, risk=bearish(against(FINE.text, "E2"), veto=True))
    assert lines_of(briefing, "old_veto") == [
        f"{FINE.text} (known since Nov 4, 2025; you were told on Jan 5)"
    ]
    assert "$900" not in push_text("ACME", "", briefing)[1]


def test_the_thesis_is_quoted_with_what_bears_on_it():
    thesis = fact(
        "portfolio.thesis",
        "The owner's reason for holding ACME: “It can name its price.”",
        day=None,
        core="It can name its price.",
    )
    briefing = briefing_of(MARGIN, thesis, bear=bearish(against(MARGIN.text, "E1", thesis="weakens")))
    assert lines_of(briefing, "thesis") == ["“It can name its price.” 1 analyst finds it weakened."]
    assert [line.thesis for line in briefing.claims] == ["weakens"]


def test_a_bull_who_votes_bearish_makes_no_case_of_the_bad_news():
    cut = quote("The board cut the quarterly dividend to $0.20 from $0.50.", "capital")
    orders = quote("Orders rose 12%.")
    for_it = says("The dividend was cut to $0.20.", "E1", why="It saves cash.")
    bear = bearish(against("The dividend was cut to $0.20 from $0.50.", "E1", why="Cash is short."))

    conceded = briefing_of(cut, orders, bull=bearish(for_it), bear=bear)
    assert lines_of(conceded, "for") == [] and "For:" not in push_text("ACME", "", conceded)[1]
    with_a_real_one = briefing_of(cut, orders, bull=bearish(for_it, says(orders.text, "E2")), bear=bear)
    assert lines_of(with_a_real_one, "for") == [orders.text]
    disputed = briefing_of(cut, orders, bull=Review((for_it,), "bullish", "weak"), bear=bear)
    assert lines_of(disputed, "for") == [for_it.text]


def test_bad_news_is_no_case_for_even_if_nobody_else_names_it():
    cut = quote("The board suspended the dividend.", "capital", direction=-1)
    assert lines_of(briefing_of(cut, bull=bearish(says(cut.text, "E1", why="It saves cash."))), "for") == []


def neutral(text, *evidence, **parts):
    return Review((says(text, *evidence, leans="neutral", **parts),), "neutral", "weak")


def test_a_new_fact_that_leans_neither_way_has_a_place_and_an_old_one_has_none():
    vote = quote("Holders will vote in the autumn.", "deal")
    briefing = briefing_of(vote, FINE, market=neutral(vote.text, "E1"), risk=neutral(FINE.text, "E2"))
    assert lines_of(briefing, "neutral") == [vote.text]
    assert f"Also: {vote.text}" in push_text("ACME", "", briefing)[1]


def test_a_price_that_most_analysts_state_as_neutral_leads():
    filed = fact("event.filing", "Acme filed an 8-K reporting a material agreement.")
    fee = quote("A termination fee of $45 million may fall due.", "deal", 0.9)
    price = quote("Each share will be converted into $56.00 in cash.", "deal", 0.6)
    said = neutral("Holders will get $56.00 a share in cash.", "E3", why="That caps the price.")
    briefing = briefing_of(filed, fee, price, **dict.fromkeys(("bull", "bear", "market", "risk"), said))
    lead, filing, *_ = push_text("ACME", "", briefing)[1].splitlines()
    assert lead == "Holders will get $56.00 a share in cash." and filing.startswith(filed.text)
    assert briefing.text.count("$56.00") == 1 and briefing.lead in briefing.claims
