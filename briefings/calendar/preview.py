"""Previews a company's results: its guidance, the consensus, the implied move and the tripwires at stake."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from briefings.calendar.entries import OLDEST_SNAPSHOT, RESULTS, Entry
from briefings.calendar.tripwires import standings
from research import wording
from research.comparisons.guidance.track_record import track_record
from research.market import snapshots
from research.market.options import implied_move_past
from research.market.types import Estimates
from research.models import Company

MOST_GUIDED = 3
REPORTED_WITHIN = timedelta(days=100)
"""Results come this soon after their period ends."""


def previews(entries: Sequence[Entry], now: datetime, until: date) -> dict[Entry, list[str]]:
    """Returns the sentences of each results date up to `until`. What is not stored is left out."""
    due = (entry for entry in entries if entry.kind == RESULTS and entry.date <= until)
    return {entry: _preview(Company.objects.get(ticker=entry.ticker), entry.date, now) for entry in due}


def _preview(company: Company, day: date, now: datetime) -> list[str]:
    sentences = (_guided(company, day, now), _consensus(company, day, now), _implied(company, day, now))
    return list(filter(None, (*sentences, _at_stake(company))))


def _guided(company: Company, day: date, now: datetime) -> str:
    """Gives the guidance for the period about to be reported, and then that for the year in progress."""
    standing = [
        (
            each.period.end > day,
            each.period.is_year,
            -each.materiality,
            f"{each.label} of {each.amount} for {each.when}",
        )
        for each in track_record(company, now).current
        if each.amount
        and each.period
        and not each.segment
        and (each.period.end <= day or each.period.is_year)
    ]
    named = [text for *_, text in sorted(standing)[:MOST_GUIDED]]
    return f"It guided to {wording.listed(named)}." if named else ""


def _consensus(company: Company, day: date, now: datetime) -> str:
    if not (found := snapshots.latest(company, Estimates, now, OLDEST_SNAPSHOT)):
        return ""
    expected = found[1]
    # Yahoo rounds a quarter's end to a month's, which can fall just after the results.
    if not day - REPORTED_WITHIN <= expected.quarter_end <= day + timedelta(days=15):
        return ""
    figures = [f"revenue of {wording.money(expected.revenue, expected.currency)}"] if expected.revenue else []
    if expected.eps is not None:
        figures.append(f"EPS of {wording.price(round(expected.eps, 2), expected.currency)}")
    return f"Analysts expect {wording.listed(figures)}." if figures else ""


def _implied(company: Company, day: date, now: datetime) -> str:
    if not (implied := implied_move_past(company, day, now)):
        return ""
    pct, expiry = implied
    return f"Options imply a move of {pct:.1f}% either way by {expiry:%b} {expiry.day}."


def _at_stake(company: Company) -> str:
    named = [
        each.condition + each.now
        for each in standings(company)
        if not each.fired and (each.from_accounts or each.near)
    ]
    return f"Tripwires at stake: {'; '.join(named)}." if named else ""
