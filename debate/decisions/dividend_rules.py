"""Decides what the payments in a holding's prices tell the owner: a cut, or one that is overdue. Pure."""

from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal

from audit.base.days import day_start
from debate.decisions.events import MaterialEvent, Sensitivity
from research.events.event import Event, Quote, Stage, Term
from research.events.kinds import KINDS
from research.findings import Fact
from research.market.dividends import Cut, Dividends, Rate, dividends_in
from research.market.history import History
from research.parsed import Authority
from research.text import wording
from research.text.amounts import Amount, Unit
from research.text.dates import day_words

CUT, REGULAR = "dividend_cut", "dividend"
KEY = "dividend:"
TOPIC, MISSED = "event.dividend", "event.dividend_missed"


def dividend_events(
    stock: History, since: date, sensitivity: Sensitivity, declared: Callable[[], date | None]
) -> tuple[MaterialEvent, ...]:
    """Returns what the closes from `since` on have shown, and the earlier ones had not.

    `declared` gives the latest declared ex-dividend date. It is asked only about a payment that seems missed.
    """
    paid = dividends_in(stock.bars)
    if paid.missed_on and paid.missed_on >= since:
        paid = paid.given(declared())
    if not paid.rates:
        return ()
    known = {cut.after.day for cut in dividends_in([bar for bar in stock.bars if bar.date < since]).cuts}
    # A fund passes on what it receives, so only a payment that it had fixed can be cut.
    cuts = (cut for cut in paid.cuts if cut.after.day not in known and (cut.was_fixed or not stock.is_fund))
    return (
        *(_cut(stock, cut, since, sensitivity) for cut in cuts),
        *_missed(stock, paid, since, sensitivity),
        *_new_schedule(stock, paid, since, sensitivity),
    )


def _cut(stock: History, cut: Cut, since: date, sensitivity: Sensitivity) -> MaterialEvent:
    before, after = cut.before, cut.after
    old, new = (wording.price(rate.paid, stock.currency) for rate in (before, after))
    fall = wording.percent(100 * (1 - after.paid / before.paid), 0)
    # One that might have been a change of schedule is known only when the next payment fails to follow.
    day = after.day if after.day >= since else stock.bars[-1].date
    if not cut.is_sure:
        headline = f"paid a dividend of {new} a share, {fall} less than the {old} of {day_words(before.day)}"
        text = (
            f"{stock.ticker} went ex-dividend on {after.day} with {new} a share, {fall} less than the {old} "
            f"of {before.day}."
        )
        loudest = Sensitivity.NORMAL if after.payments_a_year <= 2 else Sensitivity.HIGH
        fact = _fact(stock, TOPIC, text, day, Event(REGULAR, direction=-1))
        return _event(f"{KEY}{after.day}", fact, headline, sensitivity, loudest)
    headline = f"cut its dividend by {fall}, from {old} to {new} a share"
    text = f"{stock.ticker} {headline} each {after.schedule}, as of its ex-dividend date of {after.day}."
    fact = _fact(stock, TOPIC, text, day, _as_stated(stock, before, after.paid))
    return _event(f"{KEY}{after.day}", fact, headline, sensitivity, Sensitivity.LOW)


def _missed(
    stock: History, paid: Dividends, since: date, sensitivity: Sensitivity
) -> Iterator[MaterialEvent]:
    last = paid.rates[-1]
    is_habit = last.paid == paid.rates[-2].paid or (len(paid.rates) > 2 and not stock.is_fund)
    if paid.missed_on and paid.missed_on >= since and is_habit:
        amount = wording.price(last.paid, stock.currency)
        headline = (
            f"has paid no dividend since {day_words(last.day)}, though it paid one each {last.schedule}"
        )
        text = (
            f"{stock.ticker}'s dividend is overdue: by {paid.missed_on} its prices showed none since the "
            f"{amount} a share of {last.day}, though it had paid one each {last.schedule}."
        )
        fact = _fact(stock, MISSED, text, paid.missed_on, _as_stated(stock, last, None))
        yield _event(f"{KEY}missed:{last.day}", fact, headline, sensitivity, Sensitivity.LOW)


def _new_schedule(
    stock: History, paid: Dividends, since: date, sensitivity: Sensitivity
) -> Iterator[MaterialEvent]:
    before, last = paid.rates[-2:]
    if last.is_assumed and last.day >= since:
        old, new = (wording.price(rate.paid, stock.currency) for rate in (before, last))
        headline = (
            f"paid a dividend of {new} a share, against {old} before, which is as much a year only if it now "
            f"pays each {last.schedule}"
        )
        fact = _fact(stock, TOPIC, f"On {last.day} {stock.ticker} {headline}.", last.day, Event(REGULAR))
        yield _event(f"{KEY}schedule:{last.day}", fact, headline, sensitivity, None)


def _as_stated(stock: History, before: Rate, paid: Decimal | None) -> Event:
    """Market data has no words to quote. A payment that is only overdue has no new rate."""
    unquoted = Quote("")
    rates = {"new_rate": paid, "old_rate": before.paid}
    terms = [
        Term(name, unquoted, Amount.of(rate, Unit.PER_SHARE, stock.currency))
        for name, rate in rates.items()
        if rate is not None
    ]
    terms.append(Term("frequency", unquoted, words=before.frequency))
    return Event(CUT, Stage.DONE, terms=tuple(terms), is_stated=True, direction=-1)


def _fact(stock: History, topic: str, text: str, day: date, event: Event) -> Fact:
    materiality = KINDS[CUT].materiality if event.kind == CUT else 0.5
    return Fact(
        topic, text, stock.source, day, materiality, origin="company", direction=event.direction, event=event
    )


def _event(
    key: str, fact: Fact, headline: str, sensitivity: Sensitivity, interrupts_from: Sensitivity | None
) -> MaterialEvent:
    """A payment is the company's own act, so what others report cannot silence it."""
    assert fact.event and fact.date
    level, at = sensitivity.level(interrupts_from), day_start(fact.date)
    return MaterialEvent(
        key, fact.event.kind, fact.materiality, fact, level, at, headline, authority=Authority.COMPANY
    )
