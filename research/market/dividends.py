"""Works out the regular dividend, and its cuts and missed payments, from the payments in daily bars. Pure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from statistics import mean

from research.market.types import QUOTED, Bar

SCHEDULES = {52: "week", 12: "month", 4: "quarter", 2: "half-year", 1: "year"}
FREQUENCIES = {52: "weekly", 12: "monthly", 4: "quarterly", 2: "semiannual", 1: "annual"}
"""By the number of payments a year."""
LATE_AFTER = {52: 30, 12: 55, 4: 130, 2: 280, 1: 440}
"""Days from one ex-dividend date until the next is overdue. Quarterly ones can be 120 days apart."""
LISTING_SOURCES = ("yahoo", QUOTED)
"""Those in whose bars the lack of a dividend means that none was paid."""
ALIKE, CREEP = Decimal("0.15"), Decimal("0.04")
ROUNDING = Decimal("0.02")
"""A dividend that had been fixed is cut if it falls by more than this."""
SHARP_FALL = Decimal("0.25")
"""What it takes for one that varies."""
JUMP, RICH_YIELD = Decimal("1.5"), Decimal("0.05")
"""A payment that jumps by the first, to a yield above the second, is taken to hold a special dividend."""


@dataclass(frozen=True)
class Rate:
    """The regular dividend as it stood from one ex-dividend day."""

    day: date
    paid: Decimal
    """That day's payment, less any special dividend."""
    payments_a_year: int
    average: Decimal | None = None
    """Of a year's payments, if they vary."""
    is_assumed: bool = False
    """Its size suggests that payments have become more frequent, and the next will tell."""

    @property
    def per_share(self) -> Decimal:
        return self.paid if self.average is None else self.average

    @property
    def yearly(self) -> Decimal:
        return self.per_share * self.payments_a_year

    @property
    def schedule(self) -> str:
        return SCHEDULES[self.payments_a_year]

    @property
    def frequency(self) -> str:
        return FREQUENCIES[self.payments_a_year]

    @property
    def late_from(self) -> date:
        return self.day + timedelta(days=LATE_AFTER[self.payments_a_year])


@dataclass(frozen=True)
class Cut:
    before: Rate
    after: Rate
    is_sure: bool
    """False where payments vary, or too few are known to say that the earlier one was regular."""
    was_fixed: bool = False


@dataclass(frozen=True)
class Dividends:
    rates: Sequence[Rate] = ()
    """Oldest first. One payment alone shows no schedule, and gives none."""
    missed_on: date | None = None
    """The first close by which the next payment was overdue."""

    @property
    def is_steady(self) -> bool:
        return all(rate.paid > 0 for rate in self.rates) and _is_steady(self.rates)

    @property
    def rate(self) -> Rate | None:
        """The one that stands."""
        return self.rates[-1] if self.rates and not self.missed_on else None

    @property
    def cuts(self) -> list[Cut]:
        found = (_cut(self.rates[:index], rate) for index, rate in enumerate(self.rates) if index)
        return [cut for cut in found if cut]

    def given(self, ex_date: date | None) -> "Dividends":
        """A payment that is late, but has a later ex-dividend date declared, is not missed."""
        is_declared = ex_date and self.rates and ex_date > self.rates[-1].day + timedelta(days=7)
        return replace(self, missed_on=None) if is_declared else self

    def growth_pct(self, today: date) -> float | None:
        """Returns the yearly rate's change in a year, or since the first known payment if that is later."""
        if not self.rates:
            return None
        earlier = [rate for rate in self.rates if (today - rate.day).days >= 365] or self.rates[:1]
        return float((self.rate.yearly if self.rate else 0) / earlier[-1].yearly - 1) * 100


