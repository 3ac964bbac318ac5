"""Reads a company's list of filings, and chooses which of them to fetch."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from defusedxml.ElementTree import fromstring

from audit.base.days import NEW_YORK, new_york_day

OPENS, DAY_ENDS, _CLOSES = time(6), time(17, 30), time(22)
_SAME_DAY_UNTIL_CLOSE = {"3", "4", "5", "144"}
_ATOM = {"": "http://www.w3.org/2005/Atom"}
_FEED_TITLE = re.compile(r"(?P<form>.+?) - .*\((?P<cik>\d{10})\) \((?P<role>[^()]+)\)", re.S)
_FEED_ITEM = re.compile(r"Item (\d\.\d\d):")
_FEED_FILED = re.compile(r"Filed:\D*(\d{4}-\d\d-\d\d)")
ANNUAL = {"10-K", "10-KT", "20-F", "40-F"}
NOTICES = {"NT 10-K", "NT 10-Q", "NT 20-F", "25", "25-NSE"}
EIGHT_KS = {"8-K", "8-K12B"}
SCHEDULES = {"SCHEDULE 13D", "SC 13D", "SC TO-T", "SC TO-I", "SC TO-C", "SC 14D9", "SC14D9C", "SC 13E3"}
PROXIES = {"PREM14A", "DEFM14A", "PREM14C", "DEFM14C", "PREC14A", "DEFC14A", "PREN14A", "DEFN14A", "DFAN14A"}
WITH_A_SUBJECT = SCHEDULES | PROXIES
"""Forms that are listed under both the company that they are about and whoever filed them."""
PROSPECTUSES = {"424B1", "424B2", "424B3", "424B4", "424B5", "424B7"}
WATCHED = ANNUAL | NOTICES | EIGHT_KS | WITH_A_SUBJECT | PROSPECTUSES | {"10-Q", "6-K", "4"}
_FILED_IN_SERIES = {"424B2", "424B3"}
_A_SERIES = 10
"""In 90 days. A bank prices notes on these forms every day, and a company that sells bonds files a few."""

FIRST_SIGHT_REACH = timedelta(days=800)
"""Far enough back for two annual reports."""
_RECENT = timedelta(days=90)
_RECENT_TRADES = timedelta(days=30)
_MOST_RECENT_REPORTS = 12
_MOST_RECENT_OFFERS = 6
_ALWAYS_KEPT = timedelta(days=7)


@dataclass(frozen=True)
class Filing:
    cik: int
    accession: str
    form: str
    accepted_at: datetime
    period: date | None = None
    items: tuple[str, ...] = ()
    filed_on: date | None = None
    is_about_another: bool = False
    """The company filed it as another's holder, bidder or dissident."""

    @property
    def is_watched(self) -> bool:
        return self.base_form in WATCHED and not (self.is_about_another and self.base_form in WITH_A_SUBJECT)

    @property
    def public_at(self) -> datetime:
        return public_time(self.accepted_at, self.filed_on)

    @property
    def base_form(self) -> str:
        return self.form.removesuffix("/A")

    def __str__(self) -> str:
        return f"Form {self.form} of {self.public_at.astimezone(NEW_YORK):%Y-%m-%d}"


@dataclass(frozen=True)
class Listing:
    name: str
    filings: tuple[Filing, ...]
    """Newest first."""


@dataclass(frozen=True)
class FeedPage:
    made_at: datetime
    filings: tuple[Filing, ...]
    """A filing is there once for each party to it, such as an insider and their company."""


def public_time(accepted_at: datetime, filed_on: date | None) -> datetime:
    """When anyone could first read a filing. One dated the next business day is held until that morning."""
    if filed_on and filed_on > new_york_day(accepted_at):
        return datetime.combine(filed_on, OPENS, NEW_YORK)
    return accepted_at


def read_feed(atom: bytes) -> FeedPage:
    """Raises if any entry cannot be read, since that one might be a holding's."""
    feed = fromstring(atom)
    filings = []
    for entry in feed.iterfind("entry", _ATOM):
        title, summary, updated, name = (
            entry.findtext(tag, "", _ATOM).strip() for tag in ("title", "summary", "updated", "id")
        )
        if not (about := _FEED_TITLE.fullmatch(title)):
            raise ValueError(f"an entry is titled {title!r}")
        accession, items = name.rpartition("=")[2], tuple(_FEED_ITEM.findall(summary))
        accepted_at = datetime.fromisoformat(updated).astimezone(NEW_YORK)
        filed_on = date.fromisoformat(filed[1]) if (filed := _FEED_FILED.search(summary)) else None
        filings.append(
            Filing(
                cik=int(about["cik"]),
                accession=accession,
                form=about["form"],
                accepted_at=accepted_at,
                items=items,
                filed_on=filed_on,
                is_about_another=about["role"] == "Filed by",
            )
        )
    return FeedPage(datetime.fromisoformat(feed.findtext("updated", "", _ATOM)), tuple(filings))


