"""Facts from Yahoo: what analysts expect, and its summary of the accounts where XBRL has none."""

from datetime import date
from typing import Any

from audit.base.days import new_york_day
from research.findings import Fact
from research.market.types import Estimates, Quote, Ratios
from research.market.yahoo import SOURCE
from research.text import wording


def consensus(ticker: str, day: date, estimates: Estimates | None, rating: str) -> Fact | None:
    sentences, values, direction = [], {}, 0
    if estimates:
        expected = []
        if estimates.revenue:
            values["consensus_revenue"] = float(estimates.revenue)
            expected.append(f"revenue of {wording.money(estimates.revenue, estimates.currency)}")
        if estimates.eps is not None:
            values["consensus_eps"] = float(estimates.eps)
            expected.append(f"EPS of {wording.price(round(estimates.eps, 2), estimates.currency)}")
        analysts = f" of {estimates.analysts} analysts" if (estimates.analysts or 0) > 1 else ""
        sentences.append(
            f"On {day} the consensus{analysts} for {ticker}'s quarter ending about {estimates.quarter_end} "
            f"was {' and '.join(expected)}."
        )
        if estimates.eps and estimates.eps_month_ago and min(estimates.eps, estimates.eps_month_ago) > 0:
            values["eps_revision_pct"] = revision = float(estimates.eps / estimates.eps_month_ago - 1) * 100
            sentences.append(
                f"The EPS estimate was {wording.up_or_down(revision)} over the previous 30 days."
            )
            direction = wording.lean(revision, 2)
    score, _, word = rating.partition(" - ")
    if word:
        sentences.append(
            f"Analysts' average rating of {ticker} was {word}: {score}, where 1 is strong buy and 5 is sell."
        )
    materiality = 0.5 if estimates else 0.3
    return _fact(
        "consensus", sentences, day, materiality, origin="analysts", values=values, direction=direction
    )


def next_earnings(ticker: str, quote: Quote, today: date) -> Fact | None:
    if quote.next_earnings is None or quote.next_earnings < today:
        return None
    verb = "estimated" if quote.next_earnings_is_estimate else "scheduled"
    text = f"{ticker}'s next earnings report is {verb} for {quote.next_earnings}."
    soon = (quote.next_earnings - today).days <= 14
    day = new_york_day(quote.as_of)
    values = {"days_ahead": (quote.next_earnings - day).days}
    return _fact("next_earnings", [text], day, 0.65 if soon else 0.4, origin="company", values=values)


def from_ratios(ticker: str, day: date, ratios: Ratios) -> list[Fact]:
    end = f"{ratios.quarter_end or 'its latest report'}"
    facts = []

    def add(topic: str, text: str, materiality: float, direction: int = 0, **values: float) -> None:
        details: dict[str, Any] = {"period": f"to {end}", "origin": "company", "direction": direction}
        facts.append(_fact(topic, [text], day, materiality, values=values, **details))

    if (growth := ratios.revenue_growth_pct) is not None:
        text = f"{ticker}'s revenue for the period to {end} was {wording.up_or_down(growth)} year on year."
        add("growth", text, 0.7, wording.lean(growth, 3), revenue_growth_pct=growth)
    if (gross := ratios.gross_margin_pct) is not None:
        text = f"{ticker}'s gross margin for the 12 months to {end} was {wording.percent(gross)}."
        if (operating := ratios.operating_margin_pct) is None:
            add("margins", text, 0.5, gross_margin_pct=gross)
        else:
            text += f" Its operating margin in the latest reported period was {wording.percent(operating)}."
            add("margins", text, 0.5, gross_margin_pct=gross, operating_margin_pct=operating)
    if ratios.cash and (earned := ratios.operating_cash_flow):
        text = (
            f"{ticker}'s operating cash flow for the 12 months to {end} was "
            f"{wording.money(earned, ratios.currency)}, and its cash and short-term investments "
            f"were {wording.money(ratios.cash, ratios.currency)}."
        )
        add("cash", text, 0.45, -(earned < 0), cash=float(ratios.cash))
    if ratios.debt and (ratio := ratios.debt_to_equity):
        text = (
            f"As of {end} {ticker} had debt (which may count leases) of "
            f"{wording.money(ratios.debt, ratios.currency)}, a debt-to-equity ratio of {ratio:.2f}."
        )
        add("debt", text, 0.4, debt=float(ratios.debt), debt_to_equity=ratio)
    return list(filter(None, facts))


def _fact(topic: str, sentences: list[str], day: date, materiality: float, **details: Any) -> Fact | None:
    fact = Fact(f"fundamentals.{topic}", " ".join(sentences), SOURCE, day, materiality, **details)
    return fact if sentences else None
