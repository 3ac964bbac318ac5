"""Works out what an event's terms mean for the owner. A sum with an unsure input becomes a named gap."""

import re
from collections.abc import Callable
from decimal import Decimal

from debate.decisions.stake import Stake, Unsure, against, worked_out
from research.events.event import Event, Stage
from research.findings import Findings
from research.market.dividends import Rate, dividends_in
from research.text import wording
from research.trading_days import last_closed_day

SAME_RATE = Decimal("0.03")
PAYMENTS_A_YEAR = {"month": 12, "quarter": 4, "semi": 2, "half": 2, "annual": 1, "year": 1}

_SUSPENDED = re.compile(
    r"\b(?:suspen|eliminat|discontinu|omit)\w*(?: \S+){0,7} (?:dividend|distribution)", re.I
)
_YEARLY = re.compile(r"\bannual|\bper (?:year|annum)", re.I)
_WARRANTS = re.compile(r"\bwarrants?\b", re.I)


def meaning_of(event: Event, stake: Stake) -> Findings:
    """Returns the sums for any event but an offer for the holding, the owner's own first."""
    if not event.is_stated or event.stage == Stage.ENDED:
        return Findings()
    return worked_out(SUMS.get(event.kind, {}), event, stake)


# Sizes, and shares issued or bought back


def _size(event: Event, stake: Stake) -> str:
    if not (amount := event.amount("amount")):
        return ""
    value, whole = stake.value_of(amount), stake.market_value()
    share = wording.percent(100 * value / whole) if 1000 * value >= whole else "under 0.1%"
    return (
        f"{wording.money(value, amount.currency)} is {share} of {stake.ticker}'s market value of "
        f"{wording.money(whole, amount.currency)} on {stake.last_close().date}."
    )


def _dilution(event: Event, stake: Stake) -> str:
    if event.is_a_resale:
        raise Unsure("some of the shares are sold by holders, and are not new")
    is_convertible = event.kind == "convertible"
    amount, shares = event.amount("amount"), event.amount("shares")
    price = event.amount("conversion_price" if is_convertible else "price")
    if shares and not (shares.is_range or is_convertible):
        new, subject = shares.low, f"The {shares} new shares"
    elif amount and price:
        new = stake.value_of(amount) / stake.value_of(price)
        subject = f"{'If converted, about' if is_convertible else 'About'} {_roughly(new)} new shares"
    elif amount and not is_convertible:
        new = stake.value_of(amount) / stake.last_close().close
        subject = f"At the last close, about {_roughly(new)} new shares"
    else:
        return ""
    if event.published_at:
        stake.check_no_split_since(last_closed_day(event.published_at))
    old = stake.outstanding()
    said = [quote.words for quote in event.quotes]
    said += [
        fact.text for fact in stake.findings.facts if fact.is_quote and fact.document_id == event.document_id
    ]
    caveat = " That leaves out any warrants." if any(_WARRANTS.search(words) for words in said) else ""
    return (
        f"{subject} would add {wording.percent(100 * new / old)} to the {wording.count(old, 1)} outstanding, "
        f"so each share would own {wording.percent(100 * new / (old + new))} less of the company.{caveat}"
    )


def _roughly(shares: Decimal) -> str:
    return wording.count(round(shares, -3) if shares > 10_000 else shares, 1)


def _price_against_close(event: Event, stake: Stake) -> str:
    name = "conversion price" if event.kind == "convertible" else "price"
    price = event.amount(name.replace(" ", "_"))
    if not (price and event.published_at):
        return ""
    value, before = stake.value_of(price), stake.close_before(event.published_at)
    return f"The {name} of {price} is {against(value, before.close)} {stake.close_words(before)}."


def _bought_back(event: Event, stake: Stake) -> str:
    shares = event.amount("shares")
    if not shares or shares.is_range or event.amount("amount"):
        return ""
    whole = stake.outstanding()
    return (
        f"{wording.count(shares.low)} shares are {wording.percent(100 * shares.low / whole)} "
        f"of the {wording.count(whole, 1)} outstanding."
    )


def _spun_off(event: Event, stake: Stake) -> str:
    ratio = event.amount("ratio")
    # "One share for every four" has the 4 in its quote too, so only a fraction can be trusted.
    if not (ratio and stake.quantity and stake.quantity > 0 and ratio.low == ratio.high < 1):
        return ""
    new = wording.share_count(stake.quantity * ratio.low)
    return f"For your {stake.shares} you would get {new} shares in the new company."


# Dividends and cash


