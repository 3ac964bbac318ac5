"""Growth, margins, cash, debt and valuation from a company's own XBRL figures."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from research import wording
from research.findings import Fact
from research.market.types import Bar, Estimates
from research.market.xbrl import Accounts, Figure

DOLLARS = "USD"


@dataclass(frozen=True)
class Report:
    """The latest period that the company has filed."""

    ticker: str
    accounts: Accounts
    latest: Figure

    @property
    def end(self) -> date:
        return self.latest.end

    @property
    def quarterly(self) -> bool:
        return self.accounts.quarter(self.latest.measure, self.end) is not None

    @property
    def period(self) -> str:
        return f"{'quarter' if self.quarterly else 'year'} ended {self.end}"

    def figure(self, measure: str, year_before: bool = False) -> Figure | None:
        end = self.accounts.year_before(self.end) if year_before else self.end
        return (self.accounts.quarter if self.quarterly else self.accounts.fiscal_year)(measure, end)

    def value(self, measure: str, year_before: bool = False) -> Decimal | None:
        figure = self.figure(measure, year_before)
        return figure.value if figure else None

    def free_cash_flow(self) -> Decimal | None:
        """Returns the free cash flow over the last twelve months."""
        earned = self.accounts.trailing_year("operating_cash_flow", self.end)
        spent = self.accounts.trailing_year("capital_spending", self.end)
        return None if earned is None or spent is None else earned - spent

    def fact(self, topic: str, sentences: list[str], materiality: float, **details: Any) -> Fact | None:
        usual = {"unit": DOLLARS, "period": self.period, "origin": "company", "date": self.latest.filed}
        details = {**usual, **details}
        source = f"SEC XBRL, {self.latest.form} filed {self.latest.filed}"
        fact = Fact(f"fundamentals.{topic}", " ".join(sentences), source, materiality=materiality, **details)
        return fact if sentences else None


def growth(report: Report) -> Fact | None:
    sentences, values, leaning = [], {}, 0
    for measure, label, write in (
        ("revenue", "revenue", wording.money),
        ("eps", "diluted earnings per share (EPS)", wording.price),
    ):
        if not (figure := report.figure(measure)):
            continue
        values[measure] = float(figure.value)
        # Share counts differ between periods, so a subtracted EPS can be a cent or two off.
        rough = measure == "eps" and figure.derived
        sentence = f"{report.ticker}'s {label} for the {report.period} was "
        sentence += "about " * rough + write(figure.value, DOLLARS)
        sentence += " (the year less its earlier quarters)" * rough
        if (before := report.value(measure, year_before=True)) is not None:
            leaning += wording.lean(float(figure.value - before) / abs(float(before) or 1) * 100, 3)
            if before > 0 and figure.value >= 0:
                values[f"{measure}_growth_pct"] = change = float(figure.value / before - 1) * 100
                sentence += f", {wording.up_or_down(change)} from"
            else:
                sentence += ", against"
            sentence += f" {write(before, DOLLARS)} a year earlier"
        sentences.append(sentence + ".")
    return report.fact("growth", sentences, 0.75, values=values, direction=wording.lean(leaning, 1))


def margins(report: Report) -> Fact | None:
    sentences, values = [], {}
    for kind in ("gross", "operating"):
        if (margin := _margin(report, kind, year_before=False)) is None:
            continue
        values[f"{kind}_margin_pct"] = margin
        sentence = f"{report.ticker}'s {kind} margin for the {report.period} was {wording.percent(margin)}"
        if (before := _margin(report, kind, year_before=True)) is not None:
            values[f"{kind}_margin_change_pts"] = margin - before
            sentence += f", {wording.points(margin - before)} from {wording.percent(before)} a year earlier"
        sentences.append(sentence + ".")
    change = values.get("operating_margin_change_pts", values.get("gross_margin_change_pts", 0))
    materiality = 0.7 if abs(change) >= 3 else 0.6
    return report.fact(
        "margins", sentences, materiality, unit="%", values=values, direction=wording.lean(change, 1)
    )


def _margin(report: Report, kind: str, year_before: bool) -> float | None:
    revenue = report.value("revenue", year_before)
    if not revenue or revenue < 0:
        return None
    profit = report.value("gross_profit" if kind == "gross" else "operating_income", year_before)
    if profit is None and kind == "gross" and (cost := report.value("cost_of_revenue", year_before)):
        profit = revenue - cost
    return None if profit is None else float(profit / revenue) * 100


def cash(report: Report) -> Fact | None:
    sentences, values = [], {}
    if (earned := report.value("operating_cash_flow")) is not None:
        values["operating_cash_flow"] = float(earned)
        before = report.value("operating_cash_flow", year_before=True)
        comparison = "" if before is None else f", against {wording.money(before, DOLLARS)} a year earlier"
        amount = wording.money(earned, DOLLARS)
        sentences.append(
            f"{report.ticker}'s operating cash flow for the {report.period} was {amount}{comparison}."
        )
    if (free := report.free_cash_flow()) is not None:
        values["free_cash_flow"] = float(free)
        sentences.append(
            f"Free cash flow (operating cash flow less capital spending) for the 12 months to {report.end} "
            f"was {wording.money(free, DOLLARS)}."
        )
    if (held := report.accounts.balance("cash", report.end)) is not None:
        invested = report.accounts.balance("short_investments", report.end) or 0
        values["cash"] = float(held + invested)
        label = "Cash and short-term investments were" if invested else "Cash was"
        sentences.append(f"{label} {wording.money(held + invested, DOLLARS)} on {report.end}.")
    burning = free is not None and free < 0
    return report.fact("cash", sentences, 0.6 if burning else 0.45, values=values, direction=-burning)


def debt(report: Report) -> Fact | None:
    owed, equity = report.accounts.debt(report.end), report.accounts.balance("equity", report.end)
    if owed is None or equity is None:
        return None
    values = {"debt": float(owed)}
    text = (
        f"On {report.end} {report.ticker} had debt (short-term and long-term borrowings) of "
        f"{wording.money(owed, DOLLARS)} and shareholders' equity of {wording.money(equity, DOLLARS)}"
    )
    if equity > 0:
        values["debt_to_equity"] = float(owed / equity)
        text += f", a debt-to-equity ratio of {owed / equity:.2f}"
    # Buybacks shrink equity, so a high ratio alone is no warning: the debt must also outrun the cash flow.
    earned = report.accounts.trailing_year("operating_cash_flow", report.end)
    heavy = owed > 2 * equity and earned is not None and owed > 5 * earned
    return report.fact("debt", [text + "."], 0.55 if heavy else 0.4, values=values, direction=-heavy)


def valuation(report: Report, last: Bar) -> Fact | None:
    counts = (report.accounts.latest(measure) for measure in ("shares", "diluted_shares"))
    shares = next((count for count in counts if count and count.end > report.end - timedelta(days=100)), None)
    sentences, values = valuation_sentences(
        report.ticker,
        DOLLARS,
        last,
        market_cap=shares.value * last.close if shares else None,
        eps=report.accounts.trailing_year("eps", report.end),
    )
    if (free := report.free_cash_flow()) is not None and "market_cap" in values:
        values["fcf_yield_pct"] = float(free) / values["market_cap"] * 100
        sentences.append(f"Its free cash flow yield was {wording.percent(values['fcf_yield_pct'])}.")
    return report.fact(
        "valuation",
        sentences,
        0.55,
        values=values,
        date=last.date,
        period=f"12 months to {report.end}",
        origin="market",
    )


def valuation_sentences(
    ticker: str, currency: str, last: Bar, *, market_cap: Decimal | None, eps: Decimal | None
) -> tuple[list[str], dict[str, float]]:
    sentences, values = [], {}
    at_close = f"At the {last.date} close of {wording.price(last.close, currency)}, {ticker}"
    if eps and eps > 0:
        values["pe"] = float(last.close / eps)
        sentences.append(
            f"{at_close} traded at a price/earnings ratio (P/E) of {values['pe']:.1f} times its trailing "
            f"12-month EPS of {wording.price(eps, currency)}."
        )
    elif eps:
        loss = wording.price(-eps, currency)
        sentences.append(f"{at_close} had no P/E, having lost {loss} a share over the trailing 12 months.")
    if market_cap:
        values["market_cap"] = float(market_cap)
        subject = "Its" if sentences else f"{at_close}'s"
        sentences.append(f"{subject} market capitalisation was {wording.money(market_cap, currency)}.")
    return sentences, values


def surprise(report: Report, expected: Estimates) -> Fact | None:
    """Compares revenue with the consensus. Not EPS: analysts usually omit costs that the filing counts."""
    revenue = report.value("revenue")
    if not (revenue and expected.revenue and report.quarterly and expected.currency == DOLLARS):
        return None
    beat = float(revenue / expected.revenue - 1) * 100
    text = (
        f"{report.ticker}'s revenue of {wording.money(revenue, DOLLARS)} for the {report.period} was "
        f"{abs(beat):.1f}% {'above' if beat >= 0 else 'below'} the analysts' consensus of "
        f"{wording.money(expected.revenue, DOLLARS)} from before the results."
    )
    values = {"revenue_surprise_pct": beat}
    return report.fact("surprise", [text], 0.65, values=values, direction=wording.lean(beat, 1))