def dividends_in(bars: Sequence[Bar]) -> Dividends:
    """Reads checked bars, oldest first. Payments from before a split that is in doubt are left out."""
    settled_from = max((bar.date for bar in bars if bar.possible_split), default=date.min)
    paying = [bar for bar in bars if bar.dividend and bar.date >= settled_from]
    if len(paying) < 2:
        return Dividends()
    rates = _rates(paying, bars[-1].date)
    if len(rates) < 2:
        return Dividends()
    since = [bar for bar in bars if bar.date > paying[-1].date]
    if any(bar.dividend_in_doubt for bar in since):
        return Dividends()
    late_from = replace(rates[-1], day=paying[-1].date).late_from
    # Alpaca's bars name no dividends, so only the source of the last one can show that none followed.
    is_listed = all(bar.source in (paying[-1].source, *LISTING_SOURCES) for bar in since)
    missed_on = next((bar.date for bar in since if bar.date >= late_from), None) if is_listed else None
    return Dividends(_averaged(rates), missed_on)


def _rates(paying: Sequence[Bar], last_day: date) -> list[Rate]:
    paying, usual = _from_a_regular_one(paying)
    rates = [Rate(paying[0].date, _paid(paying[0]), usual)]
    for bar, following in zip(paying[1:], [*paying[2:], None], strict=True):
        if rate := _next_rate(rates, bar, following, last_day):
            rates.append(rate)
    return rates


def _from_a_regular_one(paying: Sequence[Bar]) -> tuple[Sequence[Bar], int]:
    """Drops a special dividend that opens the series. Also returns the schedule with which it opens."""
    first, second, *rest = paying
    is_odd = not _is_alike(_paid(first), _paid(second))
    if rest and is_odd and _paid(first) > JUMP * _paid(second) and _is_rich(first, 4):
        return _from_a_regular_one(paying[1:])
    if not (rest and is_odd and _is_alike(_paid(first), _paid(rest[0]))):
        return paying, _schedule_of(second.date - first.date)
    # Between two like payments stands either an extra, or a regular one of another size.
    span = rest[0].date - first.date
    return paying, _schedule_of(span if _schedule_of(span) >= 4 else span / 2)


def _next_rate(rates: Sequence[Rate], bar: Bar, following: Bar | None, last_day: date) -> Rate | None:
    """Returns the rate from a payment on, or None if it is an extra between two regular ones."""
    last, paid = rates[-1], _paid(bar)
    usual, gap = last.payments_a_year, bar.date - last.day
    rate, spaced = Rate(bar.date, paid, usual), _schedule_of(gap)
    if _is_alike(paid, last.paid):
        if usual >= 4 and following and paid > last.paid == _paid(following):
            return replace(rate, paid=last.paid)
        is_habit = len(rates) > 1 and spaced == _schedule_of(last.day - rates[-2].day)
        return replace(rate, payments_a_year=spaced) if is_habit else rate
    returns = following is not None and _is_alike(_paid(following), last.paid)
    if following and returns and following.date - last.day < 1.4 * _period(usual):
        return None
    # An interim and a final dividend differ in size and spacing, and so can pass for a new schedule.
    may_change = usual != 2 or (len(rates) > 1 and _is_alike(last.paid, rates[-2].paid))
    if may_change and not returns and _is_alike(paid * spaced, last.paid * usual):
        return replace(rate, payments_a_year=spaced)
    if gap < _period(usual) / 2:
        return None
    is_steady = _is_steady(_year_before(rates, rate))
    may_be_quicker = paid < last.paid and may_change and is_steady
    if may_be_quicker and (quicker := _more_often(rate, last, following, last_day)):
        return quicker
    # One that comes well before its time is an extra, unless no other follows when the regular one is due.
    is_early = usual >= 4 and gap < 2 * _period(usual) / 3
    if is_early and (following.date if following else last_day) - last.day < 1.4 * _period(usual):
        return None
    if paid < last.paid:
        return rate
    lasts = following is not None and _paid(following) >= (1 - ALIKE) * paid
    has_special = (returns and is_steady) or (not lasts and paid > JUMP * last.paid and _is_rich(bar, usual))
    return replace(rate, paid=last.paid) if has_special and usual >= 4 else rate