def read_filings(cik: int, columns: Mapping[str, list[Any]]) -> list[Filing]:
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    # Every acceptance time ends in "Z", yet some lists hold New York's clock and others UTC.
    # EDGAR's opening hours tell which. A tie goes to the later reading, which cannot look ahead.
    zone = max((NEW_YORK, UTC), key=lambda zone: sum(_fits_opening_hours(row, zone) for row in rows))
    return [
        Filing(
            cik=cik,
            accession=row["accessionNumber"],
            form=row["form"],
            accepted_at=_accepted_at(row, zone),
            period=date.fromisoformat(row["reportDate"]) if row["reportDate"] else None,
            items=tuple((row["items"] or "").replace(",", " ").split()),
            filed_on=date.fromisoformat(row["filingDate"]),
            is_about_another=row.get("fileNumber") == "",  # The file number belongs to the subject.
        )
        for row in rows
    ]


def _accepted_at(row: Mapping[str, Any], zone: tzinfo) -> datetime:
    stamp = row["acceptanceDateTime"] or f"{row['filingDate']}T{DAY_ENDS}"
    return datetime.fromisoformat(stamp).replace(tzinfo=zone).astimezone(NEW_YORK)


def _fits_opening_hours(row: Mapping[str, Any], zone: tzinfo) -> bool:
    accepted, filed = _accepted_at(row, zone), date.fromisoformat(row["filingDate"])
    if not OPENS <= accepted.time() <= _CLOSES:
        return False
    if accepted.time() <= DAY_ENDS or row["form"].removesuffix("/A") in _SAME_DAY_UNTIL_CLOSE:
        return accepted.date() == filed
    return accepted.date() < filed


def filed_between(filings: Sequence[Filing], after: datetime, as_of: datetime) -> list[Filing]:
    return [f for f in filings if f.is_watched and after < f.public_at <= as_of]


def serial_forms(filings: Iterable[Filing], as_of: datetime) -> set[str]:
    """Returns the forms of prospectus that the company files too often to be worth fetching."""
    recent = {f.accession: f.form for f in filings if as_of - _RECENT < f.public_at <= as_of}
    counts = Counter(recent.values())
    return {form for form in _FILED_IN_SERIES if counts[form] >= _A_SERIES}


def first_sight(filings: Sequence[Filing], as_of: datetime) -> set[Filing]:
    """Returns the filings to fetch for a new company: those an analyst starting at `as_of` would read."""
    known = filed_between(filings, as_of - FIRST_SIGHT_REACH, as_of)
    recent = filed_between(known, as_of - _RECENT, as_of)
    return {
        *[f for f in known if f.form in ANNUAL][:2],
        *[f for f in known if f.form == "10-Q"][:2],
        *[f for f in known if f.form == "8-K" and "2.02" in f.items][:2],
        # Some foreign companies file a 6-K every day.
        *[f for f in recent if f.base_form in EIGHT_KS | {"6-K"}][:_MOST_RECENT_REPORTS],
        # A contest or a bid brings dozens of amendments and letters, which must not crowd out its start.
        *[f for f in recent if f.form in WITH_A_SUBJECT - {"DFAN14A", "SC TO-C", "SC14D9C"}][
            :_MOST_RECENT_OFFERS
        ],
        *[f for f in recent if f.base_form in WITH_A_SUBJECT][:_MOST_RECENT_OFFERS],
        *[f for f in recent if f.form in PROSPECTUSES and f.public_at > as_of - _RECENT_TRADES][
            :_MOST_RECENT_OFFERS
        ],
        *[f for f in recent if f.base_form in NOTICES or f.base_form in ANNUAL | {"10-Q"}],
        *[f for f in recent if f.base_form == "4" and f.public_at > as_of - _RECENT_TRADES],
        *filed_between(known, as_of - _ALWAYS_KEPT, as_of),
    }
