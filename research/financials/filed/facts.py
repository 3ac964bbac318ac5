"""Growth, margins, cash and debt from a company's own XBRL figures."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from research.financials.consensus import Surprise
from research.financials.figure import MARGINS, Figure, values_by_name
from research.financials.filed.report import CompanyKind, Report
from research.financials.wording import comparison, direction_of, is_rough
from research.findings import Fact
from research.text import wording


def growth(report: Report) -> Fact | None:
    figures = list(filter(None, map(report.figure, ("revenue", "net_income", "eps"))))
    leanings = {figure.measure: direction_of(figure) for figure in figures if figure.year_ago is not None}
    # Net income and EPS tell one story, and get one vote.
    leaning = leanings.get("revenue", 0) + leanings.get("eps", leanings.get("net_income", 0))
    return _of_the_period(report, "growth", figures, 0.75, leaning)


def bank(report: Report) -> Fact | None:
    figures = list(
        filter(None, map(report.figure, ("net_interest_income", "noninterest_income", "credit_costs")))
    )
    leaning = sum(direction_of(figure) for figure in figures if figure.measure != "noninterest_income")
    return _of_the_period(report, "bank", figures, 0.65, leaning)


def margins(report: Report) -> Fact | None:
    figures = list(filter(None, map(report.margin, MARGINS)))
    changes = {
        f"{each.measure}_change_pts": float(each.change) for each in figures if each.change is not None
    }
    change = [0, *changes.values()][-1]
    fact = _of_the_period(report, "margins", figures, 0.7 if abs(change) >= 3 else 0.6, change)
    return fact and replace(fact, unit="%", values={**fact.values, **changes})


def _of_the_period(
    report: Report, topic: str, figures: Sequence[Figure], materiality: float, leaning: float
) -> Fact | None:
    sentences = [_sentence(report, figure) for figure in figures]
    details = {
        "values": values_by_name(figures),
        "figures": tuple(figures),
        "direction": wording.lean(leaning, 1),
    }
    return report.fact(topic, sentences, materiality, **details)


def _sentence(report: Report, figure: Figure) -> str:
    is_eps = figure.measure == "eps"
    label = "diluted earnings per share (EPS)" if is_eps else figure.label
    value = f"about {figure} (the year less its earlier quarters)" if is_rough(figure) else str(figure)
    if is_eps and report.split_on:
        value += f" (adjusted for the split of {report.split_on})"
    sentence = f"{report.ticker}'s {label} for the {report.period} was {value}{comparison(figure)}"
    if figure.measure == "revenue" and report.kind is CompanyKind.BANK:
        return f"{sentence} (net of interest expense)."
    return f"{sentence} (per ordinary share)." if is_eps and report.is_foreign else f"{sentence}."


def cash(report: Report) -> Fact | None:
    """A bank has no such fact: its cash flow follows its trading and lending, not its earning power."""
    if report.kind is CompanyKind.BANK:
        return None
    sentences, values = [], {}
    if flow := report.figure("operating_cash_flow"):
        earned = flow.value
        values["operating_cash_flow"] = float(earned)
        before = "" if flow.year_ago is None else f", against {flow.write(flow.year_ago)} a year earlier"
        sentence = f"{report.ticker}'s operating cash flow for the {report.period} was {flow}{before}"
        spent = report.value("capital_spending")
        if spent is not None and report.quarterly and report.kind is not CompanyKind.LANDLORD:
            values |= {"capital_spending": float(spent), "quarterly_free_cash_flow": float(earned - spent)}
            sentence += f"; its capital spending was {report.money(spent)}"
        sentences.append(sentence + ".")
    if (free := report.free_cash_flow()) is not None:
        values["free_cash_flow"] = float(free)
        sentences.append(
            f"Free cash flow (operating cash flow less capital spending) for the 12 months to {report.end} "
            f"was {report.money(free)}."
        )
    burning = free is not None and free < 0
    # A release's balance sheet is not read, so its cash flows stand beside the last filed balance.
    last = report.filed.latest("cash") if report.release and sentences else None
    day = last.end if last else report.end
    if (held := report.filed.balance("cash", day)) is not None:
        invested = report.filed.balance("short_investments", day) or 0
        values["cash"] = float(held + invested)
        label = "cash and short-term investments were" if invested else "cash was"
        subject = "Its" if sentences else f"{report.ticker}'s"
        sentence = f"{subject} {label} {report.money(held + invested)} on {day}"
        if free and burning and (months := 12 * (held + invested) / -free) <= 36:
            sentence += f", equal to {months:.0f} months of that outflow"
        sentences.append(sentence + ".")
    return report.fact("cash", sentences, 0.6 if burning else 0.45, values=values, direction=-burning)


def debt(report: Report) -> Fact | None:
    """For a bank, whose deposits and borrowings are its raw material, it gives equity against assets."""
    owed, equity = report.filed.debt(report.end), report.filed.balance("equity", report.end)
    if equity is not None and report.kind is CompanyKind.BANK:
        return _capital(report, equity)
    if owed is None or equity is None:
        return None
    values = {"debt": float(owed)}
    text = (
        f"On {report.end} {report.ticker} had debt (short-term and long-term borrowings) of "
        f"{report.money(owed)} and shareholders' equity of {report.money(equity)}"
    )
    if equity > 0:
        values["debt_to_equity"] = float(owed / equity)
        text += f", a debt-to-equity ratio of {owed / equity:.2f}"
    # Buybacks shrink equity, so a high ratio alone is no warning: the debt must also outrun the cash flow.
    earned = report.filed.trailing_year("operating_cash_flow", report.end)
    heavy = owed > max(2 * equity, Decimal(0)) and earned is not None and owed > 5 * earned
    return report.fact("debt", [text + "."], 0.55 if heavy else 0.4, values=values, direction=-heavy)


def _capital(report: Report, equity: Decimal) -> Fact | None:
    text = f"On {report.end} {report.ticker} had shareholders' equity of {report.money(equity)}"
    if assets := report.filed.balance("assets", report.end):
        text += f", {wording.percent(float(equity / assets) * 100)} of its assets of {report.money(assets)}"
    values = {"equity": float(equity)}
    if (owed := report.filed.debt(report.end)) is not None and equity > 0:
        values |= {"debt": float(owed), "debt_to_equity": float(owed / equity)}
        text += f". Its debt, besides deposits, was {report.money(owed)}, or {owed / equity:.2f} times equity"
    return report.fact("debt", [text + "."], 0.45, values=values)


def surprise(report: Report, surprise: Surprise) -> Fact | None:
    """For revenue, and not for EPS: analysts usually omit costs that the filing counts."""
    beat = surprise.percent
    text = (
        f"{report.ticker}'s revenue of {surprise.result} for the {report.period} was {abs(beat):.1f}% "
        f"{'above' if beat >= 0 else 'below'} the analysts' consensus of {surprise.consensus} "
        "from before the results."
    )
    return report.fact(
        "surprise", [text], 0.65, values={"revenue_surprise_pct": beat}, direction=surprise.direction
    )