def _more_often(rate: Rate, last: Rate, following: Bar | None, last_day: date) -> Rate | None:
    """Returns the rate on the next quicker schedule, if that keeps the yearly sum and nothing denies it."""
    for count in (each for each in (2, 4, 12) if last.payments_a_year < each <= 4 * last.payments_a_year):
        quicker = replace(rate, payments_a_year=count, is_assumed=following is None)
        keeps_the_sum = -ROUNDING <= quicker.yearly / last.yearly - 1 <= ALIKE
        if following and _schedule_of(following.date - rate.day) != count:
            continue
        if keeps_the_sum and (following or last_day < quicker.late_from):
            return quicker
    return None


def _averaged(rates: Sequence[Rate]) -> list[Rate]:
    """Gives each rate the average of its year's payments where they vary, as a fund's do."""
    averaged = []
    for index, rate in enumerate(rates):
        earlier = _year_before(rates[:index], rate)
        is_repeat = bool(earlier) and rate.paid == earlier[-1].paid
        if is_repeat or (_is_steady(earlier) and (rate.payments_a_year != 2 or len(earlier) != 1)):
            averaged.append(rate)
        else:
            year = [*earlier, rate][-rate.payments_a_year :]
            averaged.append(replace(rate, average=mean(each.paid for each in year)))
    return averaged


def _cut(rates: Sequence[Rate], rate: Rate) -> Cut | None:
    if not (earlier := _year_before(rates, rate)):
        return None
    is_fixed = any(one.paid == other.paid for one, other in pairwise(earlier))
    had_jumped = rate.payments_a_year >= 4 and len(earlier) > 1 and earlier[-1].paid > JUMP * earlier[-2].paid
    if had_jumped and rate.paid >= earlier[-2].paid:
        return None  # The last payment held a special dividend.
    if rate.average is None:
        before, least = earlier[-1], ROUNDING if is_fixed else ALIKE
        is_sure = len(earlier) > 1 or rate.payments_a_year >= 4
    elif rate.payments_a_year == 2 and len(earlier) < 2:
        return None  # An interim dividend is often far less than the final one.
    else:
        before = earlier[-2] if rate.payments_a_year == 2 else min(earlier, key=lambda each: each.paid)
        least, is_sure = SHARP_FALL, False
    return Cut(before, rate, is_sure, is_fixed) if rate.paid < (1 - least) * before.paid else None


def _year_before(rates: Sequence[Rate], rate: Rate) -> list[Rate]:
    """Returns the payments before one that were on its schedule: a year's, and at least two."""
    recent = rates[-max(rate.payments_a_year, 2) :]
    return [each for each in recent if each.payments_a_year == rate.payments_a_year]


def _is_steady(rates: Sequence[Rate]) -> bool:
    """Whether the payments are fixed for a while at a time, or only creep up."""
    steps = [later.paid / earlier.paid - 1 for earlier, later in pairwise(rates)]
    if 3 * steps.count(Decimal(0)) >= max(len(steps), 1):
        return True
    return all(0 <= step <= ALIKE for step in steps) and sum(step > CREEP for step in steps) <= 1


def _is_rich(bar: Bar, payments_a_year: int) -> bool:
    return _paid(bar) * payments_a_year > RICH_YIELD * bar.close


def _is_alike(one: Decimal, other: Decimal) -> bool:
    return abs(one / other - 1) <= ALIKE


def _paid(bar: Bar) -> Decimal:
    assert bar.dividend
    return bar.dividend


def _period(payments_a_year: int) -> timedelta:
    return timedelta(days=365) / payments_a_year


def _schedule_of(gap: timedelta) -> int:
    return min(SCHEDULES, key=lambda count: abs(math.log(gap / _period(count))))
