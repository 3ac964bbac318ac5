"""A security's regular dividend as it stands, with its yield and how far earnings cover it."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from audit.base.days import day_start, new_york_day
from research.documents.stated_events import events_as_of
from research.financials.accounts import OLDEST_PERIOD, Accounts, filed_report
from research.financials.as_of import Figures
from research.financials.ffo import reports_ffo, years_ffo
from research.financials.filed import cross_checks
from research.financials.filed.report import CompanyKind
from research.financials.market_value import market_value
from research.findings import Fact
from research.market.dividends import LISTING_SOURCES, ROUNDING, Dividends, Rate, dividends_in
from research.market.history import SOURCE_NAMES
from research.market.prices import bars_as_traded
from research.text import wording
from research.text.periods import A_QUARTER, SAME_END

TOPIC = "fundamentals.dividend"
TWO_YEARLY_PAYMENTS = timedelta(days=820)
OVER_A_YEAR = timedelta(days=400)


@dataclass(frozen=True)
class Dividend:
    rate: Rate | None
    """None if nothing is being paid."""
    source: str
    growth_pct: float | None = None
    stopped: Rate | None = None
    """The last payment, if the next is overdue."""
    is_filed: bool = False
    """It is a quarter's sum from the accounts, since the prices list no dividends."""
    announced_on: date | None = None
    """The day of a cut to this rate, which is still to be paid."""

    @property
    def is_payer(self) -> bool:
        """True too of one that has just stopped."""
        return bool(self.rate or self.stopped)

    @property
    def yearly(self) -> Decimal:
        return self.rate.yearly if self.rate else Decimal(0)

    def words(self, currency: str) -> str:
        """Follows the ticker: "pays a regular dividend of $0.26 a share each quarter, or $1.04 a year"."""
        if last := self.stopped:
            paid = wording.price(last.paid, currency)
            return (
                f"has paid no dividend since {last.day}, when it paid {paid} a share for the {last.schedule}"
            )
        if not (rate := self.rate):
            return "has paid no dividend in the past year"
        each, yearly = (wording.price(amount, currency) for amount in (rate.per_share, rate.yearly))
        if self.announced_on:
            lowered = f"{each} a share each {rate.schedule}, or {yearly} a year"
            return f"announced on {self.announced_on} a cut in its dividend to {lowered}"
        if self.is_filed:
            return f"had dividends of {each} a share in the quarter ended {rate.day}, or {yearly} a year"
        if rate.average is not None:
            return f"pays a varying dividend each {rate.schedule}, which comes to {yearly} a share a year"
        regular = f"pays a regular dividend of {each} a share each {rate.schedule}"
        if rate.is_assumed:
            return f"{regular} (judging by its last payment's size), or {yearly} a year"
        return regular if rate.payments_a_year == 1 else f"{regular}, or {yearly} a year"


def dividend_of(figures: Figures) -> Dividend | None:
    """Returns None if it is not known."""
    if not (bars := figures.bars):
        return None
    source = SOURCE_NAMES.get(bars[-1].source, "Imported prices")
    if sum(1 for bar in bars if bar.dividend) == 1:
        bars = bars_as_traded(figures.company, bars[-1].date - TWO_YEARLY_PAYMENTS, bars[-1].date)
    paid = dividends_in(bars)
    if paid.rates:
        if paid.missed_on and figures.ratios:
            paid = paid.given(figures.ratios[1].ex_dividend)
        if paid.rate and (cut := _announced_cut(figures, paid.rate)):
            day, lowered = cut
            growth = Dividends([*paid.rates, lowered]).growth_pct(figures.today)
            return Dividend(lowered, f"{source}, and its announcement of {day}", growth, announced_on=day)
        stopped = paid.rates[-1] if paid.missed_on else None
        return Dividend(paid.rate, source, paid.growth_pct(figures.today), stopped)
    year = [bar for bar in bars if figures.today - bar.date <= OVER_A_YEAR]
    if any(bar.dividend_in_doubt or bar.possible_split for bar in year):
        return None
    if year and all(bar.source in LISTING_SOURCES and not bar.dividend for bar in year):
        return Dividend(None, source)
    return None if figures.company.is_fund else _as_filed(figures)


