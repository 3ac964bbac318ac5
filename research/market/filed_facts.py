"""Growth, margins, cash, debt and valuation from a company's own XBRL figures."""

from dataclasses import replace
from decimal import Decimal

from research import wording
from research.findings import Fact
from research.market.types import Bar, Estimates
from research.market.xbrl.figure import DOLLARS as DOLLARS
from research.market.xbrl.report import Kind, Report


def growth(report: Report) -> Fact | None:
    labels = {"revenue": "revenue", "net_income": "net income", "eps": "diluted earnings per share (EPS)"}
    sentences, values, leanings = _against_year_before(report, labels)
    # Net income and EPS tell one story, and get one vote.
    leaning = leanings.get("revenue", 0) + leanings.get("eps", leanings.get("net_income", 0))
    return report.fact("growth", sentences, 0.75, values=values, direction=wording.lean(leaning, 1))


def bank(report: Report) -> Fact | None:
    labels = {
        "net_interest_income": "net interest income",
        "noninterest_income": "noninterest income",
        "credit_costs": "provision for credit losses",
    }
    sentences, values, leanings = _against_year_before(report, labels)
    leaning = leanings.get("net_interest_income", 0) - leanings.get("credit_costs", 0)
    return report.fact("bank", sentences, 0.65, values=values, direction=wording.lean(leaning, 1))


def _against_year_before(
    report: Report, labels: dict[str, str]
) -> tuple[list[str], dict[str, float], dict[str, int]]:
    """Returns a sentence for each measure, the values by name, and which way each measure moved."""
    sentences, values, leanings = [], {}, {}
    for measure, label in labels.items():
        if not (figure := report.figure(measure)):
            continue
        write = wording.price if measure == "eps" else wording.money
        values[measure] = float(figure.value)
        # Share counts differ between periods, so a subtracted EPS can be a cent or two off.
        rough = measure == "eps" and figure.derived
        sentence = f"{report.ticker}'s {label} for the {report.period} was "
        sentence += "about " * rough + write(figure.value, report.currency)
        sentence += " (the year less its earlier quarters)" * rough
        if measure == "eps" and report.split_on:
            sentence += f" (adjusted for the split of {report.split_on})"
        if (before := report.value(measure, year_before=True)) is not None:
            leanings[measure] = wording.lean(float(figure.value - before) / abs(float(before) or 1) * 100, 3)
            if before > 0 and figure.value >= 0:
                values[f"{measure}_growth_pct"] = change = float(figure.value / before - 1) * 100
                sentence += f", {wording.up_or_down(change)} from"
            else:
                sentence += ", against"
            sentence += f" {write(before, report.currency)} a year earlier"
        sentence += " (net of interest expense)" * (measure == "revenue" and report.kind is Kind.BANK)
        sentence += " (per ordinary share)" * (measure == "eps" and report.is_foreign)
        sentences.append(sentence + ".")
    return sentences, values, leanings


def margins(report: Report) -> Fact | None:
    sentences, values = [], {}
    for kind in ("gross", "operating"):
        if (margin := report.margin(kind)) is None:
            continue
        values[f"{kind}_margin_pct"] = margin
        sentence = f"{report.ticker}'s {kind} margin for the {report.period} was {wording.percent(margin)}"
        if (before := report.margin(kind, year_before=True)) is not None:
            values[f"{kind}_margin_change_pts"] = margin - before
            sentence += f", {wording.points(margin - before)} from {wording.percent(before)} a year earlier"
        sentences.append(sentence + ".")
    change = values.get("operating_margin_change_pts", values.get("gross_margin_change_pts", 0))
    materiality = 0.7 if abs(change) >= 3 else 0.6
    return report.fact(
        "margins", sentences, materiality, unit="%", values=values, direction=wording.lean(change, 1)
    )