def _income(event: Event, stake: Stake) -> str:
    before, after = _yearly_dividends(event, stake)
    if (after - before) * (1 if event.kind == "dividend_raise" else -1) <= 0:
        raise Unsure("the stated rate does not fit the dividends that were paid")
    verb = "rises" if after > before else "falls"
    change = f" ({wording.up_or_down(float(after / before - 1) * 100)})" if before and after else ""
    if not stake.quantity or stake.quantity < 0:
        old, new = (wording.price(each, stake.stock.currency) for each in (before, after))
        return f"A year's dividends on one share go from {old} to {new}{change}."
    old, new = (stake.money(stake.quantity * each) for each in (before, after))
    return f"Your yearly income on {stake.shares} {verb} from {old} to {new if after else 'nothing'}{change}."


def _yearly_dividends(event: Event, stake: Stake) -> tuple[Decimal, Decimal]:
    """Returns a year's dividends on one share, before and after."""
    announced = last_closed_day(event.published_at) if event.published_at else stake.today
    stake.check_no_split_since(announced)
    paid = dividends_in([bar for bar in stake.stock.bars if bar.date <= announced]).rate
    new, old = event.amount("new_rate"), event.amount("old_rate")
    if not new:
        is_suspended = event.kind == "dividend_cut" and any(_SUSPENDED.search(q.words) for q in event.quotes)
        if not (is_suspended and paid):
            raise Unsure("the old or the new rate is not known")
        return paid.yearly, Decimal(0)
    old_rate = stake.value_of(old) if old else None
    payments = _payments_a_year(event, old_rate, paid)
    if paid and (old_rate is None or _is_near(old_rate, paid.per_share)):
        return paid.yearly, stake.value_of(new) * payments
    if old_rate is None:
        raise Unsure("the old rate is not known")
    return old_rate * payments, stake.value_of(new) * payments


def _payments_a_year(event: Event, old_rate: Decimal | None, paid: Rate | None) -> int:
    """Returns how often the new rate is paid. A company may give its rates for a whole year."""
    if paid and old_rate and _is_near(old_rate, paid.yearly):
        return 1
    frequency = event.words("frequency").lower()
    if stated := next((count for word, count in PAYMENTS_A_YEAR.items() if word in frequency), 0):
        return stated
    may_be_yearly = any(_YEARLY.search(term.quote.words) for term in event.terms if term.name == "new_rate")
    if paid and not may_be_yearly and (old_rate is None or _is_near(old_rate, paid.per_share)):
        return paid.payments_a_year
    raise Unsure("how often it is paid is not known")


def _is_near(one: Decimal, other: Decimal) -> bool:
    return abs(one - other) <= SAME_RATE * other


def _special_dividend(event: Event, stake: Stake) -> str:
    cash = event.amount("cash")
    if not (cash and event.published_at):
        return ""
    value, before = stake.value_of(cash), stake.close_before(event.published_at)
    text = f"{cash} a share is {wording.percent(100 * value / before.close)} of {stake.close_words(before)}"
    if stake.quantity and stake.quantity > 0:
        text += f", and comes to {stake.money(stake.quantity * value)} on your {stake.shares}"
    return f"{text}."


def _runway(event: Event, stake: Stake) -> str:
    fact = stake.findings.fact("fundamentals.cash")
    if not (fact and fact.unit and {"cash", "free_cash_flow"} <= fact.values.keys()):
        raise Unsure("the accounts do not give both")
    cash, burn = fact.values["cash"], -fact.values["free_cash_flow"]
    if burn <= 0:
        return ""
    return (
        f"At its last report {stake.ticker} had {wording.money(cash, fact.unit)} of cash and short-term "
        f"investments, and had used {wording.money(burn, fact.unit)} in a year: "
        f"{wording.counted(round(12 * cash / burn), 'month')} at that rate."
    )


Sums = dict[str, Callable[[Event, Stake], str]]
_INCOME: Sums = {"your yearly income": _income}
_SIZE: Sums = {"its size against the company": _size}
_DILUTION: Sums = {"the dilution": _dilution, "the price against the last close": _price_against_close}
_RUNWAY: Sums = {"cash against a year's burn": _runway}
SUMS: dict[str, Sums] = {
    **dict.fromkeys(("acquisition", "disposal", "legal", "incident", "restructuring"), _SIZE),
    **dict.fromkeys(("warning", "allegation"), _SIZE),
    **dict.fromkeys(("dividend_cut", "dividend_raise"), _INCOME),
    **dict.fromkeys(("trial", "regulator"), _RUNWAY),
    "spin_off": {"your new shares": _spun_off, **_SIZE},
    "offering": _DILUTION,
    "convertible": {**_DILUTION, **_SIZE},
    "buyback": {**_SIZE, "the share bought back": _bought_back, "the premium": _price_against_close},
    "special_dividend": {"your payment": _special_dividend},
    "distress": {**_SIZE, **_RUNWAY},
}
"""By kind of event, each sum under the name that a gap gives it."""