def _announced_cut(figures: Figures, rate: Rate) -> tuple[date, Rate] | None:
    """Returns a lower rate that the company has stated since its last payment, with the day that it did."""
    since = day_start(rate.day + timedelta(days=1))
    for event in reversed(events_as_of(figures.company, figures.as_of, since=since, kinds=["dividend_cut"])):
        new, old = event.amount("new_rate"), event.amount("old_rate")
        if not (event.is_own and event.is_stated and event.published_at and new and not new.is_range):
            continue
        # A release may give the rates for a year, or for a new schedule.
        is_per_payment = abs(old.middle / rate.paid - 1) <= ROUNDING if old else event.words("frequency")
        is_on_schedule = event.words("frequency").lower() in ("", rate.frequency)
        if is_per_payment and is_on_schedule and new.currency == figures.company.currency:
            lowered = replace(rate, paid=new.middle, average=None)
            return (new_york_day(event.published_at), lowered) if 0 < lowered.paid < rate.paid else None
    return None


def _as_filed(figures: Figures) -> Dividend | None:
    if not any(figure.measure == "dividend" for figure in figures.filed):
        return None
    report, company = filed_report(figures), figures.company
    if not report or figures.today - report.end > OLDEST_PERIOD or report.currency != company.currency:
        return None
    if cross_checks.may_be_another_share(report, company.name):
        return None
    ends = sorted({each.end for each in report.filed.figures if each.measure == "dividend"})
    recent = (end for end in ends if report.end - end <= 4 * A_QUARTER + SAME_END)
    quarters = filter(None, (report.filed.quarter("dividend", end) for end in recent))
    paid = Dividends([Rate(each.end, each.value, 4) for each in quarters])
    if len(paid.rates) >= 4 and not any(rate.paid for rate in paid.rates):
        return Dividend(None, report.source)
    # A quarter in which two were declared, or none, says nothing of the rate.
    if len(paid.rates) < 4 or paid.rates[-1].day != report.end or not paid.is_steady:
        return None
    return Dividend(paid.rate, report.source, paid.growth_pct(report.end + SAME_END), is_filed=True)


def dividend_fact(accounts: Accounts, dividend: Dividend | None) -> Fact | None:
    """A company that has been listed for under a year, and has paid nothing yet, has no such fact."""
    figures = accounts.figures
    if not dividend or not (dividend.is_payer or figures.today - figures.bars[0].date > OVER_A_YEAR):
        return None
    company, last, rate = figures.company, figures.bars[-1], dividend.rate
    values = {
        "dividend": float(rate.per_share) if rate else 0.0,
        "payments_a_year": rate.payments_a_year if rate else 0,
        "dividend_yield_pct": float(100 * dividend.yearly / last.close),
    }
    if dividend.growth_pct is not None:
        values["dividend_growth_pct"] = dividend.growth_pct
    text = f"{company.ticker} {dividend.words(company.currency)}"
    if rate:
        text += f", a yield of {wording.percent(values['dividend_yield_pct'], 2)} at the {last.date} close"
    sentences = [f"{text}."]
    if rate and not company.is_fund:
        cover, payouts = _cover(accounts, rate, values["dividend_yield_pct"])
        sentences += cover
        values |= payouts
    is_strained = bool(dividend.stopped or dividend.announced_on) or values.get("payout_ratio_pct", 0) > 100
    materiality = 0.6 if is_strained else 0.45 if values["dividend_yield_pct"] >= 2 else 0.3
    return Fact(
        TOPIC,
        " ".join(sentences),
        dividend.source,
        last.date,
        materiality,
        company.currency,
        origin="company",
        values=values,
        direction=-1 if dividend.stopped else 0,
    )


def _cover(accounts: Accounts, rate: Rate, yield_pct: float) -> tuple[list[str], dict[str, float]]:
    """Sets the yearly rate against a year's earnings, which for a landlord are its FFO."""
    value = market_value(accounts)
    if not value.last:
        return [], {}
    earned, name = value.value("trailing_eps"), "its trailing 12-month EPS"
    ffo = next(iter(years_ffo(accounts.figures)), None)
    if ffo and ffo.is_current(accounts.figures.today):
        earned, name = float(ffo.per_share), ffo.words(accounts.figures.company.currency)
    elif reports_ffo(accounts.figures) or (accounts.filed and accounts.filed.kind is CompanyKind.LANDLORD):
        earned = None
    if earned is None:
        return [], {}
    if earned <= 0:
        return ["The last 12 months had no earnings to cover it."], {}
    payout = 100 * float(rate.yearly) / earned
    text = f"That is a payout ratio of {wording.percent(payout, 0)} of {name}"
    if not ffo and (free := value.value("fcf_yield_pct")) is not None:
        if free > 0:
            text += f", and {wording.percent(100 * yield_pct / free, 0)} of its free cash flow"
        else:
            text += ", while its free cash flow was negative"
    return [f"{text}."], {"payout_ratio_pct": payout}