def cash(report: Report) -> Fact | None:
    """A bank has no such fact: its cash flow follows its trading and lending, not its earning power."""
    if report.kind is Kind.BANK:
        return None
    sentences, values = [], {}
    if (earned := report.value("operating_cash_flow")) is not None:
        values["operating_cash_flow"] = float(earned)
        before = report.value("operating_cash_flow", year_before=True)
        comparison = "" if before is None else f", against {report.money(before)} a year earlier"
        amount = report.money(earned)
        sentence = f"{report.ticker}'s operating cash flow for the {report.period} was {amount}{comparison}"
        spent = report.value("capital_spending")
        if spent is not None and report.quarterly and report.kind is not Kind.LANDLORD:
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
    last = report.accounts.latest("cash") if report.release and sentences else None
    day = last.end if last else report.end
    if (held := report.accounts.balance("cash", day)) is not None:
        invested = report.accounts.balance("short_investments", day) or 0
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
    owed, equity = report.accounts.debt(report.end), report.accounts.balance("equity", report.end)
    if equity is not None and report.kind is Kind.BANK:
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
    earned = report.accounts.trailing_year("operating_cash_flow", report.end)
    heavy = owed > max(2 * equity, Decimal(0)) and earned is not None and owed > 5 * earned
    return report.fact("debt", [text + "."], 0.55 if heavy else 0.4, values=values, direction=-heavy)


def _capital(report: Report, equity: Decimal) -> Fact | None:
    text = f"On {report.end} {report.ticker} had shareholders' equity of {report.money(equity)}"
    if assets := report.accounts.balance("assets", report.end):
        text += f", {wording.percent(float(equity / assets) * 100)} of its assets of {report.money(assets)}"
    values = {"equity": float(equity)}
    if (owed := report.accounts.debt(report.end)) is not None and equity > 0:
        values |= {"debt": float(owed), "debt_to_equity": float(owed / equity)}
        text += f". Its debt, besides deposits, was {report.money(owed)}, or {owed / equity:.2f} times equity"
    return report.fact("debt", [text + "."], 0.45, values=values)


def valuation(report: Report, last: Bar, newer: Report | None = None) -> Fact | None:
    """`newer` is a quarter that only a release has given. It brings the P/E up to date."""
    shares = report.shares()
    earnings = newer if newer and newer.accounts.trailing_year("eps", newer.end) is not None else report
    sentences, values = valuation_sentences(
        report.ticker,
        report.currency,
        last,
        market_cap=shares * last.close if shares else None,
        eps=earnings.accounts.trailing_year("eps", earnings.end),
    )
    if cap := values.get("market_cap"):
        equity = report.accounts.balance("equity", report.end)
        if report.kind in (Kind.BANK, Kind.INSURER) and equity and equity > 0:
            values["price_to_book"] = cap / float(equity)
            sentences.append(f"That was {values['price_to_book']:.2f} times its shareholders' equity.")
        elif (free := report.free_cash_flow()) is not None:
            values["fcf_yield_pct"] = float(free) / cap * 100
            when = f", for the 12 months to {report.end}," * (earnings is not report)
            sentences.append(
                f"Its free cash flow yield{when} was {wording.percent(values['fcf_yield_pct'])}."
            )
    if report.kind is Kind.LANDLORD and "pe" in values:
        sentences.append("Depreciation of property lowers a landlord's EPS, and so raises its P/E.")
    fact = report.fact(
        "valuation",
        sentences,
        0.55,
        values=values,
        date=last.date,
        period=f"12 months to {earnings.end}",
        origin="market",
    )
    if fact and earnings.release:
        return replace(fact, source=f"{fact.source}, and {earnings.release.source}")
    return fact


def valuation_sentences(
    ticker: str, currency: str, last: Bar, *, market_cap: Decimal | None, eps: Decimal | None
) -> tuple[list[str], dict[str, float]]:
    sentences, values = [], {} if eps is None else {"trailing_eps": float(eps)}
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
    if not (revenue and expected.revenue and report.quarterly and expected.currency == report.currency):
        return None
    beat = float(revenue / expected.revenue - 1) * 100
    text = (
        f"{report.ticker}'s revenue of {report.money(revenue)} for the {report.period} was "
        f"{abs(beat):.1f}% {'above' if beat >= 0 else 'below'} the analysts' consensus of "
        f"{report.money(expected.revenue)} from before the results."
    )
    values = {"revenue_surprise_pct": beat}
    return report.fact("surprise", [text], 0.65, values=values, direction=wording.lean(beat, 1))
